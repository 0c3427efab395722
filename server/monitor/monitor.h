#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "absl/base/thread_annotations.h"
#include "server/monitor/counts.h"
#include "server/monitor/exposition.h"
#include "server/monitor/health.h"
#include "server/monitor/options.h"
#include "server/monitor/rate_limit.h"
#include "server/session/observer.h"

namespace ambit::server {

class LiveView;

// Counts what an engine does, logs its slow ticks, and tells the live view when a tick ends.
//
// Threads: safe. The lock that ticks take is held only to add to, or to copy, a few numbers.
class Monitor final : public Observer {
 public:
  // Becomes the observer of `engine`, which must outlive it. No call may be under way while the
  // monitor is made or destroyed.
  Monitor(const MonitorOptions& options, Engine& engine);
  ~Monitor() override;

  void OnTick(const TickReport& report) override;
  void OnEventsSent(std::string_view world, size_t events) override;
  void OnRefusal(absl::StatusCode code, std::string_view limit) override;
  void OnWorldDeleted(std::string_view world) override;

  // The metrics, in Prometheus's text format. It neither waits for a write nor holds a snapshot,
  // which would make the next writer copy its world.
  std::string Scrape() const;

  Health& health() { return health_; }
  const Health& health() const { return health_; }

  // Null if the view is off.
  LiveView* view() const { return view_.get(); }

 private:
  struct WorldRecord {
    WorldCounts counts;
    RateLimit slow_lines{1, std::chrono::seconds(1)};
    uint64_t slow_ticks_unlogged = 0;
  };
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  // Null if the world has been deleted.
  WorldRecord* RecordOf(std::string_view world) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  WorldCounts CountsOf(std::string_view world) const;
  void OnSlowTick(const TickReport& report);

  Engine& engine_;
  Health health_{engine_};
  const std::chrono::nanoseconds slow_tick_;
  const std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
  const std::unique_ptr<LiveView> view_;
  mutable NamedWorlds named_worlds_;

  mutable std::mutex mutex_;
  ServerCounts counts_ ABSL_GUARDED_BY(mutex_);
  std::unordered_map<std::string, WorldRecord, NameHash, std::equal_to<>> worlds_
      ABSL_GUARDED_BY(mutex_);
  RateLimit slow_lines_ ABSL_GUARDED_BY(mutex_){10, std::chrono::seconds(1)};
};

}  // namespace ambit::server
