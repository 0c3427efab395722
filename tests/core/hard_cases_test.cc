#include "tests/cases/hard_cases.h"

#include <gtest/gtest.h>

#include "tests/core/core_subject.h"

namespace ambit::test {
namespace {

class HardCaseTest : public ::testing::TestWithParam<HardCase> {};

TEST_P(HardCaseTest, GivesTheStatedAnswers) {
  EXPECT_TRUE(GetParam().RunOn(NewSubjects(GetParam().settings, SomeSetups())));
}

INSTANTIATE_TEST_SUITE_P(Queries, HardCaseTest, ::testing::ValuesIn(QueryCases()),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Collisions, HardCaseTest, ::testing::ValuesIn(CollisionCases()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
