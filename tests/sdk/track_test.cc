// Track arithmetic, the refusals of calls about tracks, and their folding against a real server.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "ambit/client.h"
#include "client/cpp/src/access.h"
#include "client/cpp/src/tick/tick_data.h"
#include "server/server.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;
using Ids = std::vector<EntityId>;
using Reals = std::vector<double>;

// Overflow would keep these from compiling.
static_assert(WrappedGap(0xFFF0, 0x30010) == 0x20 && WrappedGap(0x30010, 0xFFF0) == -0x20);
static_assert(WrappedGap(0, 0x8000) == -0x8000 && WrappedGap(0x8000, 0) == -0x8000);
static_assert(RaceGap(INT32_MAX, INT32_MIN) == 1 && AdvanceBy(INT32_MAX, 1) == INT32_MIN);
static_assert(InLap(0x8000, 5) == INT32_MIN + 5 && InLap(-1, 0x1C000) == -0x4000);
static_assert(OnStretch(7, INT32_MIN, INT32_MAX) && !OnStretch(0x8000, 0xF000, 0x1000));
static_assert(FromLaps(-1e-9) == -1 && FromLaps(32'768) == INT32_MIN && FromLaps(1e300) == 0);

TEST(TrackDistanceTest, EveryStepOfALapAgreesWithWideArithmetic) {
  for (const int64_t from : {INT32_MIN, -0x10001, -1, 0, 0x7FFF, 0x1C000, INT32_MAX}) {
    for (int64_t gap = -0x8000; gap < 0x8000; ++gap) {
      const auto start = static_cast<TrackDistance>(from);
      const auto to = static_cast<TrackDistance>(from + gap);
      const TrackDistance lapped = InLap(3, to);
      const auto lap = static_cast<int64_t>(std::floor(to / 65'536.0));
      const bool right = LapOf(to) == lap && FractionOf(to) == to - lap * 65'536 &&
                         LapOf(lapped) == 3 && RaceGap(start, to) == gap &&
                         WrappedGap(start, lapped) == gap &&
                         ForwardGap(start, lapped) == (gap + 65'536) % 65'536 &&
                         InNearestLap(start, lapped) == to && FromLaps(ToLaps(to) + 1e-6) == to &&
                         OnStretch(lapped, FractionOf(start), FractionOf(start) + 0x40) ==
                             (gap >= 0 && gap <= 0x40);
      ASSERT_TRUE(right) << from << " and a gap of " << gap;
    }
  }
  EXPECT_EQ(FromLaps(NAN), 0);
}

// Runs along x, so `along` is x and `offset` is `y` less the vehicle's.
Track Road(const std::string& name, double y = 0) {
  return {.name = name, .points = {0, y, 1000, y}, .left = {5}, .right = {10}, .open = true};
}

TEST(TrackCallsTest, ABadValueIsNamedAndAddsNothing) {
  Tick tick(2);
  const auto refusal = [&](auto Track::* field, auto value) {
    Track track = Road("r");
    track.*field = std::move(value);
    return tick.DefineTrack(track).message();
  };
  EXPECT_THAT(refusal(&Track::open, false), StartsWith("points: has 2 distinct points"));
  EXPECT_THAT(refusal(&Track::points, Reals{1, 1, 1, 1}), StartsWith("points: has 1 distinct"));
  EXPECT_THAT(refusal(&Track::points, Reals{0, 0, NAN, 1}), StartsWith("points: nan"));
  EXPECT_THAT(refusal(&Track::left, Reals{1, 0}), StartsWith("left: a width must be above 0"));
  EXPECT_THAT(refusal(&Track::right, Reals{}), StartsWith("right: has 0 widths"));
  EXPECT_THAT(refusal(&Track::bezier, Reals(8)), StartsWith("bezier: "));
  EXPECT_THAT(refusal(&Track::parent_alongs, Reals{1, 2}), StartsWith("parent_alongs: "));
  EXPECT_THAT(tick.PutOnTrack(1, "").message(), StartsWith("track: has 0 bytes"));
  EXPECT_THAT(Tick(1).PutOnTrack(1, "r").message(), StartsWith("track: needs 2 dimensions"));
  EXPECT_EQ(tick.MoveOnTrack(4, "r", AtAlong(NAN)).message(),
            "along: nan is not a finite number (id 4)");
  EXPECT_THAT(tick.MoveAllOnTrack(Ids{1, 2}, "r", AtAlongs(Reals{1})).message(),
              StartsWith("places: has 1"));
  EXPECT_THAT(tick.Teleport(1, {NAN, 0}, "r", 2).message(), StartsWith("position: "));
  EXPECT_THAT(tick.Teleport(1, {0, 0}, "", 2).message(), StartsWith("track: "));
  EXPECT_THAT(tick.SetSight(1, -1).message(), StartsWith("sight: -1 is negative"));
  const internal::Writes& writes = internal::Access::Data(tick).writes;
  EXPECT_TRUE(writes.tracks.empty() && writes.placings.ids.empty() && writes.moves.ids.empty());

  const auto asked = [&](const Query& query) { return tick.Ask(query).status().message(); };
  EXPECT_THAT(asked(TrackRange()), StartsWith("region.track_range.track: "));
  EXPECT_THAT(asked(TrackRange("r").Cross(1, -1)), StartsWith("region.track_range.cross: "));
  EXPECT_THAT(asked(Fit(TrackRange("r"))), StartsWith("fit.shape: must be one shape"));
  EXPECT_THAT(asked(Project("r", Reals{1})), StartsWith("project.points: has 1"));
  EXPECT_THAT(asked(Project("r", Reals{}).For(1)), StartsWith("anchors: does not go"));
  EXPECT_THAT(asked(Steer(1, 5).Where(AnyTag(1))), StartsWith("region: does not go"));
  EXPECT_THAT(asked(Standings("r").Ahead(1)), StartsWith("moment.ahead: "));
  EXPECT_THAT(asked(Overtake(1).Clearance(-1)), StartsWith("overtake.clearance: "));
  EXPECT_THAT(asked(Gap({1, 2}, {1, 2, 3})), StartsWith("gap.others: has 3 rows"));
}

TEST(TrackCallsTest, InterleavedCallsStillTravelAsColumns) {
  Tick tick(2);
  for (EntityId id = 0; id < 100; ++id) {
    ASSERT_TRUE(tick.MoveOnTrack(id, id % 2 == 0 ? "a" : "b", AtAlong(1)).ok());
  }
  EXPECT_EQ(internal::GroupByForm(internal::Access::Data(tick).writes.placings).size(), 2);
}

class TrackServerTest : public ::testing::Test {
 protected:
  TrackServerTest() {
    EXPECT_TRUE(tick_.DefineTrack(Road("a")).ok());
    EXPECT_TRUE(tick_.DefineTrack(Road("b", 100)).ok());
  }

  const TempDir directory_;
  const std::unique_ptr<server::Server> server_ =
      server::Server::Start({.listen = "unix:" + directory_.File("s")}).value();
  const Client client_{server_->address(), {.timeout = std::chrono::minutes(1)}};
  World world_ = client_.CreateWorld("w", {.dimensions = 2}).value();
  Tick tick_ = world_.NewTick();
};

TEST_F(TrackServerTest, CallsActAsIfInOrder) {
  using Fields = std::tuple<int64_t, double, std::string, uint64_t, uint32_t, double, double>;
  world_ = client_.CreateWorld("hills", {.dimensions = 3}).value();
  tick_ = world_.NewTick();
  ASSERT_TRUE(tick_.DefineTrack(Road("a")).ok() && tick_.DefineTrack(Road("b", 100)).ok());
  std::map<EntityId, Fields> model;
  std::mt19937 random(3);
  for (int step = 0; step < 600; ++step, tick_.Clear()) {
    for (int calls = random() % 12; calls > 0; --calls) {
      const EntityId id = random() % 3;
      const uint32_t value = random() % 4 * 250;
      const std::string road = random() % 2 == 0 ? "a" : "b";
      const int call = random() % 12;
      Fields ignored;
      if (call < 2) model[id] = {value, value, "", value, value, value, value};
      auto& [x, z, track, group, phase, sight, range] = model.contains(id) ? model[id] : ignored;
      Status status;
      switch (call) {
        case 2:
          tick_.Remove(id);
          model.erase(id);
          break;
        case 3:
          status = tick_.Move(id, {x = value, 0, z = value + 0.1 * (step % 2)});
          break;
        case 4:
          status = tick_.MoveOnTrack(id, track = road, AtAlong(x = value));
          break;
        case 5:
          x = value;
          status = tick_.Teleport(id, track = road, AtDistance(FromLaps(value / 1000.0)));
          break;
        case 6:
          status = tick_.PutOnTrack(id, track = road);
          break;
        case 7:
          tick_.TakeOffTrack(id);
          track.clear();
          break;
        case 8:
          tick_.SetGroup(id, group = value);
          break;
        case 9:
          tick_.SetPhase(id, phase = value);
          break;
        case 10:
          status = tick_.SetSight(id, sight = value);
          break;
        case 11:
          status = tick_.SetVisibleRange(id, range = value);
          break;
        default:
          status = tick_.Upsert({id, {x, 0, z}, 0, 0, {}, {}, "", group, phase, sight, range});
      }
      ASSERT_EQ(status.message(), "");
    }
    Query query = Query().WithPositions().WithTracks().WithGroups().WithPhases();
    const auto all = tick_.Ask(query.WithSights().WithVisibleRanges()).value();
    const Reply reply = world_.Run(tick_).value();
    const Answer rows = reply[all][0];
    std::map<EntityId, Fields> got;
    for (size_t i = 0; i < rows.count; ++i) {
      got[rows.ids[i]] = {std::llround(rows.positions[3 * i]),
                          rows.positions[3 * i + 2],
                          rows.tracks[i],
                          rows.groups[i],
                          rows.phases[i],
                          rows.sights[i],
                          rows.visible_ranges[i]};
    }
    ASSERT_EQ(got, model) << "step " << step;
  }
}

TEST_F(TrackServerTest, AnswersReadAsPlacesPointsAndPassings) {
  for (const EntityId id : {1, 2}) ASSERT_TRUE(tick_.Upsert({id, {0, 0}, 1}).ok());
  ASSERT_TRUE(tick_.MoveAllOnTrack(Ids{1, 2, 9}, "a", AtAlongs(Reals{100, 130, 0}, Reals{2})).ok());
  const auto place = tick_.Ask(Project("a", Reals{0, 0, 500.001, 10})).value();
  const auto point = tick_.Ask(Locate("a", AtDistance(0x4000, 1))).value();
  const auto pass = tick_.Ask(Overtake({1, 2})).value();
  const Reply reply = world_.Run(tick_).value();
  EXPECT_EQ(Ids(reply.unknown_placings().begin(), reply.unknown_placings().end()), Ids{9});

  const TrackPosition position = reply[place][0].place(1);
  EXPECT_EQ(position.distance, 0x8000);
  EXPECT_NEAR(position.cross, -2, 1e-6);
  EXPECT_EQ(position.surface, Surface::kOffTrack);
  EXPECT_NEAR(reply[point][0].ground_point().x, 250, 1e-6);
  EXPECT_NEAR(reply[point][0].ground_point().y, -10, 1e-6);
  const Passing passing = reply[pass][0].passing().value();
  EXPECT_EQ(passing.ahead, 2);
  EXPECT_NEAR(passing.gap, 30, 1e-6);
  EXPECT_NEAR(passing.left.free_width, 6, 1e-6);
  EXPECT_NEAR(passing.roomier().steering_point.y, -6.5, 1e-6);
  EXPECT_FALSE(reply[pass][1].passing());
}

TEST_F(TrackServerTest, TracksReadBackAsDefined) {
  ASSERT_TRUE(tick_.RemoveTrack("a").ok());
  ASSERT_TRUE(tick_.RemoveTrack("b").ok());
  ASSERT_TRUE(tick_.DefineTrack(Road("b", 7)).ok());
  ASSERT_TRUE(world_.Run(tick_).ok());
  EXPECT_THAT(client_.GetTracks("w").value(),
              ElementsAre(::testing::Field(&TrackInfo::track, Road("b", 7))));
  EXPECT_NEAR(client_.GetWorldInfo("w")->tracks.at(0).length, 1000, 1e-6);
}

}  // namespace
}  // namespace ambit::test
