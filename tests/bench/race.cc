#include "tests/bench/race.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>

#include "absl/strings/str_format.h"

namespace ambit::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMinTicks = 5;
constexpr int kMaxTicks = 200;
constexpr std::chrono::seconds kTimeBudget(15);

void CheckAgreement(std::span<const Entrant> entrants,
                    std::span<const std::vector<Digest>> digests) {
  for (size_t i = 1; i < entrants.size(); ++i) {
    if (entrants[i].role == Role::kEcho || digests[i] == digests[0]) continue;
    const size_t size = digests[0].size();
    if (digests[i].size() == size &&
        std::inner_product(digests[0].begin(), digests[0].end(), digests[i].begin(), 0, std::plus(),
                           std::not_equal_to()) <=
            std::ceil(entrants[i].contender->share_misjudged() * size)) {
      continue;
    }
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
  // Only ambit has other threads. What they do is charged to the last ambit that had a turn, so
  // that work left to the background counts.
  size_t charged = 0;
  Stopwatch since_charge;
  const auto charge_other_threads = [&](int tick) {
    const double others = since_charge.cpu_ms() - since_charge.thread_cpu_ms();
    since_charge = {};
    if (tick >= 0 && entrants[charged].name.starts_with("ambit")) {
      timings[charged].total_cpu_ms += std::max(others, 0.0);
    }
  };
  [[maybe_unused]] volatile uint64_t sum = 0;
  for (int tick = -options.warm_up_ticks; !finished(tick); ++tick) {
    advance();
    for (size_t turn = 0; turn < entrants.size(); ++turn) {
      // Whoever goes first finds the new positions in the cache, so that place goes round.
      const size_t i = (tick + options.warm_up_ticks + turn) % entrants.size();
      Contender& contender = *entrants[i].contender;
      charge_other_threads(tick);
      if (entrants[i].name.starts_with("ambit")) charged = i;
      const Stopwatch stopwatch;
      contender.RunTick();
      sum = contender.ReadAnswers();
      const TickTime time{stopwatch.elapsed_ms(), stopwatch.thread_cpu_ms()};
      charge_other_threads(tick);

      digests[i] = contender.Digests();
      if (tick >= 0) timings[i].Add(contender.own_time().value_or(time));
      if (tick == 0) {
        for (const Digest& digest : digests[i]) timings[i].hits += digest.count;
      }
    }
    CheckAgreement(entrants, digests);
  }
  return timings;
}

}  // namespace ambit::bench
