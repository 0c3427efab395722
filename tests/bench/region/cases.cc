#include <array>
#include <string_view>
#include <vector>

#include "tests/bench/case.h"
#include "tests/bench/echo/cases.h"
#include "tests/bench/lineup.h"
#include "tests/bench/region/contenders.h"
#include "tests/bench/sdks/other_sdk.h"

namespace ambit::bench {
namespace {

constexpr auto kMakers = std::to_array<Maker<RegionWork>>({
    {"ambit", Role::kCore, MakeAmbit},
    {"ambit-sorted", Role::kOther, MakeAmbitSorted},
    {"ambit-grpc", Role::kCppSdk, MakeAmbitGrpc},
    {"ambit-wire", Role::kWire, OverTheWire<MakeAmbitGrpc>},
    {"ambit-c", Role::kOtherSdk, MakeOtherSdk<Language::kC>},
    {"ambit-csharp", Role::kOtherSdk, MakeOtherSdk<Language::kCsharp>},
    {"ambit-python", Role::kOtherSdk, MakeOtherSdk<Language::kPython>},
    {"nanoflann", Role::kLibrary, MakeNanoflann},
    {"boost-rtree", Role::kLibrary, MakeBoostRtree},
    {"grid", Role::kGrid, MakeGrid},
    {"redis", Role::kOther, MakeRedis},
    {"echo", Role::kEcho, MakeEcho},
    {"echo-threaded", Role::kEcho, MakeThreadedEcho},
});

constexpr std::string_view kCaseOfInterfaces = "some-uniform";

struct Spec {
  const char* name;
  size_t entities;
  size_t movers;
  size_t askers;
  Layout layout;
  std::string_view extra_contender;
  Question question = Question::kSphere;
  bool scatters_ids = false;
};

constexpr auto kSpecs = std::to_array<Spec>({
    {"all-uniform", 100'000, 100'000, 100'000, Layout::kUniform, "ambit-sorted"},
    {"all-clustered", 100'000, 100'000, 100'000, Layout::kClustered, "ambit-sorted"},
    {"some-uniform", 100'000, 100'000, 10'000, Layout::kUniform},
    {"some-clustered", 100'000, 100'000, 10'000, Layout::kClustered},
    {"small", 10'000, 10'000, 1'000, Layout::kClustered, "redis"},
    {"million", 1'000'000, 1'000'000, 100'000, Layout::kUniform},
    {"sparse", 1'000'000, 1'000, 1'000, Layout::kUniform},
    {"compound", 100'000, 100'000, 10'000, Layout::kUniform, "ambit-sorted", Question::kCompound},
    {"hashed-ids", 100'000, 100'000, 10'000, Layout::kUniform, "", Question::kSphere, true},
});

void Run(const Spec& spec, Options options) {
  if (spec.scatters_ids) options.ids = IdScheme::Scattered();
  RegionWork work(options.Shrunk(spec.entities), options.Shrunk(spec.movers),
                  options.Shrunk(spec.askers), spec.layout, spec.question);
  std::vector<Maker<RegionWork>> makers;
  for (const auto& maker : kMakers) {
    const bool of_interfaces =
        maker.role == Role::kOtherSdk || maker.role == Role::kWire || maker.role == Role::kEcho;
    if (of_interfaces && spec.name != kCaseOfInterfaces) continue;
    const bool extra = maker.name == "ambit-sorted" || maker.name == "redis";
    if (!extra || maker.name == spec.extra_contender) makers.push_back(maker);
  }
  RunLineup<RegionWork>(spec.name, makers, work, work.scene, options);
}

}  // namespace

std::vector<Case> RegionCases() {
  std::vector<Case> cases;
  cases.reserve(kSpecs.size());
  for (const Spec& spec : kSpecs) {
    cases.push_back({spec.name, [&spec](const Options& options) { Run(spec, options); }});
  }
  return cases;
}

std::vector<std::string> RegionContenders() { return NamesOf(kMakers); }

}  // namespace ambit::bench
