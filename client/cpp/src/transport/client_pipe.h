#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "client/cpp/src/transport/inbox.h"
#include "proto/pipe/handshake.h"
#include "proto/pipe/pipe.h"

namespace ambit::internal {

// The client's end of one call's pipe, from the server's offer on. Only Wait() blocks.
//
// Threads: as for a wire::Pipe. Any may call Wake() and Shut().
class ClientPipe {
 public:
  // Connects, and sends the ticket. Null if that cannot be done at once, or if the game is short of
  // descriptors.
  static std::unique_ptr<ClientPipe> Connect(const wire::PipeAddress& address,
                                             std::string_view offer);

  // Takes the server's answer, which must have been sent by now. Returns whether there is a pipe.
  bool Open();
  wire::Pipe& pipe() { return *pipe_; }
  // For the requests. Null if the pipe has no memory, and so carries everything inline.
  std::shared_ptr<wire::Lender> lender() const { return mapped_ ? requests_ : nullptr; }

  struct Ready {
    bool to_receive = false;
    bool to_send = false;
  };
  // Waits for the socket to be ready for what the flags say is wanted, for Wake(), or for the
  // deadline.
  Ready Wait(const std::atomic<bool>& receiving, const std::atomic<bool>& sending,
             Clock::time_point deadline);
  // Call it after setting one of those flags.
  void Wake() const;
  // Ends the pipe, and any Wait().
  void Shut() const;

 private:
  wire::Descriptor socket_;  // Until it is open.
  wire::Descriptor wakeup_;
  wire::Nonce proof_ = {};
  const std::shared_ptr<wire::Arena> requests_ =
      std::make_shared<wire::Arena>(wire::Direction::kRequests);
  bool mapped_ = false;
  std::optional<wire::Pipe> pipe_;
  std::atomic<bool> waiting_ = false;
};

}  // namespace ambit::internal
