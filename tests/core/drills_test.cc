#include "tests/cases/drills.h"

#include <gtest/gtest.h>

#include "tests/core/core_subject.h"

namespace ambit::test {
namespace {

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
