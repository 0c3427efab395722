#include "tests/support/drills.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <vector>

#include "tests/core/core_subject.h"

namespace ambit::test {
namespace {

// Every SIMD target once. Kernels and thread counts are paired with them differently as `turn`
// changes.
std::vector<CoreSetup> SetupsFor(size_t turn) {
  std::vector<CoreSetup> setups = SomeSetups();
  for (CoreSetup& setup : setups) {
    setup.kernel = turn % 2 == 0 ? core::Kernel::kSquared : core::Kernel::kSorted;
    setup.threads = turn++ / 2 % 2 == 0 ? 1 : 4;
  }
  return setups;
}

class DrillTest : public ::testing::TestWithParam<Drill> {};

TEST_P(DrillTest, MatchesTheOracle) {
  GetParam().run([](const oracle::Settings& settings) {
    return NewSubjects(settings, SetupsFor(GetParam().name.size() + settings.dimensions));
  });
}

INSTANTIATE_TEST_SUITE_P(, DrillTest, ::testing::ValuesIn(Drills()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
