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

// Of the contenders with that role, the one with the lowest mean. Null if there is none.
const Timing* Best(std::span<const Timing> timings, Role role) {
  const Timing* best = nullptr;
  for (const Timing& timing : timings) {
    if (timing.role != role) continue;
    if (best == nullptr || Mean(timing.tick_ms) < Mean(best->tick_ms)) best = &timing;
  }
  return best;
}

// All of these are of means.
void PrintSdkRatios(std::span<const Timing> timings) {
  const Timing* cpp = Best(timings, Role::kCppSdk);
  const Timing* core = Best(timings, Role::kCore);
  const Timing* grid = Best(timings, Role::kGrid);
  const Timing* echo = Best(timings, Role::kEcho);
  const Timing* wire = Best(timings, Role::kWire);
  const auto print = [](const std::string& what, double ms, const Timing* base) {
    if (base == nullptr) return;
    absl::PrintF("  %s: %.3f ms, %.3f of %s's tick\n", what, ms, ms / Mean(base->tick_ms),
                 std::string(base->contender));
  };
  if (wire != nullptr && core != nullptr) {
    print("the boundary of ambit-wire", Mean(wire->tick_ms) - Mean(core->tick_ms),
          echo ? echo : grid);
  }
  if (cpp == nullptr) return;
  if (core != nullptr) print("the boundary", Mean(cpp->tick_ms) - Mean(core->tick_ms), grid);
  if (core == nullptr) print("ambit-grpc", Mean(cpp->tick_ms), echo);
  print("the game's CPU", GameCpu(*cpp), grid);
  for (const Timing& timing : timings) {
    if (timing.role == Role::kOtherSdk)
      print(std::string(timing.contender), Mean(timing.tick_ms), cpp);
    if (timing.role == Role::kNoRecovery)
      print("recovery's CPU", GameCpu(*cpp) - GameCpu(timing), grid);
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
