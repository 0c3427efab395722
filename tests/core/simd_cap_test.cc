#include "core/distance/simd_cap.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "absl/strings/ascii.h"
#include "core/distance/kernel.h"
#include "hwy/targets.h"

namespace ambit::core {
namespace {

// Notes what a program starts on, and then lifts the cap, so that the core's tests run on every set
// that this CPU has.
const std::string kSimdTargetAtStart = [] {
  std::string name = absl::AsciiStrToLower(SimdTargetName());
  CapSimdTarget(SimdTargetNames().front());
  return name;
}();

TEST(SimdCapTest, AProgramStartsOnNothingWiderThanAvx2) {
  EXPECT_THAT(kSimdTargetAtStart, ::testing::AnyOf("avx2", "sse4", "neon", "emu128", "scalar"));
  EXPECT_EQ(kSimdTargetAtStart, DefaultSimdTarget());
}

TEST(SimdCapTest, TheOtherTestsCanReachEverySet) {
  EXPECT_EQ(hwy::SupportedAndGeneratedTargets().size(), SimdTargetNames().size());
}

}  // namespace
}  // namespace ambit::core
