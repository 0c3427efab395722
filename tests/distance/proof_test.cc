#include "tests/distance/weights/proof.h"

#include <gtest/gtest.h>

#include <vector>

namespace ambit::sorted::search {
namespace {

TEST(WeightProofTest, RejectsANormJustAboveOne) {
  EXPECT_TRUE(NeverOverestimates({256, 0}));
  EXPECT_FALSE(NeverOverestimates({256, 1}));
  EXPECT_TRUE(NeverOverestimates({181, 181}));
  EXPECT_FALSE(NeverOverestimates({182, 181}));
}

TEST(WeightProofTest, OneSetIsWorstOnAnEdge) {
  const std::vector<WeightSet> largest_alone = {{256, 0, 0}};
  EXPECT_EQ(ProveRatio(largest_alone), 5773);  // 1 / sqrt(3), rounded down.
}

TEST(WeightProofTest, TwoSetsAreWorstWhereTheyMeet) {
  const std::vector<WeightSet> axis_and_diagonal = {{256, 0}, {181, 181}};
  EXPECT_EQ(ProveRatio(axis_and_diagonal), 9238);  // About cos(22.5 degrees), rounded down.
}

}  // namespace
}  // namespace ambit::sorted::search
