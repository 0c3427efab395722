// Race questions and track ranges at their boundaries, with answers worked out on paper.
#include <array>

#include "tests/generators/track_shapes.h"
#include "tests/harness/race_fixture.h"

namespace ambit::test::race {
namespace {

using Widths = std::array<double, 2>;

// Its places are exact in binary.
Track Straight() {
  return {
      .name = "straight", .points = {{0, 0}, {1024, 0}}, .left = {6}, .right = {8}, .open = true};
}

void GapCrossesTheLineAndIgnoresLaps(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring()});
  fixture.Add(1, "ring", AtDistance(0xFFF0));
  fixture.Add(2, "ring", AtDistance(0x30010));
  const double gap = fixture.LengthOf("ring") * 0x20 / kLap;
  for (const Query& query : {Query{Gap{{2}}, {1}}, {Neighbors{}, {1}}, {Overtake{}, {1}}}) {
    EXPECT_EQ(fixture.AskRow(query).gap_distance, 0x20);
    EXPECT_NEAR(fixture.AskRow(query).gap, gap, 1e-9);
  }
  for (const Query& query : {Query{Gap{{1}}, {2}}, {Neighbors{true}, {2}}}) {
    EXPECT_EQ(fixture.AskRow(query).gap_distance, -0x20);
    EXPECT_NEAR(fixture.AskRow(query).gap, -gap, 1e-9);
  }
  EXPECT_EQ(fixture.Ask({Standings{"ring"}}).ids(), (Ids{2, 1}));
  EXPECT_EQ(fixture.Select({.distances = {-0x40, 0x40}, .anchored = true}, {1}), Ids{2});
  EXPECT_EQ(fixture.Select({.distances = {-0x40, 0x40}, .anchored = true}, {2}), Ids{1});
  EXPECT_EQ(fixture.Select({.distances = {-0x1F, 0x1F}, .anchored = true}, {2}), Ids{});
}

void HalfALapIsBehind(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring()});
  for (const int32_t from : {0, 0x1234, 0x7FFF, 0x5C001, -0x777, 0x7FFE0123}) {
    fixture.Add(1, "ring", AtDistance(from));
    fixture.Add(2, "ring", AtDistance(from + 0x8000));
    for (const Row& row : {fixture.AskRow({Gap{{2}}, {1}}), fixture.AskRow({Gap{{1}}, {2}})}) {
      EXPECT_EQ(row.gap_distance, -0x8000) << from;
      EXPECT_NEAR(row.gap, -fixture.LengthOf("ring") / 2, 1e-6) << from;
    }
  }
}

void StandingsAreFinerThanAStep(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring(), Pit(), Road()});
  fixture.Add(1, "ring", AtAlong(1260));
  fixture.Add(2, "ring", AtAlong(1260 + 1e-9));
  fixture.Add(UINT64_MAX, "ring", AtAlong(1260));
  fixture.Add(0, "pit", AtAlong(1260));
  fixture.Add(3, "ring", AtAlong(-1e9), {.tags = 1});
  fixture.Add(4, "road", AtAlong(2000));
  EXPECT_EQ(fixture.Ask({Standings{"ring"}}).ids(), (Ids{2, 0, 1, UINT64_MAX, 3}));
  EXPECT_EQ(fixture.Ask({.race = Standings{"pit"}, .limit = 2}).ids(), (Ids{2, 0}));
  EXPECT_EQ(fixture.Ask({.race = Standings{"ring"}, .region = Region{oracle::AnyTag{1}}}).ids(),
            Ids{3});
}

void LevelVehiclesGoByIdWhateverTheirLaps(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring()});
  for (const int32_t at : {0, 0x1235, 0xABCD}) {
    SCOPED_TRACE(at);
    fixture.Add(1, "ring", AtDistance(at + 7 * kLap));
    fixture.Add(2, "ring", AtDistance(at));
    fixture.Add(3, "ring", AtDistance(at - 3 * kLap));
    const Answer ahead = fixture.Ask({Neighbors{}, {2}});
    ASSERT_EQ(ahead.ids(), (Ids{1, 3}));
    EXPECT_EQ(ahead.rows[0].gap, 0);
    EXPECT_EQ(ahead.rows[1].gap_distance, kLap);
    EXPECT_EQ(fixture.Ask({Neighbors{true}, {2}}).ids(), (Ids{3, 1}));
    EXPECT_EQ(fixture.Ask({Neighbors{false, {0}}, {3}}).ids(), (Ids{2, 1}));
  }
}

void OpenRoadDoesNotWrap(const SubjectMaker& make) {
  RaceFixture fixture(make, {Straight()});
  fixture.Add(1, "straight", AtAlong(-256));
  fixture.Add(2, "straight", AtAlong(1280));
  EXPECT_EQ(fixture.AskRow({Gap{{2}}, {1}}).gap, 1536);
  EXPECT_EQ(fixture.AskRow({Neighbors{}, {1}}).gap_distance, 0x18000);
  EXPECT_EQ(fixture.Ask({Neighbors{}, {2}}).ids(), Ids{});
  EXPECT_EQ(fixture.Ask({Neighbors{true}, {1}}).ids(), Ids{});
  EXPECT_EQ(fixture.Select({.track = "straight", .alongs = {1000, 0}}), Ids{});
  EXPECT_EQ(fixture.Select({.track = "straight", .distances = {0, kLap}}), Ids{});
  EXPECT_EQ(fixture.Select({.track = "straight"}), (Ids{1, 2}));
}

void OvertakeMeasuresBothSides(const SubjectMaker& make) {
  RaceFixture fixture(make, {Straight()});
  const auto widths = [&](double clearance) {
    return fixture.AskRow({Overtake{.clearance = {clearance}}, {1}}).free_widths;
  };
  fixture.Add(1, "straight", AtAlong(99, -3), {.radius = 1});
  fixture.Add(2, "straight", AtAlong(100, 1), {.radius = 1});
  const Row row = fixture.AskRow({Overtake{.lead = {10}}, {1}});
  EXPECT_EQ(row.free_widths, (Widths{6, 6}));
  EXPECT_TRUE(IsNear(row.steering_points[0], {110, 3}, 1e-9));
  EXPECT_TRUE(IsNear(row.steering_points[1], {110, -5}, 1e-9));
  EXPECT_EQ(fixture.Ask({Overtake{.max_gap = {1}}, {1}}).ids(), Ids{2});
  EXPECT_EQ(fixture.Ask({Overtake{.max_gap = {0.99}}, {1}}).ids(), Ids{});

  fixture.Add(3, "straight", AtAlong(104, 6), {.radius = 2});
  EXPECT_EQ(widths(0.5), (Widths{6, 6}));
  EXPECT_EQ(widths(1), (Widths{6, 2}));
  // A large vehicle reaches past small ones that are nearer.
  fixture.Add(4, "straight", AtAlong(70, -33), {.radius = 30});
  fixture.Add(5, "straight", AtAlong(90, -1));
  EXPECT_EQ(widths(0), (Widths{3, 6}));
  fixture.Add(6, "straight", AtAlong(100.5, 1));
  EXPECT_EQ(widths(0), (Widths{0, 0}));
  fixture.Add(2, "straight", AtAlong(99.25, 7.5), {.radius = 1});
  EXPECT_EQ(widths(0), (Widths{9.5, 0}));
}

void SteersPastTheEndOfABranch(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring(), Pit()});
  fixture.Add(1, "pit", AtDistance(0x1F000));
  const std::vector<Answer> answers =
      fixture.Run({.queries = {{Steer{{}, {0x2000, 0x5000, -0x3000}, {1}}, {1, 1, 1}}}}).answers[0];
  EXPECT_TRUE(IsNear(answers[0].rows.at(0).ground_point, Polar(123, 1.0 / 16)));
  EXPECT_TRUE(IsNear(answers[1].rows.at(0).ground_point, {0, 110}));
  EXPECT_TRUE(IsNear(answers[2].rows.at(0).ground_point, {0, -110}));
}

void RangesIncludeTheirBoundaries(const SubjectMaker& make) {
  RaceFixture fixture(make, {Straight(), Ring()});
  fixture.Add(1, "straight", AtAlong(100, 2), {.radius = 2});
  const auto selects = [&](Match match, const Reals& alongs, const Reals& cross) {
    return fixture.Select({"straight", {}, alongs, cross, false, match}) == Ids{1};
  };
  EXPECT_TRUE(selects(Match::kTouches, {102, 110}, {0.5, 1}));
  EXPECT_FALSE(selects(Match::kTouches, {102.001, 110}, {}));
  EXPECT_FALSE(selects(Match::kTouches, {}, {0.501, 1}));
  EXPECT_TRUE(selects(Match::kCenter, {100, 100}, {0.25, 0.25}));
  EXPECT_TRUE(selects(Match::kInside, {98, 102}, {0, 0.5}));
  EXPECT_FALSE(selects(Match::kInside, {98, 101.999}, {}));

  for (const int32_t at : {0, 0x1235, 0xFFFF, 0x5ABCD, -0x2468}) {
    SCOPED_TRACE(at);
    fixture.Add(2, "ring", AtDistance(at, 1));
    const int32_t fraction = at & 0xFFFF;
    EXPECT_EQ(fixture.Select({"ring", {fraction, fraction}, {}, {1, 1}}), Ids{2});
    EXPECT_EQ(fixture.Select({"ring", {fraction - 0x300, fraction}}), Ids{2});
    EXPECT_EQ(fixture.Select({"ring", {at, at + 0x300}}), Ids{2});
    EXPECT_EQ(fixture.Select({"ring", {at + 1, at - 1}}), Ids{});
    EXPECT_EQ(fixture.Select({"ring", {at + 1, at + 1 + kLap}}), Ids{2});
    EXPECT_EQ(fixture.Select({"ring", {INT32_MIN, INT32_MAX}}), Ids{2});
  }
  EXPECT_EQ(fixture.Select({.track = "never"}), Ids{});
}

void QuestionsFailAlone(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring(), Road()});
  fixture.Add(1, "ring", AtAlong(5));
  fixture.Add(2, "road", AtAlong(5));
  const Reply reply = fixture.Run({.entities = {.upserts = {{3, {{0, 0}}}}},
                                   .queries = {{Project{"never", {{0, 0}}}},
                                               {Locate{"never", {{0}}}},
                                               {Standings{"never"}},
                                               {Gap{{1, 2, 3, 4}}, {1, 1, 1, 1}},
                                               {Gap{{1}}, {1, 3, 4}},
                                               {Neighbors{}, {1, 3, 4}},
                                               {Overtake{}, {1, 3, 4}},
                                               {Steer{{1}}, {1, 3, 4}}}});
  std::vector<std::vector<Code>> codes;
  for (const std::vector<Answer>& answers : reply.answers) {
    codes.emplace_back();
    for (const Answer& answer : answers) codes.back().push_back(answer.code);
  }
  using enum Code;
  const std::vector<Code> anchored = {kOk, kFailedPrecondition, kNotFound};
  EXPECT_EQ(codes, (std::vector<std::vector<Code>>{
                       {kNotFound},
                       {kNotFound},
                       {kNotFound},
                       {kOk, kFailedPrecondition, kFailedPrecondition, kNotFound},
                       anchored,
                       anchored,
                       anchored,
                       anchored}));
}

}  // namespace

std::vector<Case> QuestionCases() {
  return {AMBIT_RACE_CASE(GapCrossesTheLineAndIgnoresLaps),
          AMBIT_RACE_CASE(HalfALapIsBehind),
          AMBIT_RACE_CASE(StandingsAreFinerThanAStep),
          AMBIT_RACE_CASE(LevelVehiclesGoByIdWhateverTheirLaps),
          AMBIT_RACE_CASE(OpenRoadDoesNotWrap),
          AMBIT_RACE_CASE(OvertakeMeasuresBothSides),
          AMBIT_RACE_CASE(SteersPastTheEndOfABranch),
          AMBIT_RACE_CASE(RangesIncludeTheirBoundaries),
          AMBIT_RACE_CASE(QuestionsFailAlone)};
}

}  // namespace ambit::test::race
