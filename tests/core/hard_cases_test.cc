#include "tests/support/hard_cases.h"

#include <gtest/gtest.h>

#include "tests/core/core_subject.h"

namespace ambit::test {
namespace {

class HardCaseTest : public ::testing::TestWithParam<HardCase> {};

TEST_P(HardCaseTest, GivesTheStatedAnswers) {
  Trial trial(NewSubjects(3, SomeSetups()));
  EXPECT_TRUE(GetParam().RunOn(trial));
}

INSTANTIATE_TEST_SUITE_P(, HardCaseTest, ::testing::ValuesIn(HardCases()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
