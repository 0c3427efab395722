#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "tests/bench/contender.h"
#include "tests/bench/options.h"

namespace ambit::bench {

struct Timing {
  void Add(TickTime time) {
    tick_ms.push_back(time.elapsed_ms);
    total_cpu_ms += time.cpu_ms;
  }

  std::string_view contender;
  Role role;
  std::vector<double> tick_ms;
  double total_cpu_ms = 0;
  uint64_t hits = 0;  // In the first timed tick, so that it is the same in every run.
};

// Calls `advance` to make a tick's work, times each entrant on it in turn, and repeats. Taking
// turns spreads a noisy moment over all of them. Throws if two answers differ.
std::vector<Timing> Race(std::span<const Entrant> entrants, const std::function<void()>& advance,
                         const Options& options);

}  // namespace ambit::bench
