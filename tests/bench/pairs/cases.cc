#include <array>
#include <string>
#include <vector>

#include "tests/bench/case.h"
#include "tests/bench/lineup.h"
#include "tests/bench/pairs/contenders.h"

namespace ambit::bench {
namespace {

constexpr const char* kName = "pairs";
constexpr size_t kEntities = 100'000;

constexpr auto kMakers = std::to_array<Maker<Scene>>({
    {"ambit", Role::kCore, MakeAmbitPairs},
    {"ambit-grpc", Role::kOther, MakeAmbitGrpcPairs},
    {"bullet", Role::kLibrary, MakeBulletPairs},
    {"grid", Role::kGrid, MakeGridPairs},
});

void Run(const Options& options) {
  const size_t entities = options.Shrunk(kEntities);
  Scene scene(entities, entities, Layout::kClustered);
  RunLineup<Scene>(kName, kMakers, scene, scene, options);
}

}  // namespace

std::vector<Case> PairCases() { return {{kName, Run}}; }

std::vector<std::string> PairContenders() { return NamesOf(kMakers); }

}  // namespace ambit::bench
