// The judge must be able to say no.
#include "tests/harness/verdict.h"

#include <gtest/gtest.h>

#include <vector>

#include "tests/oracle/contact.h"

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

// Along a line: a ray from 0 to 10 hits id 2 at 0.2, twins 1 and 3 at 0.5, and id 4 at its very
// end.
const oracle::World kTargets = {{1, {{6}, 1}}, {2, {{3}, 1}}, {3, {{6}, 1}}, {4, {{11}, 1}}};
const oracle::Question kRay = {.collision = oracle::Cast{{0}, {10}}};

bool HitsPass(const std::vector<oracle::Id>& ids, const std::vector<double>& fractions,
              const oracle::Options& options = {}) {
  const Observed hits = {.count = ids.size(), .ids = ids, .fractions = fractions};
  return Verdict(kTargets, kRay, options).Fault(hits, 1).empty();
}

TEST(VerdictTest, TheBandExcusesOnlyWhatIsWithinIt) {
  EXPECT_TRUE(HitsPass({2, 1, 3}, {0.2, 0.5, 0.5}));
  EXPECT_TRUE(HitsPass({2, 1, 3, 4}, {0.2 + 1e-10, 0.5, 0.5, 1}));
  EXPECT_FALSE(HitsPass({2, 1, 3}, {0.2 + 1e-8, 0.5, 0.5}));
  EXPECT_FALSE(HitsPass({2, 1}, {0.2, 0.5}));
  EXPECT_FALSE(HitsPass({2, 3, 1}, {0.2, 0.5, 0.5}));
  EXPECT_TRUE(HitsPass({2, 1}, {0.2, 0.5}, {.limit = 2}));
  EXPECT_FALSE(HitsPass({2, 3}, {0.2, 0.5}, {.limit = 2}));
  EXPECT_FALSE(HitsPass({1}, {0.5}, {.limit = 1}));
}

TEST(VerdictTest, EachPartOfAContactIsChecked) {
  const oracle::Bodies bodies = {{"two", {{{0}, 1}, {{1}, 1}}}};
  const auto passes = [&](const Contact& contact) {
    return ContactFault(SolidOf({.position = {0}, .body = "two"}, bodies, 0),
                        SolidOf({{2}, 1}, bodies, 0), 0, contact)
        .empty();
  };
  EXPECT_TRUE(passes({1, 0, {1.5}, {1}, 1}));
  EXPECT_FALSE(passes({0, 0, {1}, {1}, 0}));
  EXPECT_FALSE(passes({2, 0, {1.5}, {1}, 1}));
  EXPECT_FALSE(passes({1, 0, {1.6}, {1}, 1}));
  EXPECT_FALSE(passes({1, 0, {0.5}, {-1}, 1}));
  EXPECT_FALSE(passes({1, 0, {1.5}, {1}, 1.1}));
}

TEST(VerdictTest, ReportsMustAddUpToThePairs) {
  const oracle::Question standing = {.collision = oracle::Pairs{.standing = 1}};
  const oracle::Options options;
  const auto passes = [&](const Observed& report, Ledger ledger) {
    return Verdict(kTargets, standing, options).ReportFault(report, ledger).empty();
  };
  const Observed begun = {.count = 1, .ids = {1}, .other_ids = {3}, .begun = {true}, .report = 2};
  EXPECT_TRUE(passes(begun, {1, {}}));
  EXPECT_FALSE(passes(begun, {2, {}}));
  EXPECT_FALSE(passes(begun, {1, {{1, 3}}}));
  EXPECT_FALSE(passes(begun, {1, {{1, 2}}}));
  EXPECT_FALSE(passes({.report = 2}, {1, {}}));
}

}  // namespace
}  // namespace ambit::test
