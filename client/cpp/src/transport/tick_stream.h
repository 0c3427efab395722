#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "client/cpp/src/recovery/journal.h"
#include "client/cpp/src/tick/reply_assembler.h"
#include "client/cpp/src/tick/tick_encoder.h"
#include "client/cpp/src/transport/connection.h"
#include "client/cpp/src/transport/inbox.h"
#include "client/cpp/src/watch/event_columns.h"
#include "grpcpp/completion_queue.h"

namespace ambit::internal {

// Carries ticks over the Tick call, and their results into an inbox. Every reply also leaves a
// report, even one that is too late for the inbox, and so does the end of a call.
//
// One thread at a time drives the call: the caller of Run(), which saves a thread hop,
// or a background thread for as long as there are ticks that no caller is driving. That thread also
// takes over a call that has gone idle, so that the server's pings are answered.
//
// Threads: one caller at a time, and a Reconnector beside it.
class TickStream {
 public:
  enum class Awaited : uint8_t { kEnd, kNudge, kStop };

  TickStream(std::shared_ptr<const Connection> connection, size_t dimensions);
  ~TickStream();

  const Connection& connection() const { return *connection_; }
  Inbox& inbox() { return inbox_; }

  // Calls `meanwhile` once, when nothing is left to do but wait.
  Result<Reply> Run(EncodedTick tick, Clock::time_point deadline,
                    absl::FunctionRef<void()> meanwhile);
  // The result goes to inbox().
  void Send(EncodedTick tick, Clock::time_point deadline);

  // The stream that a tick would go on now. One made for an earlier stream fails, as its ticks did.
  uint64_t current_stream();
  // For one tick of that stream. Empty unless it has shared memory. Nothing else may be sent until
  // the tick is, or the stream has been abandoned.
  SharedRoute RouteOf(uint64_t stream);
  bool SharesMemory();
  // The oldest report, unless it is of a tick after `sequence`.
  std::optional<Report> TakeReport(uint64_t sequence);

  // Ends a stream at once, unless it has ended.
  void Abandon(uint64_t stream, const Status& cause);

  // Only a Reconnector calls the functions below.

  // The oldest receipt, unless it is of a tick after `sequence` on the wire.
  std::optional<Receipt> TakeReceipt(uint64_t sequence);
  void ReadReports(absl::FunctionRef<void(const std::deque<Report>&)> read);
  Status last_end();
  // Waits until nothing is left of a stream, or the server nudges it.
  Awaited Await(uint64_t stream, const std::stop_token& stop);
  // Sends a tick that leaves only a receipt, unless the stream has ended.
  void SendAside(uint64_t stream, EncodedTick tick);
  // Starts the next stream with a tick that has no result, and returns that stream.
  uint64_t Reopen(std::shared_ptr<grpc::Channel> channel, EncodedTick opening, Report report,
                  bool restores);

 private:
  struct Call;

  struct Outgoing {
    std::vector<wire::Writer> parts;
    size_t parts_written = 0;
    bool begun = false;
    Clock::time_point deadline;
  };

  void Enqueue(EncodedTick tick, Clock::time_point deadline) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Write(EncodedTick tick, Clock::time_point deadline) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void StartOperations() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void EndStream(Status cause) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void EndCall() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool Busy() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void HandToBackground() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void WakeBackground() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Returns false when it is time to stop.
  bool AwaitTurn(std::unique_lock<std::mutex>& lock) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // The thread that drives the call calls the functions below, without the lock.
  void DriveInBackground();
  void HandleNextEvent(Clock::time_point deadline);
  bool ReadPart(std::span<const std::string_view> chunks);

  const std::shared_ptr<const Connection> connection_;
  const size_t dimensions_;
  Inbox inbox_;
  std::shared_ptr<grpc::CompletionQueue> queue_ = std::make_shared<grpc::CompletionQueue>();

  // Only the thread that drives the call uses the members below.
  ReplyAssembler assembler_;
  uint64_t replies_delivered_ = 0;

  std::mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_ ABSL_GUARDED_BY(mutex_);
  // Only the driving thread ends a call, so it may read one that exists without the lock.
  std::shared_ptr<Call> call_ ABSL_GUARDED_BY(mutex_);
  std::deque<Outgoing> outgoing_ ABSL_GUARDED_BY(mutex_);
  std::deque<Report> reports_ ABSL_GUARDED_BY(mutex_);
  std::deque<Receipt> receipts_ ABSL_GUARDED_BY(mutex_);
  bool restore_untold_ ABSL_GUARDED_BY(mutex_) = false;  // No reply has said `recovered` yet.
  bool nudged_ ABSL_GUARDED_BY(mutex_) = false;
  bool loss_untold_ ABSL_GUARDED_BY(mutex_) = false;  // No reply has said `writer_lost` yet.
  uint64_t stream_ ABSL_GUARDED_BY(mutex_) = 0;
  Status last_end_ ABSL_GUARDED_BY(mutex_);
  uint64_t ticks_enqueued_ ABSL_GUARDED_BY(mutex_) = 0;
  bool caller_drives_ ABSL_GUARDED_BY(mutex_) = false;
  bool background_drives_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::condition_variable background_wanted_;
  std::condition_variable_any ended_;
  std::condition_variable switched_;
  std::thread background_;
};

}  // namespace ambit::internal
