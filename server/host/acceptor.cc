#include "server/host/acceptor.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <cerrno>
#include <chrono>
#include <exception>
#include <system_error>
#include <utility>
#include <vector>

namespace ambit::server {

Acceptor::Acceptor(ListeningSockets sockets, Callbacks callbacks)
    : sockets_(std::move(sockets)),
      callbacks_(std::move(callbacks)),
      wakeup_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
  if (!wakeup_.valid()) throw std::system_error(errno, std::generic_category());
  thread_ = std::thread([this] { Run(); });
}

void Acceptor::Stop() {
  if (stopping_.exchange(true)) return;
  eventfd_write(wakeup_.get(), 1);
  thread_.join();
  sockets_.Close();
}

void Acceptor::Run() {
  constexpr std::chrono::milliseconds kPauseAfterError(100);
  std::vector<pollfd> watched = {{.fd = wakeup_.get(), .events = POLLIN}};
  for (const Descriptor& socket : sockets_.sockets()) {
    watched.push_back({.fd = socket.get(), .events = POLLIN});
  }
  int last_error = 0;
  while (!stopping_) {
    // After an error it tries again without waiting for a peer, to learn when the error has passed.
    int error = poll(watched.data(), watched.size(), last_error == 0 ? -1 : 0) < 0 ? errno : 0;
    if (error == EINTR) continue;
    for (size_t i = 1; i < watched.size() && error == 0; ++i) {
      if (watched[i].revents != 0 || last_error != 0) error = Accept(watched[i].fd);
    }
    if (std::exchange(last_error, error) != error) callbacks_.error_changed(error);
    if (error != 0) std::this_thread::sleep_for(kPauseAfterError);
  }
}

int Acceptor::Accept(int listening) {
  Descriptor socket(accept4(listening, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket.valid()) return errno == EAGAIN || errno == ECONNABORTED ? 0 : errno;
  try {
    callbacks_.accepted(std::move(socket));
    return 0;
  } catch (const std::exception&) {
    return ENOMEM;  // Or no thread. The socket has been closed.
  }
}

}  // namespace ambit::server
