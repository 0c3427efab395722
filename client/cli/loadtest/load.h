// What a load test plays, and what it measures and reports. docs/load-testing.md defines each
// figure.
#pragma once

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ambit::cli::loadtest {

using Clock = std::chrono::steady_clock;

inline Clock::duration FromSeconds(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

inline double ToSeconds(Clock::duration time) {
  return std::chrono::duration<double>(time).count();
}

// The fields are the flags of the same names.
struct Load {
  // The allowance keeps 30 Hz for 0.1 s from rounding up to 4.
  uint64_t ticks_per_world() const { return static_cast<uint64_t>(std::ceil(hz * seconds - 1e-9)); }

  // In seconds from the start. Worlds take their turns evenly through each period.
  double Due(size_t world, uint64_t tick) const {
    return (static_cast<double>(tick) + static_cast<double>(world) / static_cast<double>(worlds)) /
           hz;
  }

  std::string scene = "mmo";
  size_t count = 10'000;
  size_t watchers = 0;
  size_t worlds = 1;
  size_t clients = 3;
  double hz = 30;
  double seconds = 10;
  double timeout = 5;
  uint64_t seed = 1;
};

struct LatencySummary {
  double mean_ms = 0;
  double p50_ms = 0;
  double p99_ms = 0;
  double max_ms = 0;
};

// Of a whole run, or of one second.
struct Counts {
  uint64_t ticks = 0;
  uint64_t late_ticks = 0;
  uint64_t unanswered_ticks = 0;
  uint64_t errors = 0;
  uint64_t checked_answers = 0;
  uint64_t wrong_answers = 0;
  uint64_t gateway_answers = 0;
  LatencySummary latency;

  bool faultless() const { return errors == 0 && wrong_answers == 0; }
  // Whether a run of this many ticks, these among them, could hold the rate.
  bool HoldsOver(uint64_t all_ticks) const { return faultless() && late_ticks * 100 < all_ticks; }
};

struct ServerUsage {
  double cpu_seconds = 0;
  double start_rss_mb = 0;
  double peak_rss_mb = 0;
  double final_rss_mb = 0;
};

struct Score {
  bool held() const { return total.HoldsOver(total.ticks); }

  Load load;
  Counts total;
  std::vector<Counts> timeline;
  LatencySummary round_trip;
  uint64_t shared_memory_ticks = 0;
  uint64_t outages = 0;
  uint64_t checked_after_outage = 0;
  double started_at = 0;  // Unix time.
  double client_cpu_seconds = 0;
  std::optional<ServerUsage> server;
};

struct SearchResult {
  // Of the step that had a fault; or else the largest that held; or else the last.
  Score score;
  size_t largest_count = 0;  // 0 if none held.
  size_t largest_watchers = 0;
  int steps = 0;
  bool capped = false;
};

// What a load test prints: one JSON object, or else a line for each field but the timeline.
// `search` may be null. No value is text from a user or a server, so none needs escaping.
std::string Report(const Score& score, const SearchResult* search, bool interrupted, bool json);

}  // namespace ambit::cli::loadtest
