// The judge must be able to say no.
#include "tests/support/verdict.h"

#include <gtest/gtest.h>

#include <vector>

namespace ambit::test {
namespace {

// Of these, the sphere selects 1, 2 and 3, and 0 is a near miss.
const oracle::World kWorld = {{0, {{10.5}}}, {1, {{9}}}, {2, {{1}}}, {3, {{10}}}, {4, {{20}}}};
const oracle::Question kQuestion = {.region = oracle::Sphere{{0}, 10}, .distance_from = {0}};

bool Passes(const std::vector<oracle::Id>& ids, const oracle::Options& options = {}) {
  return Verdict(kWorld, kQuestion, options).Fault({.count = ids.size(), .ids = ids}, 1.1).empty();
}

TEST(VerdictTest, AnExactAnswerHasEachMemberOnce) {
  EXPECT_TRUE(Passes({3, 1, 2}));
  EXPECT_FALSE(Passes({1, 2}));
  EXPECT_FALSE(Passes({1, 2, 3, 3}));
  EXPECT_FALSE(Passes({0, 1, 2, 3}));
  EXPECT_FALSE(Passes({1, 2, 3, 99}));
}

TEST(VerdictTest, OrderAndLimitAreHeldTo) {
  EXPECT_FALSE(Passes({3, 1, 2}, {.order = oracle::Order::kId}));
  EXPECT_TRUE(Passes({2, 1, 3}, {.order = oracle::Order::kDistance}));
  EXPECT_FALSE(Passes({1, 2, 3}, {.order = oracle::Order::kDistance}));
  EXPECT_TRUE(Passes({1, 2}, {.limit = 2}));
  EXPECT_FALSE(Passes({1, 3}, {.limit = 2}));
  EXPECT_FALSE(Passes({1, 2, 3}, {.limit = 2}));
}

TEST(VerdictTest, AConservativeAnswerMayAddOnlyNearMisses) {
  EXPECT_TRUE(Passes({0, 1, 2, 3}, {.conservative = true}));
  EXPECT_FALSE(Passes({0, 1, 2}, {.conservative = true}));
  EXPECT_FALSE(Passes({1, 2, 3, 4}, {.conservative = true}));
  EXPECT_TRUE(Passes({0, 1}, {.conservative = true, .limit = 2}));
  EXPECT_FALSE(Passes({0, 2}, {.conservative = true, .limit = 2}));
}

TEST(VerdictTest, CountsAndColumnsAreChecked) {
  const oracle::Options count = {.count_only = true};
  EXPECT_EQ(Verdict(kWorld, kQuestion, count).Fault({.count = 3}, 1), "");
  EXPECT_NE(Verdict(kWorld, kQuestion, count).Fault({.count = 4}, 1), "");
  EXPECT_FALSE(Passes({1, 2, 3}, {.positions = true}));
  EXPECT_FALSE(Passes({1, 2, 3}, {.distances = true}));
}

}  // namespace
}  // namespace ambit::test
