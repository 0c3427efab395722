#include "tests/bench/nearest/cases.h"

#include <array>

#include "tests/bench/lineup.h"
#include "tests/bench/nearest/contenders.h"

namespace ambit::bench {
namespace {

constexpr const char* kName = "nearest";
constexpr size_t kEntities = 100'000;

constexpr auto kMakers = std::to_array<Maker<NearestWork>>({
    {"ambit", Role::kCore, MakeAmbitNearest},
    {"ambit-grpc", Role::kOther, MakeAmbitGrpcNearest},
    {"nanoflann", Role::kLibrary, MakeNanoflannNearest},
});

void Run(const Options& options) {
  NearestWork work(options.Shrunk(kEntities));
  RunLineup<NearestWork>(kName, kMakers, work, work.scene, options);
}

}  // namespace

std::vector<Case> NearestCases() { return {{kName, Run}}; }

}  // namespace ambit::bench
