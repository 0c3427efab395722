#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "ambit/wakeup.h"
#include "client/cpp/src/answer_columns.h"
#include "client/cpp/src/transport/connection.h"
#include "client/cpp/src/transport/stream_call.h"
#include "client/cpp/src/watch/event_columns.h"
#include "grpcpp/completion_queue.h"
#include "proto/wire/messages.h"

namespace ambit::internal {

struct UpdateData {
  uint64_t epoch = 0;
  uint64_t version = 0;
  std::optional<uint64_t> frame;
  std::optional<double> time;
  EventColumns events;
  std::vector<EntityId> moved;
  std::vector<double> positions;
  std::vector<EntityId> teleported;
  std::unique_ptr<AnswerColumns> changed;  // Null if there are none.
  bool reset = false;
  size_t dimensions = 0;
  uint64_t instance = 0;  // Given with `writers`, and otherwise 0.
  std::vector<uint64_t> writers = {};
};

// Carries requests over the Subscribe call, and queues the updates that come back. A thread of its
// own drives the call, so the server's pings are answered even while the game takes nothing.
//
// Threads: one caller at a time.
class UpdateStream {
 public:
  struct Arrival {
    Report report;
    UpdateData update;  // Its events are empty: they are in the report.
  };

  UpdateStream(std::shared_ptr<const Connection> connection, std::string world, bool positions,
               const core::Fields& fields);
  ~UpdateStream();

  // Opens a call if there is none. Between the end of a call and the taking of the report that says
  // so, requests are discarded: that report stands for their loss too.
  void Send(wire::SubscribeRequest request, const std::optional<wire::Rejoin>& rejoin);

  // Empty if nothing has arrived by the deadline.
  std::optional<Arrival> Take(Clock::time_point deadline);
  void SetWakeup(Wakeup wakeup);
  bool SharesMemory();

 private:
  struct Call;

  void StartOperations() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Push(Arrival arrival) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Only the stream's own thread calls the functions below.
  void Drive();
  void CancelIfTlsFails();
  StreamCall::Event AwaitQueue();
  bool ReadPart(std::span<const std::string_view> chunks);

  const std::shared_ptr<const Connection> connection_;
  const std::shared_ptr<grpc::Channel> channel_;
  const std::string world_;
  const bool positions_;
  const core::Fields fields_;
  std::shared_ptr<grpc::CompletionQueue> queue_ = std::make_shared<grpc::CompletionQueue>();

  std::mutex mutex_;
  // Only the stream's thread ends a call, so it may read one that exists without the lock.
  std::shared_ptr<Call> call_ ABSL_GUARDED_BY(mutex_);
  std::deque<Arrival> arrivals_ ABSL_GUARDED_BY(mutex_);
  size_t queued_rows_ ABSL_GUARDED_BY(mutex_) = 0;
  bool reopening_ ABSL_GUARDED_BY(mutex_) = false;  // A call has ended before.
  bool end_untaken_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::condition_variable arrived_;  // Also when the call has switched.
  Wakeup wakeup_ ABSL_GUARDED_BY(mutex_);
  std::thread thread_;
};

}  // namespace ambit::internal
