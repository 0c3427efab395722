#include "tests/bench/race.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>

#include "absl/strings/str_format.h"

namespace ambit::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kWarmUpTicks = 2;
constexpr int kMinTicks = 5;
constexpr int kMaxTicks = 200;
constexpr std::chrono::seconds kTimeBudget(15);

void CheckAgreement(std::span<const Entrant> entrants,
                    std::span<const std::vector<Digest>> digests) {
  for (size_t i = 1; i < entrants.size(); ++i) {
    if (digests[i] == digests[0]) continue;
    const auto question = std::ranges::mismatch(digests[0], digests[i]).in1 - digests[0].begin();
    throw std::runtime_error(absl::StrFormat("%s and %s differ on question %d",
                                             std::string(entrants[0].name),
                                             std::string(entrants[i].name), question));
  }
}

}  // namespace

std::vector<Timing> Race(std::span<const Entrant> entrants, const std::function<void()>& advance,
                         const Options& options) {
  std::vector<Timing> timings;
  for (const Entrant& entrant : entrants) timings.push_back({entrant.name, entrant.role});

  const Clock::time_point deadline = Clock::now() + kTimeBudget;
  const auto finished = [&](int ticks) {
    if (options.ticks > 0) return ticks >= options.ticks;
    return ticks >= kMaxTicks || (ticks >= kMinTicks && Clock::now() > deadline);
  };
  std::vector<std::vector<Digest>> digests(entrants.size());
  for (int tick = -kWarmUpTicks; !finished(tick); ++tick) {
    advance();
    for (size_t turn = 0; turn < entrants.size(); ++turn) {
      // Whoever goes first finds the new positions in the cache, so that place goes round.
      const size_t i = (tick + kWarmUpTicks + turn) % entrants.size();
      const Clock::time_point start = Clock::now();
      entrants[i].contender->RunTick();
      const std::chrono::duration<double, std::milli> elapsed = Clock::now() - start;

      digests[i] = entrants[i].contender->Digests();
      const double tick_ms = entrants[i].contender->own_tick_ms().value_or(elapsed.count());
      if (tick >= 0) timings[i].tick_ms.push_back(tick_ms);
      if (tick == 0) {
        for (const Digest& digest : digests[i]) timings[i].hits += digest.count;
      }
    }
    CheckAgreement(entrants, digests);
  }
  return timings;
}

}  // namespace ambit::bench
