// Random histories against the oracle. A test's name gives its scene and its seed follows from its
// parameters, so a failure repeats.
#include "tests/cases/history.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "tests/core/core_subject.h"
#include "tests/generators/scenes.h"
#include "tests/harness/effort.h"

namespace ambit::test {
namespace {

using ::testing::Values;
using ::testing::ValuesIn;

class HistoryTest : public ::testing::TestWithParam<std::tuple<Scene, int>> {
 protected:
  explicit HistoryTest(const std::vector<CoreSetup>& setups)
      : trial_(NewSubjects(dimensions_, setups)),
        history_(trial_, scene_, dimensions_,
                 100 * dimensions_ + scene_.name[0] + scene_.name.size()) {}

  const Scene scene_ = std::get<0>(GetParam());
  const int dimensions_ = std::get<1>(GetParam());
  Trial trial_;
  History history_;
};

std::string NameOf(const ::testing::TestParamInfo<HistoryTest::ParamType>& info) {
  const auto& [scene, dimensions] = info.param;
  return std::string(scene.name) + "_" + std::to_string(dimensions) + "d";
}

auto In(std::string_view scene, int dimensions) {
  return std::tuple(SceneNamed(scene), dimensions);
}

class SmallWorldTest : public HistoryTest {
 protected:
  SmallWorldTest() : HistoryTest(kSanitized ? SomeSetups() : EverySetup()) {}
};

TEST_P(SmallWorldTest, MatchesTheOracle) {
  ASSERT_TRUE(history_.Add(400));
  for (size_t round = 0; round < Repeats(3); ++round) {
    for (const size_t rows : {1, 12, 20, 200}) ASSERT_TRUE(history_.Churn(rows));
    ASSERT_TRUE(history_.MoveAll());
    ASSERT_TRUE(history_.Remove(15));
  }
  EXPECT_TRUE(trial_.Audit());
}

INSTANTIATE_TEST_SUITE_P(, SmallWorldTest,
                         ::testing::Combine(ValuesIn(AllScenes().begin(), AllScenes().end()),
                                            Values(1, 2, 3, 4, 8, 16)),
                         NameOf);

class LongHistoryTest : public HistoryTest {
 protected:
  LongHistoryTest() : HistoryTest(SomeSetups()) { history_.SetLoad({1, 0, 3}); }
};

// No tick changes enough of the world for a rebuild to be worth while.
TEST_P(LongHistoryTest, GrowsFromNothingAndShrinksToNothing) {
  const auto step = [this] { return 1 + trial_.world().size() / 25; };
  ASSERT_TRUE(history_.Add(0));
  for (const size_t peak : {kSanitized ? 600 : 4000, 40}) {
    while (trial_.world().size() < peak) ASSERT_TRUE(history_.Add(step()));
    ASSERT_TRUE(trial_.Audit());
    while (!trial_.world().empty()) ASSERT_TRUE(history_.Remove(step()));
  }
}

TEST_P(LongHistoryTest, StaysRightThroughSparseTicks) {
  ASSERT_TRUE(history_.Add(1000));
  for (size_t tick = 0; tick < Repeats(300); ++tick) ASSERT_TRUE(history_.Churn(1 + tick % 60));
  EXPECT_TRUE(trial_.Audit());
}

INSTANTIATE_TEST_SUITE_P(, LongHistoryTest,
                         Values(In("uniform", 1), In("lattice", 2), In("mixed_radii", 3),
                                In("one_point", 3), In("outlier", 3), In("every_scale", 5),
                                In("billion", 11)),
                         NameOf);

// Large enough, in entities or in questions, for threads to share the work.
class SharedWorkTest : public HistoryTest {
 protected:
  SharedWorkTest() : HistoryTest(SomeSetups()) {}
};

TEST_P(SharedWorkTest, ManyEntities) {
  history_.SetLoad({2, 2, 8});
  ASSERT_TRUE(history_.Add(kSanitized ? 10'000 : 20'000));
  ASSERT_TRUE(history_.MoveAll());
  ASSERT_TRUE(history_.Churn(500));
  if (!kSanitized) {
    ASSERT_TRUE(history_.Churn(25'000));
    ASSERT_TRUE(history_.MoveAll());
  }
  ASSERT_TRUE(trial_.Audit());
  ASSERT_TRUE(history_.Remove(trial_.world().size() - 10));
}

TEST_P(SharedWorkTest, ManyQuestions) {
  history_.SetLoad({0, 600, 1200});
  ASSERT_TRUE(history_.Add(kSanitized ? 100 : 400));
  for (size_t tick = 0; tick < Repeats(3); ++tick) ASSERT_TRUE(history_.Churn(10));
}

INSTANTIATE_TEST_SUITE_P(, SharedWorkTest,
                         Values(In("crowds", 1), In("tenths", 2), In("uniform", 3),
                                In("outlier", 3), In("mixed_radii", 4), In("limit", 8),
                                In("lattice", 16)),
                         NameOf);

}  // namespace
}  // namespace ambit::test
