// The contenders in the nearest case. `work` must outlive each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include "tests/bench/contender.h"
#include "tests/bench/options.h"
#include "tests/bench/scene.h"

namespace ambit::bench {

inline constexpr uint32_t kNeighbors = 8;

// Every entity moves, and asks for the kNeighbors others that are nearest to it.
struct NearestWork {
  explicit NearestWork(size_t entities)
      : scene(entities, entities, Layout::kUniform), askers(entities) {
    std::iota(askers.begin(), askers.end(), 0);
  }

  Scene scene;
  std::vector<uint64_t> askers;
};

using MakeNearestFinder = std::unique_ptr<Contender>(const NearestWork& work,
                                                     const Options& options);

MakeNearestFinder MakeAmbitNearest;
MakeNearestFinder MakeAmbitGrpcNearest;
MakeNearestFinder MakeNanoflannNearest;

}  // namespace ambit::bench
