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

#include "ambit/v1/ambit.pb.h"
#include "client/cpp/src/recovery/journal.h"
#include "client/cpp/src/transport/connection.h"
#include "client/cpp/src/watch/watch_registry.h"

namespace ambit::internal {

struct WorldData;

// Brings one World back whenever its stream ends, on a thread of its own, so that a game that is
// idle comes back too. It never changes a watch's handle: it leaves reports for the game to take.
//
// Threads: the calls are the game's, and require the lock of the World's watches, which also guards
// its encoder.
class Reconnector {
 public:
  // `world` must outlive the reconnector. With no instance, it starts in an outage.
  explicit Reconnector(WorldData& world);

  // The stream that a tick can go on, or else what to tell the game. If `may_wait`,
  // it gives a first attempt to reconnect a moment to succeed.
  Result<uint64_t> AwaitLink(WatchRegistry::Lock& lock, Clock::time_point deadline, bool may_wait);

  // The writes of the tick that was encoded last, and of one that could not be sent.
  void Record(const Writes& writes);
  void Defer(const Writes& writes);

 private:
  enum class Outcome : uint8_t { kLinked, kFailed, kOver };

  // These require the lock.
  bool linked() const;
  void TakeReceipts();
  void Fail(Status cause);
  void GiveUp();
  void Open(const std::shared_ptr<grpc::Channel>& channel, bool whole, Journal::Opening opening);

  // These are for the reconnector's thread.
  void Run(const std::stop_token& stop);
  WatchRegistry::Lock TakeTurn();
  bool Reconnect(const std::stop_token& stop);
  Outcome Attempt(const std::stop_token& stop);

  WorldData& world_;
  std::optional<Journal> journal_;  // Empty once the world has been deleted.
  v1::ResumeRequest resume_;        // What the writer knows.

  std::optional<uint64_t> link_;           // The stream that has the writer's state.
  std::optional<uint64_t> failed_stream_;  // The one that an attempt has failed to open.
  Status outage_;
  uint64_t opening_ = 0;  // The sequence number of the last.
  int tries_ = 0;         // Openings since a tick was last accepted.
  bool watches_refused_ = false;

  std::atomic<bool> turn_wanted_ = false;
  std::condition_variable_any changed_;
  std::jthread thread_;
};

}  // namespace ambit::internal
