#include "client/cpp/src/transport/client_pipe.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <utility>

#include "absl/time/time.h"
#include "client/cpp/src/transport/fork_guard.h"

namespace ambit::internal {

std::unique_ptr<ClientPipe> ClientPipe::Connect(const wire::PipeAddress& address,
                                                std::string_view offer) {
  wire::Offer given;
  if (offer.size() != sizeof(given) || !wire::SharedMemory::MayMap()) return nullptr;
  std::memcpy(&given, offer.data(), sizeof(given));
  auto pipe = std::make_unique<ClientPipe>();
  pipe->proof_ = given.proof;
  pipe->socket_ = wire::Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  pipe->wakeup_ = wire::Descriptor(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC));
  // A new descriptor is the lowest that is free. The upper half are left to the game.
  rlimit most = {};
  getrlimit(RLIMIT_NOFILE, &most);
  if (!pipe->wakeup_.valid() || std::cmp_greater(pipe->wakeup_.get(), most.rlim_cur / 2) ||
      connect(pipe->socket_.get(), address.get(), address.size) != 0) {
    return nullptr;
  }
  CloseSocketsInForkedChildren(pipe->socket_.get());
  return wire::SendNonce(pipe->socket_, given.ticket) ? std::move(pipe) : nullptr;
}

bool ClientPipe::Open() {
  wire::Descriptor file;
  if (wire::ReceiveNonce(socket_, &file) != proof_) return false;
  const auto replies = std::make_shared<wire::Arena>(wire::Direction::kReplies);
  if (const auto memory = wire::SharedMemory::Map(file)) {
    requests_->Attach(memory);
    replies->Attach(memory);
    memory->state(wire::Direction::kReplies).held -= wire::ArenaState::kShut;
    mapped_ = true;
  }
  pipe_.emplace(std::move(socket_), requests_, replies);
  return true;
}

ClientPipe::Ready ClientPipe::Wait(const std::atomic<bool>& receiving,
                                   const std::atomic<bool>& sending, Clock::time_point deadline) {
  // Before the flags are read, so that whoever sets one later knows to wake this.
  waiting_ = true;
  const auto wanted = static_cast<int16_t>((receiving ? POLLIN : 0) | (sending ? POLLOUT : 0));
  // A socket that has ended is always ready.
  std::array watched = {pollfd{.fd = wanted != 0 ? pipe_->socket() : -1, .events = wanted},
                        pollfd{.fd = wakeup_.get(), .events = POLLIN}};
  const timespec timeout =
      absl::ToTimespec(absl::FromChrono(std::max(deadline - Clock::now(), Clock::duration())));
  ppoll(watched.data(), watched.size(), &timeout, nullptr);
  waiting_ = false;
  if (eventfd_t count = 0; watched[1].revents != 0) eventfd_read(wakeup_.get(), &count);
  const int ready =
      (watched[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0 ? wanted : watched[0].revents;
  return {.to_receive = (ready & POLLIN) != 0, .to_send = (ready & POLLOUT) != 0};
}

void ClientPipe::Wake() const {
  if (waiting_) eventfd_write(wakeup_.get(), 1);
}

void ClientPipe::Shut() const {
  if (pipe_) pipe_->Shut(SHUT_RDWR);
  eventfd_write(wakeup_.get(), 1);
}

}  // namespace ambit::internal
