#pragma once

#include <string>
#include <vector>

#include "tests/bench/case.h"

namespace ambit::bench {

std::vector<Case> TrackCases();
std::vector<std::string> TrackContenders();

}  // namespace ambit::bench
