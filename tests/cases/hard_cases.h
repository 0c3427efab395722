// Small inputs of the kinds that have broken other spatial indexes, with answers worked out on
// paper. They judge the oracle as well as the product.
#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <vector>

#include "tests/harness/trial.h"
#include "tests/oracle/oracle.h"

namespace ambit::test {

inline const oracle::Point kOrigin = {0, 0, 0};

// Ticks on a 3D world that starts empty.
struct HardCase {
  struct Step {
    oracle::Question question;
    std::vector<oracle::Id> answer;
    oracle::Writes writes;  // Applied in the same tick.
    oracle::Options options;
    Observed details;  // Its other columns are checked only where they are not empty.
  };

  std::string name;
  std::vector<Step> (*steps)();
  oracle::Settings settings;

  ::testing::AssertionResult RunOn(Subjects subjects) const;
};

inline void PrintTo(const HardCase& hard_case, std::ostream* out) { *out << hard_case.name; }

std::vector<HardCase> QueryCases();
std::vector<HardCase> CollisionCases();

}  // namespace ambit::test
