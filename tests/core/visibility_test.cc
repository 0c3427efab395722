// The regions that look things up in the world: how much they prune and share, that their several
// ways of being answered agree, and what they refuse.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/query/batch/group_search.h"
#include "core/query/batch/question_loop.h"
#include "core/query/filters/lookup.h"
#include "core/query/filters/membership.h"
#include "core/query/filters/region_filter.h"
#include "core/query/filters/shared_sets.h"
#include "core/query/search/nearest.h"
#include "core/schema/checks.h"
#include "tests/core/tick_fixture.h"
#include "tests/generators/random.h"

namespace ambit::core {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Ids = std::vector<EntityId>;

Region All(std::vector<Region> operands) { return {AllOf{std::move(operands)}}; }
Region Fog(Region viewers) { return {SeenBy{{std::move(viewers)}}}; }
Region Around(double radius) {
  return {Sphere{.radius = {radius}, .placement = Placement::kAnchored}};
}

// A square lattice of points one unit apart, with ids in reading order.
class VisibilityTest : public ::testing::Test {
 protected:
  static constexpr int kSide = 128;
  static constexpr size_t kEntities = size_t{kSide} * kSide;
  static constexpr EntityId At(int x, int y) { return y * kSide + x; }

  VisibilityTest() {
    Writes writes;
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        writes.upserts.ids.push_back(At(x, y));
        writes.upserts.positions.insert(writes.upserts.positions.end(), {1.0 * x, 1.0 * y});
      }
    }
    everyone_ = writes.upserts.ids;
    Write(writes);
  }

  // Comes before any question.
  void Write(const Writes& writes) {
    ASSERT_EQ(CheckWrites(writes, 2), absl::OkStatus());
    UnknownIds unknown;
    snapshot_.Apply(writes, workspace_, pool_, unknown);
  }

  // Gives every entity the value that `of` has for its id.
  template <typename T, typename Of>
  void Set(std::vector<T> Extras::* field, Of of) {
    Patch patch{.ids = everyone_};
    for (const EntityId id : everyone_) (patch.extras.*field).push_back(static_cast<T>(of(id)));
    Write({.patches = {patch}});
  }

  // Makes a vehicle of each entity in a row of the lattice.
  void LayRoad(int y) {
    Write({.tracks = {{.name = "road",
                       .points = {0, 1.0 * y, kSide, 1.0 * y},
                       .left = {1},
                       .right = {1},
                       .open = true}},
           .placings = {
               {.track = "road", .ids = Ids(&everyone_[At(0, y)], &everyone_[At(0, y + 1)])}}});
  }

  void Bind(Membership& membership, const Region& region, EntityId anchor) {
    ASSERT_EQ(CheckRegion(region, {2, 1, true}), absl::OkStatus());
    membership.Start(scene_, region, sets_);
    membership.Bind({0, snapshot_.Find(anchor)});
  }

  // Also sets `leaves_tested_`.
  Ids Find(const Region& region, EntityId anchor = 0) {
    Membership membership;
    Bind(membership, region, anchor);
    Buffer<Slot> slots;
    membership.Find({}, kNone, slots);
    leaves_tested_ = membership.visits().leaves;
    Ids ids;
    for (const Slot slot : slots) ids.push_back(snapshot_.tree().leaves().ids()[slot]);
    std::ranges::sort(ids);
    return ids;
  }

  bool Keeps(const Region& region, EntityId anchor, EntityId id, double margin) {
    Membership membership;
    Bind(membership, region, anchor);
    return membership.Keeps(snapshot_.Find(id), margin);
  }

  Job JobFor(const Query& query) {
    EXPECT_EQ(CheckQuery(query, 2), absl::OkStatus());
    return {scene_,           query,   answers_,          pool_, stop_,
            Kernel::kSquared, limits_, limits_.tick_rows, sets_};
  }

  ThreadPool pool_{4};
  WriteWorkspace workspace_;
  Snapshot snapshot_{{.dimensions = 2}};
  Scene scene_{snapshot_};
  SharedSets sets_;
  Ids everyone_;
  size_t leaves_tested_ = 0;

  const std::function<bool()> never_;
  StopToken stop_{never_};
  Limits limits_;
  Answers answers_;
};

TEST_F(VisibilityTest, IdsAreFoundWithoutAScan) {
  EXPECT_THAT(Find({IdLists{{At(90, 7), 5, kEntities, 5}}}), ElementsAre(5, At(90, 7)));
  EXPECT_LE(leaves_tested_, 2);
  EXPECT_EQ(Find(Negate({IdLists{{At(90, 7), 5}}})).size(), kEntities - 2);
  EXPECT_LE(leaves_tested_, 2);
}

TEST_F(VisibilityTest, AGroupIsFoundWithoutAScan) {
  Set(&Extras::groups, [](EntityId id) { return id % 4096 == 9 ? 1 : id < 200 ? 2 : 0; });
  EXPECT_THAT(Find({Group{}}, 9), ElementsAre(9, 4105, 8201, 12297));
  EXPECT_LE(leaves_tested_, 4);
  EXPECT_EQ(Find({Group{{2}}}).size(), 199);
  EXPECT_LE(leaves_tested_, 100);
  EXPECT_THAT(Find({Group{}}, 5000), ElementsAre());
  EXPECT_EQ(leaves_tested_, 0);
}

TEST_F(VisibilityTest, ALargeGroupIsNotListedForASmallSphere) {
  Set(&Extras::groups, [](EntityId id) { return 1 + id % 2; });
  EXPECT_THAT(Find(All({Around(1), {Group{}}}), At(8, 8)),
              ElementsAre(At(8, 7), At(8, 8), At(8, 9)));
  EXPECT_EQ(sets_.made(), 0);
}

TEST_F(VisibilityTest, ATrackRangeIsFoundWithoutAScan) {
  LayRoad(40);
  EXPECT_THAT(Find({TrackRange{.track = "road", .alongs = {9.5, 12.5}}}),
              ElementsAre(At(10, 40), At(11, 40), At(12, 40)));
  EXPECT_LE(leaves_tested_, 3);
  EXPECT_THAT(
      Find({TrackRange{.alongs = {-1.5, 0.5}, .placement = Placement::kAnchored}}, At(70, 40)),
      ElementsAre(At(69, 40), At(70, 40)));
  EXPECT_LE(leaves_tested_, 2);
}

TEST_F(VisibilityTest, OneBossDoesNotWidenEverySight) {
  constexpr EntityId kBoss = At(120, 120);
  Set(&Extras::sights, [](EntityId /*id*/) { return 1; });
  Set(&Extras::visible_ranges, [](EntityId id) { return id == kBoss ? 1e6 : 0.5; });
  EXPECT_THAT(Find({Visible{}}, At(8, 8)),
              ElementsAre(At(8, 7), At(7, 8), At(8, 8), At(9, 8), At(8, 9), kBoss));
  EXPECT_LE(leaves_tested_, 6);
}

TEST_F(VisibilityTest, EachTeamsFogIsMadeOnce) {
  // Two columns of units, which see each other.
  Set(&Extras::groups, [](EntityId id) { return id % kSide == 60 ? 1 : id % kSide == 63 ? 2 : 0; });
  Set(&Extras::sights, [](EntityId /*id*/) { return 3; });
  Query query{
      .region = All({Negate({Group{}}), Fog({Group{}}), {AnyOf{{{Group{{1}}}, {Group{{2}}}}}}}),
      .order = Order::kDistance,
      .limit = 1};
  for (int repeat = 0; repeat < 8; ++repeat) {
    for (int y = 0; y < kSide; ++y)
      query.anchors.insert(query.anchors.end(), {At(60, y), At(63, y)});
  }
  query.questions = query.anchors.size();
  NearestRunner().Run(JobFor(query));
  for (size_t i = 0; i < query.questions; ++i) {
    ASSERT_THAT(answers_[i].ids, ElementsAre(query.anchors[i ^ 1]));
  }
  // For each team: its members, what they see, and whom they seek.
  EXPECT_LE(sets_.made(), 6);
}

TEST_F(VisibilityTest, ATeamSeekingAFewInItsFogSoonGoesStraightToThem) {
  // Every leaf has a viewer, something seen and something in the other group, but only one of those
  // is seen.
  constexpr EntityId kSpotted = At(101, 100);
  Set(&Extras::groups, [](EntityId id) { return 1 + id % 2; });
  Set(&Extras::visible_ranges, [](EntityId id) { return id == kSpotted ? 1 : 0; });
  const Query query{.region = All({Negate({Group{}}), Fog({Group{}})}),
                    .questions = 3,
                    .anchors = {0, 2, 4},
                    .order = Order::kDistance,
                    .limit = 1};
  const Job job = JobFor(query);
  NearestRunner().Run(job);
  for (size_t i = 0; i < query.questions; ++i) EXPECT_THAT(answers_[i].ids, ElementsAre(kSpotted));

  const Tree& tree = snapshot_.tree();
  const LaneMask all = FirstLanes(tree.nodes().header(tree.root()).count);
  RegionFilter filter;
  filter.Start(job);
  filter.Bind({0, snapshot_.Find(6)});
  EXPECT_EQ(std::popcount(filter.Children(tree.root(), all).maybe), 1);
  filter.Bind({0, snapshot_.Find(7)});
  EXPECT_EQ(filter.Children(tree.root(), all).maybe, all);
}

TEST_F(VisibilityTest, ALongListHasAShortKeyThatOnlyItsEqualsShare) {
  std::vector<Region> lists(3, Region{IdLists{everyone_}});
  ++std::get<IdLists>(lists[2].part).ids.back();
  std::vector<SetKey> keys(lists.size());
  for (size_t i = 0; i < lists.size(); ++i) {
    keys[i].Start(Lookup::kSeenBy);
    AddRegion(lists[i], {&scene_, &sets_}, {0, kNone}, keys[i]);
  }
  EXPECT_LT(keys[0].bytes().size(), 64);
  EXPECT_EQ(keys[0].bytes(), keys[1].bytes());
  EXPECT_NE(keys[0].bytes(), keys[2].bytes());
}

TEST_F(VisibilityTest, SharedSetsAreForgottenPastTheirBound) {
  const std::string long_key(size_t{1} << 20, 'k');
  const auto add_first = [&](SlotSet& set) { set.Add(snapshot_.tree(), snapshot_.Find(0)); };
  const auto first = sets_.Get("first", add_first);
  EXPECT_EQ(sets_.Find("first"), first);
  for (int i = 0; i < 65; ++i) sets_.Get(long_key + std::to_string(i), add_first);
  EXPECT_EQ(sets_.Find("first"), nullptr);
  EXPECT_TRUE(first->Contains(snapshot_.Find(0)));
}

// Each of the templates that watches most often have.
TEST_F(VisibilityTest, NeighboursShareDescentsAndGetTheirOwnAnswers) {
  test::Random random(1);
  Set(&Extras::groups, [&](EntityId /*id*/) { return random.Below(3); });
  Set(&Extras::phases, [&](EntityId /*id*/) { return random.Below(3); });
  Set(&Extras::sights, [&](EntityId /*id*/) { return random.Real(3, 5); });
  Set(&Extras::visible_ranges,
      [&](EntityId /*id*/) { return random.OneIn(500) ? 20 : random.Below(3); });
  const Region wall = Negate({Box{{10, 0}, {12, kSide}}});
  const std::vector<Region> regions = {
      {Visible{}},
      All({{Visible{}}, Negate({Group{}}), wall}),
      All({Around(4.5), {Phase{}}, wall}),
      All({{Margin{{Around(4.5)}, {1}}}, {AnyOf{{{Group{}}, {Phase{.exact = true}}}}}}),
  };
  for (size_t i = 0; i < regions.size(); ++i) {
    SCOPED_TRACE(i);
    Query query{.region = regions[i], .include_anchor = true};
    for (int y = 0; y < 24; ++y) {
      for (int x = 0; x < 24; ++x) query.anchors.push_back(At(x, y));
    }
    query.questions = query.anchors.size();
    const Job job = JobFor(query);
    const Site site = FindSite(query.region, 2);
    std::vector<GroupSearch> searches(pool_.threads());
    QuestionLoop().Run(
        job, site, [&](int worker) { searches[worker].Start(job); },
        [&](std::span<const Question> group, AnswerWriter& writer, int worker) {
          searches[worker].Answer(group, writer);
        });

    size_t shared = 0;
    for (const GroupSearch& search : searches) shared += search.leaves_read();
    size_t alone = 0;
    for (size_t question = 0; question < query.questions; ++question) {
      Ids ids(answers_[question].ids.begin(), answers_[question].ids.end());
      std::ranges::sort(ids);
      ASSERT_EQ(ids, Find(query.region, query.anchors[question]));
      alone += leaves_tested_;
    }
    EXPECT_LT(4 * shared, alone);
  }
}

TEST_F(VisibilityTest, SingleTestsAgreeWithTheSearchAndStayInTheEnvelope) {
  test::Random random(2);
  Set(&Extras::groups, [&](EntityId /*id*/) { return random.Below(400); });
  Set(&Extras::phases, [&](EntityId /*id*/) { return random.Below(3); });
  Set(&Extras::sights, [&](EntityId /*id*/) { return random.Below(6); });
  Set(&Extras::visible_ranges, [&](EntityId /*id*/) { return random.OneIn(50) ? 25 : 0; });
  LayRoad(40);
  const Region cone{Cone{{}, {1, 1}, {0.5}, {20}, Match::kTouches, Placement::kAnchored}};
  const std::vector<Region> regions = {
      {Visible{}},
      Fog({Group{}}),
      All({cone, Negate(Around(5)), {Phase{}}}),
      Negate({AnyOf{{Negate({Box{{3, 3}, {50, 60}}}), Fog({Group{{7}}})}}}),
      {AnyOf{{{Margin{{Around(3)}, {4}}}, cone}}},
      {AnyOf{{{IdLists{Ids(&everyone_[50], &everyone_[150])}},
              {TrackRange{.alongs = {-9, 9}, .placement = Placement::kAnchored}}}}},
  };
  for (size_t i = 0; i < regions.size(); ++i) {
    SCOPED_TRACE(i);
    Membership membership;
    Bind(membership, regions[i], At(30, 40));
    const Envelope envelope = membership.Enclose(2);
    Ids selected;
    for (const EntityId id : everyone_) {
      if (membership.Selects(snapshot_.Find(id))) selected.push_back(id);
    }
    EXPECT_FALSE(selected.empty());
    EXPECT_EQ(selected, Find(regions[i], At(30, 40)));

    size_t kept = 0;
    for (const EntityId id : everyone_) {
      const Slot slot = snapshot_.Find(id);
      if (!membership.Keeps(slot, 2)) {
        ASSERT_FALSE(std::ranges::binary_search(selected, id)) << id;
        continue;
      }
      ++kept;
      if (!envelope.listings.empty()) continue;
      const double range = snapshot_.extras().visible_range(snapshot_.FindRow(id));
      for (int axis = 0; axis < 2; ++axis) {
        const double center = scene_.SolidAt(slot).center[axis];
        ASSERT_TRUE(envelope.lo[axis] <= center + range && center - range <= envelope.hi[axis])
            << id;
      }
    }
    EXPECT_GT(kept, selected.size());
  }
}

TEST_F(VisibilityTest, AMarginGrowsWhatIsIncludedAndShrinksWhatIsExcluded) {
  Set(&Extras::sights, [](EntityId /*id*/) { return 10; });
  LayRoad(0);
  const Region viewer{IdLists{{0}}};
  // Each reaches 10 along the first axis from the origin.
  const std::vector<Region> regions = {
      Around(10),
      {Box{{-10, -10}, {10, 10}}},
      {Circle{{0, 0}, {10}}},
      {Visible{}},
      Fog(viewer),
      {TrackRange{.track = "road", .alongs = {-10, 10}}},
  };
  for (size_t i = 0; i < regions.size(); ++i) {
    SCOPED_TRACE(i);
    const Region& region = regions[i];
    EXPECT_TRUE(Keeps(region, 0, 12, 2));
    EXPECT_FALSE(Keeps(region, 0, 13, 2));
    EXPECT_TRUE(Keeps(Negate(region), 0, 9, 2));
    EXPECT_FALSE(Keeps(Negate(region), 0, 8, 2));
    EXPECT_TRUE(Keeps(Negate(region), 0, 1, 30));
    const Region own{Margin{{{Margin{{region}, {4}}}}, {50}}};
    EXPECT_TRUE(Keeps(own, 0, 14, 0));
    EXPECT_FALSE(Keeps(own, 0, 15, 9));
    EXPECT_EQ(Find(own), Find(region));
  }
  EXPECT_FALSE(Keeps(viewer, 0, 1, 5));
}

class VisibilityRefusalTest : public test::TickFixture {
 protected:
  void ExpectRefused(Region region, const std::string& field, const std::string& cause) {
    const absl::Status status = Run({.queries = {{.region = std::move(region), .questions = 3}}});
    EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument) << field;
    EXPECT_THAT(std::string(status.message()), StartsWith("queries[0].region" + field + ": "));
    EXPECT_THAT(std::string(status.message()), HasSubstr(cause));
  }
};

TEST_F(VisibilityRefusalTest, MalformedRegions) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  ExpectRefused({Group{}}, ".group.group", "no anchors");
  ExpectRefused({Group{{1, 2}}}, ".group.group", "has 2");
  ExpectRefused({Phase{}}, ".phase.phase", "no anchors");
  ExpectRefused({Visible{}}, ".visible", "needs anchors");
  ExpectRefused({IdLists{{1, 2}, {1, 1}}}, ".ids.counts", "needs 3");
  ExpectRefused({IdLists{{1, 2}, {1, 1, 1}}}, ".ids.counts", "adds up to 3");
  ExpectRefused({IdLists{{}, {0xFFFF'FFFF, 1, 0}}}, ".ids.counts", "adds up to 4294967296");
  ExpectRefused({SeenBy{}}, ".seen_by", "exactly one");
  ExpectRefused(Fog(Negate(Fog({}))), ".seen_by", "another");
  ExpectRefused(Fog({Visible{}}), ".seen_by.visible", "needs anchors");
  ExpectRefused(All(std::vector(65, Fog({}))), "", "more than 64");
  ExpectRefused({Margin{{Region{}}, {}}}, ".margin.margin", "has 0");
  ExpectRefused({Margin{{Region{}}, {-1}}}, ".margin.margin", "negative");
  ExpectRefused({Margin{{{Visible{}}}, {1}}}, ".margin.region.visible", "needs anchors");
  ExpectRefused({TrackRange{}}, ".track_range.track", "not anchored");
  ExpectRefused({TrackRange{.placement = Placement::kAnchored}}, ".track_range.placement",
                "no anchors");
  ExpectRefused({TrackRange{"a", {0, 1}, {0, 1}}}, ".track_range.alongs", "not both");
  ExpectRefused({TrackRange{"a", {0, 1, 2}}}, ".track_range.distances", "needs 2");
  ExpectRefused({TrackRange{"a", {}, {0, kNan}}}, ".track_range.alongs", "finite");
  ExpectRefused({TrackRange{"a", {}, {}, {1, -1}}}, ".track_range.cross", "low is above high");
}

TEST_F(VisibilityRefusalTest, TracksCannotLookAhead) {
  const Moment ahead{.ahead = 1};
  ASSERT_EQ(Run({.queries = {{.region = Fog({TrackRange{"a"}}), .moment = ahead},
                             {.fields = {.places = true}, .moment = ahead},
                             {.region = {TrackRange{"a"}}, .moment = ahead, .collision = Pairs{}},
                             {.region = {IdLists{{4}}}, .moment = ahead}}}),
            absl::OkStatus());
  for (size_t query = 0; query < 3; ++query) {
    const absl::Status& status = result_.answers[query].status();
    EXPECT_EQ(status.code(), absl::StatusCode::kFailedPrecondition);
    EXPECT_THAT(std::string(status.message()), StartsWith("moment.ahead: "));
  }
  EXPECT_THAT(IdsOf(3), ElementsAre(4));
}

}  // namespace
}  // namespace ambit::core
