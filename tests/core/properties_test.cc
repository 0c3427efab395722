#include "tests/cases/properties.h"

#include <gtest/gtest.h>

#include "tests/core/core_subject.h"
#include "tests/core/property_setups.h"

namespace ambit::test {
namespace {

class PropertyTest : public ::testing::TestWithParam<Property> {};

TEST_P(PropertyTest, MatchesTheOracle) {
  GetParam().run([](const oracle::Settings& settings) {
    return NewSubjects(settings, PropertySetups(settings.dimensions));
  });
}

INSTANTIATE_TEST_SUITE_P(, PropertyTest, ::testing::ValuesIn(Properties()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
