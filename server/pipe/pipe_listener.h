#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "proto/pipe/handshake.h"
#include "server/limits/tally.h"

namespace ambit::server {

// Matches the sockets that clients open for pipes with the calls whose tickets they bring. It has
// no thread: it accepts only when a call asks, and never waits for a peer.
//
// Threads: safe.
class PipeListener {
 public:
  // Keeps a ticket good, and a descriptor set aside, for as long as it lasts. It must not outlive
  // the listener.
  struct Reservation {
    ~Reservation();

    PipeListener& listener;
    const Tally::Share counted;
    wire::Offer offer = {};
    wire::Descriptor socket{};  // Once its client has come.
  };

  // `socket` listens at the PipeAddress of this name. There may be `most` reservations at once.
  PipeListener(wire::Descriptor socket, std::string name, size_t most);

  // Null if there are too many, or if the client would connect to another name. A ticket must not
  // go where a stranger may be listening.
  std::unique_ptr<Reservation> Reserve(std::string_view name);
  // The socket on which the ticket has come, or an invalid one. The ticket is then void.
  wire::Descriptor Claim(Reservation& reservation);

 private:
  void AcceptAll() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Keeps a socket for its reservation, or for later if it has said nothing yet.
  void Sort(wire::Descriptor socket) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const wire::Descriptor socket_;
  const std::string name_;
  const size_t most_;
  Tally reserved_;

  std::mutex mutex_;
  std::map<wire::Nonce, Reservation*> unused_tickets_ ABSL_GUARDED_BY(mutex_);
  std::deque<wire::Descriptor> silent_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ambit::server
