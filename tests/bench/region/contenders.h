// The contenders in the region cases. `work` must outlive each.
#pragma once

#include <memory>

#include "tests/bench/contender.h"
#include "tests/bench/options.h"
#include "tests/bench/region/varied_work.h"
#include "tests/bench/region/work.h"

namespace ambit::bench {

// Returns null if the contender cannot run on this machine, having said why.
using MakeContender = std::unique_ptr<Contender>(const RegionWork& work, const Options& options);

MakeContender MakeAmbit;
MakeContender MakeAmbitSorted;
MakeContender MakeAmbitGrpc;
MakeContender MakeNanoflann;
MakeContender MakeBoostRtree;
MakeContender MakeGrid;
MakeContender MakeRedis;

using MakeVariedContender = std::unique_ptr<Contender>(const VariedWork& work,
                                                       const Options& options);

MakeVariedContender MakeVariedAmbit;
MakeVariedContender MakeVariedAmbitGrpc;
MakeVariedContender MakeVariedNanoflann;
MakeVariedContender MakeVariedBoostRtree;
MakeVariedContender MakeVariedGrid;

}  // namespace ambit::bench
