#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "client/cpp/src/recovery/journal.h"
#include "client/cpp/src/transport/connection.h"
#include "client/cpp/src/watch/watch_registry.h"

namespace ambit::internal {

struct WorldData;

// Brings one World back whenever its stream ends, and answers the server's nudges, on a thread of
// its own, so that a game may be idle. It never changes a watch's handle: it leaves reports for the
// game to take.
//
// Threads: the game calls the public functions. The lock is that of the World's watches, which also
// guards its encoder.
class Reconnector {
 public:
  // `world` must outlive the reconnector. With no instance, it starts in an outage.
  explicit Reconnector(WorldData& world);

  // The stream that a tick can go on, or else what to tell the game. If `may_wait`,
  // it gives a first attempt to reconnect a moment to succeed.
  Result<uint64_t> AwaitLink(WatchRegistry::Lock& lock, Clock::time_point deadline, bool may_wait)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // The writes of the tick that was encoded last, and of one that could not be sent.
  void Record(const TickData& tick) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Defer(const Writes& writes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

 private:
  enum class Outcome : uint8_t { kLinked, kFailed, kOver };

  bool linked() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void TakeReceipts() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Fail(Status cause) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void GiveUp() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Open(const std::shared_ptr<grpc::Channel>& channel, bool whole, Journal::Opening opening)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Only the reconnector's own thread calls the functions below.
  void Run(const std::stop_token& stop);
  WatchRegistry::Lock TakeTurn();
  void AnswerNudge();
  bool Reconnect(const std::stop_token& stop);
  Outcome Attempt(const std::stop_token& stop);

  WorldData& world_;
  std::recursive_mutex& mutex_;
  std::optional<Journal> journal_ ABSL_GUARDED_BY(mutex_);  // Empty once the world is deleted.
  wire::ResumeRequest resume_ ABSL_GUARDED_BY(mutex_);      // What the writer knows.

  // The stream that has the writer's state. The reconnector's thread alone changes it, and so may
  // read it without the lock.
  std::optional<uint64_t> link_ ABSL_GUARDED_BY(mutex_);
  bool backlog_waits_ ABSL_GUARDED_BY(mutex_) = false;  // No tick may follow the last opening.
  // The stream that an attempt has failed to open.
  std::optional<uint64_t> failed_stream_ ABSL_GUARDED_BY(mutex_);
  Status outage_ ABSL_GUARDED_BY(mutex_);
  // The sequence number of the last restore or catch-up, and how many of them have been sent since
  // a tick was last accepted.
  uint64_t opening_ ABSL_GUARDED_BY(mutex_) = 0;
  int tries_ ABSL_GUARDED_BY(mutex_) = 0;

  std::atomic<bool> turn_wanted_ = false;
  std::condition_variable_any changed_;
  std::jthread thread_;
};

}  // namespace ambit::internal
