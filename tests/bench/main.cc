// Runs ambit and its peers on the same work, checks that their answers agree, and prints timings.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/distance/kernel.h"
#include "core/distance/simd_cap.h"
#include "tests/bench/case.h"
#include "tests/bench/echo/cases.h"
#include "tests/bench/memory.h"
#include "tests/bench/nearest/cases.h"
#include "tests/bench/track/cases.h"

namespace ambit::bench {
namespace {

constexpr const char* kMemory = "memory";

std::vector<Case> AllCases() {
  std::vector<Case> cases;
  for (const std::vector<Case>& kind :
       {RegionCases(), VariedCases(), WatchCases(), FogCases(), PairCases(), NearestCases(),
        TrackCases(), ZoneCases(), LevelCases(), RecoveryCases(), EchoCases()}) {
    cases.insert(cases.end(), kind.begin(), kind.end());
  }
  cases.push_back(StallCase());
  return cases;
}

std::set<std::string> AllContenders() {
  std::set<std::string> names;
  for (const std::vector<std::string>& kind :
       {RegionContenders(), PairContenders(), TrackContenders(), ZoneContenders(),
        LevelContenders()}) {
    names.insert(kind.begin(), kind.end());
  }
  return names;
}

// Leaves out the empty commands, which stand for SDKs that could not be built.
std::map<std::string, std::string> SdkCommands(const std::vector<std::string>& flags) {
  std::map<std::string, std::string> commands = {
      {"c", "\"" + ThisProgram().replace_filename("ambit_bench_c").string() + "\""}};
  for (const std::string& flag : flags) {
    if (!flag.starts_with("python=") && !flag.starts_with("csharp=")) {
      throw std::runtime_error("--sdk: " + flag + " is not python=COMMAND or csharp=COMMAND");
    }
    const size_t equals = flag.find('=');
    if (equals + 1 < flag.size()) commands[flag.substr(0, equals)] = flag.substr(equals + 1);
  }
  return commands;
}

int Main(int argc, char** argv) {
  const std::vector<Case> cases = AllCases();
  std::vector<std::string> names = {kMemory};
  for (const Case& each : cases) names.push_back(each.name);

  Options options{.simd = core::DefaultSimdTarget()};
  std::vector<std::string> chosen;
  std::vector<std::string> sdks;
  CLI::App app("Times ambit and its peers on the same work, and fails if their answers differ.");
  app.add_option("case", chosen, "Cases to run; by default all but memory")
      ->check(CLI::IsMember(names));
  app.add_flag("--json", options.json, "Print a line of JSON for each contender");
  app.add_option("--only", options.only, "Contenders to run, such as ambit,grid")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(AllContenders()));
  app.add_option("--ticks", options.ticks, "Timed ticks; by default what fits in 15 s, up to 200")
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("--threads", options.threads, "Threads for ambit; the peers have one")
      ->check(CLI::Range(1, 256));
  app.add_option("--simd", options.simd, "The widest instruction set for ambit and its server")
      ->transform(CLI::IsMember(core::SimdTargetNames(), CLI::ignore_case));
  app.add_option("--shrink", options.shrink, "Divide every count by this, for a quick check")
      ->check(CLI::Range(1, 1'000'000));
  const std::map<std::string, MoveStyle> styles = {{"floats", MoveStyle::kFloats},
                                                   {"doubles", MoveStyle::kDoubles},
                                                   {"each", MoveStyle::kEach},
                                                   {"velocities", MoveStyle::kVelocities}};
  std::string style = "floats";
  app.add_option("--moves", style, "How the SDK is given the moves of the zone cases")
      ->check(CLI::IsMember(styles));
  app.add_option("--sdk", sdks, "Time another SDK too: python=COMMAND or csharp=COMMAND")
      ->allow_extra_args(false);
  CLI11_PARSE(app, argc, argv);

  options.move_style = styles.at(style);
  options.sdk_commands = SdkCommands(sdks);
  core::CapSimdTarget(options.simd);
  std::cerr << "ambit runs on " << core::SimdTargetName() << "\n";

  if (std::ranges::count(chosen, kMemory) > 0) MeasureMemory(options);
  for (const Case& each : cases) {
    if (!chosen.empty() && std::ranges::count(chosen, each.name) == 0) continue;
    try {
      each.run(options);
    } catch (const std::exception& error) {
      throw std::runtime_error(each.name + ": " + error.what());
    }
    std::fflush(stdout);
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace ambit::bench

int main(int argc, char** argv) {
  try {
    return ambit::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "ambit_bench: " << error.what() << "\n";
    return EXIT_FAILURE;
  }
}
