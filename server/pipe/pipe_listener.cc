#include "server/pipe/pipe_listener.h"

#include <sys/random.h>
#include <sys/socket.h>

#include <cerrno>
#include <optional>
#include <utility>

namespace ambit::server {
namespace {

// A client sends its ticket as soon as it has connected, so few good sockets are ever silent.
constexpr size_t kMostSilent = 16;

}  // namespace

PipeListener::Reservation::~Reservation() {
  const std::lock_guard lock(listener.mutex_);
  listener.unused_tickets_.erase(offer.ticket);
}

PipeListener::PipeListener(wire::Descriptor socket, std::string name, size_t most)
    : socket_(std::move(socket)), name_(std::move(name)), most_(most) {}

std::unique_ptr<PipeListener::Reservation> PipeListener::Reserve(std::string_view name) {
  Tally::Share counted = name == name_ ? reserved_.Take(1, most_) : nullptr;
  wire::Offer offer;
  if (counted == nullptr || getrandom(&offer, sizeof(offer), GRND_NONBLOCK) != sizeof(offer)) {
    return nullptr;
  }
  auto reservation = std::make_unique<Reservation>(*this, std::move(counted), offer);
  const std::lock_guard lock(mutex_);
  // Strangers may have filled the queue.
  AcceptAll();
  unused_tickets_[offer.ticket] = reservation.get();
  return reservation;
}

wire::Descriptor PipeListener::Claim(Reservation& reservation) {
  const std::lock_guard lock(mutex_);
  AcceptAll();
  unused_tickets_.erase(reservation.offer.ticket);
  return std::move(reservation.socket);
}

void PipeListener::AcceptAll() {
  for (wire::Descriptor& socket : std::exchange(silent_, {})) Sort(std::move(socket));
  for (int i = 0; i <= SOMAXCONN; ++i) {
    wire::Descriptor socket(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket.valid()) return;
    Sort(std::move(socket));
  }
}

void PipeListener::Sort(wire::Descriptor socket) {
  errno = 0;
  if (const std::optional<wire::Nonce> ticket = wire::ReceiveNonce(socket)) {
    if (const auto used = unused_tickets_.extract(*ticket))
      used.mapped()->socket = std::move(socket);
  } else if (errno == EAGAIN) {
    silent_.push_back(std::move(socket));
    if (silent_.size() > kMostSilent) silent_.pop_front();
  }
}

}  // namespace ambit::server
