// The contenders in the track case, which project every vehicle and rank them. `scene` must outlive
// each.
#pragma once

#include <memory>

#include "tests/bench/contender.h"
#include "tests/bench/options.h"
#include "tests/bench/track/race_scene.h"

namespace ambit::bench {

using MakeRanker = std::unique_ptr<Contender>(const RaceScene& scene, const Options& options);

MakeRanker MakeAmbitRanker;
MakeRanker MakeAmbitGrpcRanker;
MakeRanker MakeNanoflannRanker;
MakeRanker MakeWarmNanoflannRanker;

}  // namespace ambit::bench
