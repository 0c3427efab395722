#include "tests/bench/report.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "absl/strings/str_format.h"

namespace ambit::bench {
namespace {

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

double Mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double GameCpu(const Timing& timing) { return timing.total_cpu_ms / timing.tick_ms.size(); }

// How many times as fast `median` is as the best contender with that role.
std::string Speedup(double median, std::span<const Timing> timings, Role role) {
  double best = HUGE_VAL;
  for (const Timing& timing : timings) {
    if (timing.role == role) best = std::min(best, Median(timing.tick_ms));
  }
  return std::isinf(best) ? "-" : absl::StrFormat("%.2fx", best / median);
}

void PrintSdkRatios(std::span<const Timing> timings) {
  const auto cpp = std::ranges::find(timings, Role::kCppSdk, &Timing::role);
  if (cpp == timings.end()) return;
  const auto compare = [](const Timing& timing, const Timing& base) {
    absl::PrintF("  %s takes %.2f times as long as %s\n", std::string(timing.contender),
                 Median(timing.tick_ms) / Median(base.tick_ms), std::string(base.contender));
  };
  for (const Timing& timing : timings) {
    if (timing.role == Role::kOtherSdk) compare(timing, *cpp);
    if (timing.role == Role::kEcho) compare(*cpp, timing);
    if (timing.role != Role::kNoRecovery) continue;
    const double added = GameCpu(*cpp) - GameCpu(timing);
    absl::PrintF("  recovery adds %.3f ms to the game's CPU", added);
    const auto grid = std::ranges::find(timings, Role::kGrid, &Timing::role);
    if (grid != timings.end()) absl::PrintF(", %.3f of the grid's tick", added / GameCpu(*grid));
    absl::PrintF("\n");
  }
}

void PrintTable(const std::string& case_name, std::span<const Timing> timings) {
  absl::PrintF("%s: %d ticks, %d hits a tick\n", case_name, timings.front().tick_ms.size(),
               timings.front().hits);
  absl::PrintF("  %-17s%11s%11s%11s%13s%12s%10s\n", "contender", "median ms", "mean ms", "max ms",
               "game CPU ms", "vs library", "vs grid");
  for (const Timing& timing : timings) {
    const double median = Median(timing.tick_ms);
    absl::PrintF("  %-17s%11.3f%11.3f%11.3f%13.3f%12s%10s\n", std::string(timing.contender), median,
                 Mean(timing.tick_ms), std::ranges::max(timing.tick_ms), GameCpu(timing),
                 Speedup(median, timings, Role::kLibrary), Speedup(median, timings, Role::kGrid));
  }
  PrintSdkRatios(timings);
  absl::PrintF("\n");
}

}  // namespace

void PrintJson(const std::string& case_name, const Timing& timing, const std::string& more) {
  absl::PrintF(R"({"case": "%s", "contender": "%s", "mean_ms": %.4f, "max_ms": %.4f, )"
               R"("game_cpu_ms": %.4f, %s})"
               "\n",
               case_name, std::string(timing.contender), Mean(timing.tick_ms),
               std::ranges::max(timing.tick_ms), GameCpu(timing), more);
}

void Report(const std::string& case_name, std::span<const Timing> timings, const Options& options) {
  if (!options.json) return PrintTable(case_name, timings);
  for (const Timing& timing : timings) {
    PrintJson(
        case_name, timing,
        absl::StrFormat(R"("median_ms": %.4f, "hits": %d)", Median(timing.tick_ms), timing.hits));
  }
}

}  // namespace ambit::bench
