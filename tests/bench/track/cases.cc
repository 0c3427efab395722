#include "tests/bench/track/cases.h"

#include <array>

#include "tests/bench/lineup.h"
#include "tests/bench/track/contenders.h"

namespace ambit::bench {
namespace {

constexpr const char* kName = "track";
constexpr size_t kVehicles = 10'000;

constexpr auto kMakers = std::to_array<Maker<RaceScene>>({
    {"ambit", Role::kCore, MakeAmbitRanker},
    {"ambit-grpc", Role::kOther, MakeAmbitGrpcRanker},
    {"nanoflann", Role::kLibrary, MakeNanoflannRanker},
    {"nanoflann-warm", Role::kLibrary, MakeWarmNanoflannRanker},
});

void Run(const Options& options) {
  RaceScene scene(options.Shrunk(kVehicles));
  RunLineup<RaceScene>(kName, kMakers, scene, scene, options);
}

}  // namespace

std::vector<Case> TrackCases() { return {{kName, Run}}; }

std::vector<std::string> TrackContenders() { return NamesOf(kMakers); }

}  // namespace ambit::bench
