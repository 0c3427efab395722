#pragma once

#include <vector>

#include "tests/bench/case.h"
#include "tests/bench/region/contenders.h"

namespace ambit::bench {

std::vector<Case> EchoCases();

// gRPC alone, carrying as many bytes each way as a tick of `work` does. The server of the first has
// one thread, and that of the second has one for each call, as ambit's does.
MakeContender MakeEcho;
MakeContender MakeThreadedEcho;

}  // namespace ambit::bench
