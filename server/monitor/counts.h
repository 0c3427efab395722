// What a Monitor counts, as plain values that are quick to add to and to copy.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "server/session/observer.h"

namespace ambit::server {

struct TickPhase {
  const char* name;
  const char* log_field;
  const char* work;  // In the words of a slow tick's line.
  TickReport::Duration TickReport::* time;
};

inline constexpr std::array<TickPhase, 5> kTickPhases = {{
    {"decode", "decode_ms", "decoding the request", &TickReport::decode},
    {"write", "write_ms", "the writes", &TickReport::write},
    {"watches", "watches_ms", "the watches", &TickReport::watches},
    {"queries", "queries_ms", "the queries together", &TickReport::queries},
    {"reply", "reply_ms", "sending the reply", &TickReport::reply},
}};

struct TimeHistogram {
  // The buckets' bounds are closest around a frame, and include 1/60 and 1/30 of a second.
  static constexpr std::array<int64_t, 18> kBoundsInMicroseconds = {
      10,     25,     50,     100,    250,    500,     1'000,   2'500,     5'000,
      10'000, 16'667, 25'000, 33'333, 50'000, 100'000, 250'000, 1'000'000, 5'000'000};

  void Add(std::chrono::nanoseconds time) {
    const int64_t microseconds = std::chrono::ceil<std::chrono::microseconds>(time).count();
    ++counts[std::ranges::lower_bound(kBoundsInMicroseconds, microseconds) -
             kBoundsInMicroseconds.begin()];
    sum += time;
  }

  // Each bucket counts the times above the bound before it. The last has no upper bound.
  std::array<uint64_t, kBoundsInMicroseconds.size() + 1> counts{};
  std::chrono::nanoseconds sum{};
};

struct ServerCounts {
  TimeHistogram ticks;
  std::array<TimeHistogram, kTickPhases.size()> phases;
  uint64_t slow_ticks = 0;
  uint64_t rows_written = 0;
  uint64_t questions = 0;
  uint64_t rows_answered = 0;
  uint64_t events = 0;
  // By code, and the name of the limit if one was passed.
  std::map<std::pair<absl::StatusCode, std::string>, uint64_t> refusals;
};

struct WorldCounts {
  uint64_t ticks = 0;
  std::chrono::nanoseconds tick_time{};
  uint64_t slow_ticks = 0;
  uint64_t events = 0;
};

struct WorldReading {
  std::string name;
  size_t entities = 0;
  size_t watches = 0;
  WorldCounts counts;
};

}  // namespace ambit::server
