#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/bench/options.h"

namespace ambit::bench {

struct Case {
  std::string name;
  // Prints the results. Throws if a contender fails or two disagree.
  std::function<void(const Options&)> run;
};

// Each kind of case has a folder, which defines its cases and the names of its contenders.
std::vector<Case> RegionCases();
std::vector<std::string> RegionContenders();
std::vector<Case> VariedCases();
std::vector<Case> PairCases();
std::vector<std::string> PairContenders();
std::vector<Case> WatchCases();
std::vector<Case> FogCases();
std::vector<Case> ZoneCases();
std::vector<std::string> ZoneContenders();
std::vector<Case> LevelCases();
std::vector<std::string> LevelContenders();
std::vector<Case> RecoveryCases();

Case StallCase();

}  // namespace ambit::bench
