#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "core/writers/recovery.h"
#include "proto/wire/writer.h"

namespace ambit::server {

// Sends nudges on one Tick call, whose own thread is waiting for a request. It starts a thread when
// it is first rung, and that sleeps between nudges.
//
// Threads: safe.
class Nudger final : public core::Doorbell {
 public:
  explicit Nudger(std::function<bool(wire::Writer&)> sink) : sink_(std::move(sink)) {}

  // Hold it while writing a reply, so that no nudge comes between its parts.
  std::mutex& call_mutex() { return call_mutex_; }
  // Notes that the writer has heard of the deletion.
  void NoteAnswer();
  // Waits for any nudge that is being written. The sink is not used afterwards.
  void Stop();

  void RingAt(core::Instant due) override;
  void Cancel() override;
  void RingDeleted() override;
  void AwaitAnswer(core::Instant deadline) override;

 private:
  void Run();

  const std::function<bool(wire::Writer&)> sink_;
  std::mutex call_mutex_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<core::Instant> due_ ABSL_GUARDED_BY(mutex_);
  core::Instant wakes_at_ ABSL_GUARDED_BY(mutex_) = core::Instant::max();
  bool deleted_ ABSL_GUARDED_BY(mutex_) = false;
  bool answered_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace ambit::server
