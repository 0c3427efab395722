#include <array>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "tests/bench/case.h"
#include "tests/bench/lineup.h"
#include "tests/bench/region/contenders.h"
#include "tests/harness/shared_data.h"

namespace ambit::bench {
namespace {

constexpr auto kVariedMakers = std::to_array<Maker<VariedWork>>({
    {"ambit", Role::kCore, MakeVariedAmbit},
    {"ambit-grpc", Role::kOther, MakeVariedAmbitGrpc},
    {"nanoflann", Role::kLibrary, MakeVariedNanoflann},
    {"boost-rtree", Role::kLibrary, MakeVariedBoostRtree},
    {"grid", Role::kGrid, MakeVariedGrid},
});

void RunVaried(const char* name, VariedWork work, const Options& options) {
  RunLineup<VariedWork>(name, kVariedMakers, work, work, options);
}

Case GeneratedCase(const char* name, VariedWork (*make)(const Options&)) {
  return {name, [=](const Options& options) { RunVaried(name, make(options), options); }};
}

Case MapCase(const char* name, const char* file) {
  return {name, [=](const Options& options) {
            for (const std::filesystem::path& map : test::SharedMaps()) {
              if (map.filename() == file) return RunVaried(name, MapWork(map, options), options);
            }
            std::cerr << name << ": skipped, since " << test::SharedDir() << " has no map " << file
                      << "\n";
          }};
}

}  // namespace

std::vector<Case> VariedCases() {
  return {MapCase("map-cliffs", "cliffs_of_carnage_6p.csv"),
          MapCase("map-troy", "troy_2p.csv"),
          MapCase("map-coastline", "coastline_2.csv"),
          GeneratedCase("mixed-radii", MixedRadiiWork),
          GeneratedCase("plaza", PlazaWork),
          GeneratedCase("2d", PlaneWork),
          GeneratedCase("8d", EightDimensionsWork)};
}

}  // namespace ambit::bench
