#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "server/monitor/counts.h"
#include "server/monitor/rate_limit.h"

namespace ambit::server {

// Decides which worlds have series of their own. Prometheus keeps every series that it has seen, so
// this bounds both how many there are and how fast new ones appear.
//
// Threads: safe.
class NamedWorlds {
 public:
  static constexpr size_t kMostAtOnce = 100;
  static constexpr int kMostNew = 200;
  static constexpr std::chrono::minutes kPeriod{10};

  // Prefers, for half, those that have had the most time, and then the largest.
  std::vector<WorldReading> Choose(std::vector<WorldReading> worlds,
                                   RateLimit::Clock::time_point now);

 private:
  std::mutex mutex_;
  std::set<std::string> named_;
  RateLimit new_names_{kMostNew, kPeriod};
};

}  // namespace ambit::server
