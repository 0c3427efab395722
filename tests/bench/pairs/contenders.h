// The contenders in the pairs case, in which everything moves. `scene` must outlive each.
#pragma once

#include <memory>

#include "tests/bench/contender.h"
#include "tests/bench/options.h"
#include "tests/bench/scene.h"

namespace ambit::bench {

using MakePairFinder = std::unique_ptr<Contender>(const Scene& scene, const Options& options);

MakePairFinder MakeAmbitPairs;
MakePairFinder MakeAmbitGrpcPairs;
MakePairFinder MakeBulletPairs;
MakePairFinder MakeGridPairs;

}  // namespace ambit::bench
