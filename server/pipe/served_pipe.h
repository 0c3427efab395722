#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "proto/pipe/handshake.h"
#include "proto/pipe/pipe.h"
#include "server/pipe/budgeted_arena.h"

namespace ambit::server {

// The server's end of one call's pipe, apart from gRPC. Its calls block.
//
// Threads: once it is open, one may send while another receives. Any may call Shut().
class ServedPipe {
 public:
  // `engine` must outlive it and its lender. `cancelled` says whether the call has ended.
  ServedPipe(Engine& engine, Right right, size_t most_reply_room, std::function<bool()> cancelled);
  ~ServedPipe() { replies_->AwaitReader(); }

  // For the replies. It lends nothing until the client has mapped the memory.
  std::shared_ptr<wire::Lender> lender() const { return replies_; }

  // Makes the memory and sends it. If that fails, nothing else may be called.
  bool Open(wire::Descriptor socket, const wire::Nonce& proof);
  // Wakes the calls below. Only requests that have already arrived can still be received.
  void Shut() const;

  // Waits for a request, which lasts until Release(). An error says why the call must end.
  absl::StatusOr<std::string_view> Receive();
  void Release();
  // Returns false if the client has gone.
  bool Send(wire::Writer& message);

 private:
  // Returns false if the call has ended meanwhile.
  bool Await(int16_t events) const;
  bool AdmitInline(size_t bytes);

  Engine& engine_;
  const Right right_;
  const std::function<bool()> cancelled_;
  const std::shared_ptr<BudgetedArena> requests_;
  const std::shared_ptr<BudgetedArena> replies_;
  std::optional<wire::Pipe> pipe_;
  Tally::Share counted_;
  Tally::Share arriving_;
  std::chrono::steady_clock::time_point next_look_;  // At whether the call has ended.
  std::atomic<size_t> unanswered_bytes_ = 0;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

}  // namespace ambit::server
