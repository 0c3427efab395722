#include <array>
#include <iostream>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/bench/case.h"
#include "tests/bench/race.h"
#include "tests/bench/region/contenders.h"
#include "tests/bench/report.h"

namespace ambit::bench {
namespace {

struct Maker {
  std::string_view name;
  Role role;
  MakeContender* make;
  bool in_every_case = true;
};

constexpr auto kMakers = std::to_array<Maker>({
    {"ambit", Role::kOther, MakeAmbit},
    {"ambit-sorted", Role::kOther, MakeAmbitSorted, false},
    {"ambit-grpc", Role::kOther, MakeAmbitGrpc},
    {"nanoflann", Role::kLibrary, MakeNanoflann},
    {"boost-rtree", Role::kLibrary, MakeBoostRtree},
    {"grid", Role::kGrid, MakeGrid},
    {"redis", Role::kOther, MakeRedis, false},
});

struct Spec {
  const char* name;
  size_t entities;
  size_t movers;
  size_t askers;
  Layout layout;
  std::string_view extra_contender;
  Question question = Question::kSphere;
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
});

void Run(const Spec& spec, const Options& options) {
  RegionWork work(options.Shrunk(spec.entities), options.Shrunk(spec.movers),
                  options.Shrunk(spec.askers), spec.layout, spec.question);
  std::vector<Entrant> entrants;
  for (const Maker& maker : kMakers) {
    if (!maker.in_every_case && maker.name != spec.extra_contender) continue;
    if (!options.Wants(maker.name)) continue;
    if (auto contender = maker.make(work, options)) {
      entrants.push_back({maker.name, maker.role, std::move(contender)});
    }
  }
  if (entrants.empty()) {
    std::cerr << spec.name << ": skipped, since none of its contenders was chosen\n";
    return;
  }
  Report(spec.name, Race(entrants, [&work] { work.scene.Step(); }, options), options);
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

std::vector<std::string> RegionContenders() {
  std::vector<std::string> names;
  names.reserve(kMakers.size());
  for (const Maker& maker : kMakers) names.emplace_back(maker.name);
  return names;
}

}  // namespace ambit::bench
