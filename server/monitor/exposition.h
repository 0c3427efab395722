// The names, labels and meanings of the metrics.
#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "server/monitor/counts.h"
#include "server/monitor/rate_limit.h"

namespace ambit::server {

struct Engine;

// Decides which worlds have series of their own. Prometheus keeps every series that it has seen, so
// this bounds both how many there are and how fast new ones appear.
//
// Threads: safe.
class NamedWorlds {
 public:
  static constexpr size_t kMostAtOnce = 100;
  static constexpr int kMostNew = 200;
  static constexpr std::chrono::minutes kPeriod{10};

  // Gives half of the places to the worlds whose ticks took longest, and the rest to the largest.
  std::vector<WorldReading> Choose(std::vector<WorldReading> worlds,
                                   RateLimit::Clock::time_point now);

 private:
  std::mutex mutex_;
  std::set<std::string> named_ ABSL_GUARDED_BY(mutex_);
  RateLimit new_names_ ABSL_GUARDED_BY(mutex_){kMostNew, kPeriod};
};

struct Reading {
  std::chrono::system_clock::time_point started;
  size_t connections = 0;
  ServerCounts counts;
  size_t worlds = 0;
  size_t entities = 0;
  size_t watches = 0;
  std::vector<WorldReading> named_worlds;
};

// `reading`, with the gauges of the engine and the process, in Prometheus's text format.
std::string Exposition(const Engine& engine, Reading reading);

}  // namespace ambit::server
