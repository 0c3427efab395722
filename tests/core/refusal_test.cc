#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstddef>
#include <limits>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "tests/core/tick_fixture.h"

namespace ambit::test {
namespace {

using core::Box;
using core::Region;
using core::Sphere;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
const std::vector<double> kBadReals = {
    kNan, -kNan, kInfinity, -kInfinity, 1e23, -1e23, std::nextafter(1e15, kInfinity)};
const std::vector<double> kBadRadii = {kNan, kInfinity, 1e23, -1, -5e-324};

class RefusalTest : public TickFixture {
 protected:
  using Where = std::source_location;

  // Returns the message. The tick is given good writes too, which must not be applied.
  std::string ExpectRefused(core::Tick tick, const std::string& field, const Where& where) {
    const ::testing::ScopedTrace trace(where.file_name(), static_cast<int>(where.line()), field);
    tick.writes.removes.push_back(9);
    if (tick.writes.upserts.ids.empty() && tick.writes.upserts.positions.empty()) Add(tick, 50, 1);
    const std::vector<double> before = State();
    const absl::Status status = Run(tick);
    const std::string message(status.message());
    EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
    EXPECT_THAT(message, StartsWith(field));
    EXPECT_EQ(State(), before);
    return message;
  }

  std::string BadWrites(core::Writes writes, const std::string& field,
                        const Where& where = Where::current()) {
    return ExpectRefused({.writes = std::move(writes)}, field, where);
  }

  void BadQuery(core::Query query, const std::string& field,
                const Where& where = Where::current()) {
    ExpectRefused({.queries = {Within({1}), std::move(query)}}, "queries[1]." + field, where);
  }

  void BadRegion(Region region, const std::string& field, const Where& where = Where::current()) {
    BadQuery({std::move(region)}, "region" + field, where);
  }

  // Whatever was refused, the world still takes writes.
  void TearDown() override {
    core::Tick tick{.queries = {Within({0.5})}};
    Add(tick, 99, 0.25);
    ASSERT_EQ(Run(tick), absl::OkStatus());
    EXPECT_EQ(IdsOf(0), (Ids{0, 99}));
  }
};

TEST_F(RefusalTest, BadPositionsNameTheId) {
  for (const double bad : kBadReals) {
    EXPECT_THAT(BadWrites({.upserts = {{1, 77}, {5, 5, 0, bad}}}, "upserts.positions"),
                HasSubstr("id 77"));
    EXPECT_THAT(BadWrites({.moves = {{1, 7}, {5, 5, bad, 0}}}, "moves.positions"),
                HasSubstr("id 7"));
  }
}

TEST_F(RefusalTest, BadRadiiNameTheId) {
  for (const double bad : kBadRadii) {
    EXPECT_THAT(BadWrites({.upserts = {{1, 77}, {5, 5, 0, 0}, {1, bad}}}, "upserts.radii"),
                HasSubstr("id 77"));
    EXPECT_THAT(BadWrites({.patches = {{{1}, {3}}, {{2, 7}, {1, bad}}}}, "patches[1].radii"),
                HasSubstr("id 7"));
  }
}

TEST_F(RefusalTest, ABadValueCountsEvenIfItWouldHaveNoEffect) {
  BadWrites({.moves = {{1, 1}, {kNan, 0, 5, 5}}}, "moves.positions");
  BadWrites({.moves = {{1234}, {kNan, 0}}}, "moves.positions");
}

TEST_F(RefusalTest, OneBadValueIsFoundAnywhereInALongColumn) {
  constexpr size_t kRows = 20'001;
  for (const size_t place : {size_t{0}, kRows, 2 * kRows - 1}) {
    core::Moves moves = {Ids(kRows, 1), std::vector<double>(2 * kRows, 3)};
    moves.positions[place] = kNan;
    BadWrites({.moves = moves}, "moves.positions");
  }
}

TEST_F(RefusalTest, ColumnsOfTheWrongLength) {
  BadWrites({.upserts = {{1}, {}}}, "upserts.positions");
  BadWrites({.upserts = {{}, {1, 2}}}, "upserts.positions");
  BadWrites({.upserts = {{1}, {1, 2, 3}}}, "upserts.positions");
  BadWrites({.upserts = {{1, 2}, {1, 2, 3, 4}, {1}}}, "upserts.radii");
  BadWrites({.upserts = {{1}, {1, 2}, {}, {1, 2}}}, "upserts.tags");
  BadWrites({.patches = {{.ids = {1, 2}, .radii = {1}}}}, "patches[0].radii");
  BadWrites({.patches = {{.ids = {1, 2}, .tags = {1}}}}, "patches[0].tags");
  BadWrites({.patches = {{.ids = {1}, .clear_tags = {1, 2}}}}, "patches[0].clear_tags");
  BadWrites({.patches = {{.set_tags = {1}}}}, "patches[0].set_tags");
  BadWrites({.moves = {{1, 2}, {1, 2}}}, "moves.positions");
  BadWrites({.moves = {{}, {1, 2}}}, "moves.positions");
}

TEST_F(RefusalTest, BadValuesInShapes) {
  for (const double bad : kBadReals) {
    BadRegion({Sphere{{0, bad}, {1}}}, ".sphere.center");
    BadRegion({Box{{bad, 0}, {1, 1}}}, ".box.lo");
    BadRegion({Box{{0, 0}, {1, bad}}}, ".box.hi");
    BadQuery({.order = core::Order::kDistance, .distance_from = {bad, 0}}, "distance_from");
  }
  for (const double bad : kBadRadii) BadQuery(Within({1, 2, bad}), "region.sphere.radius");
}

TEST_F(RefusalTest, AnInvertedBox) {
  BadRegion({Box{{0, 2}, {1, 1}}}, ".box");
  BadQuery({.region = {Box{{0, 0, 0, 2}, {1, 1}}}, .questions = 2}, "region.box");
  BadQuery({.region = {Box{{0, 0}, {1, 1, -1, 1}}}, .questions = 2}, "region.box");
}

TEST_F(RefusalTest, TemplateColumnsOfTheWrongLength) {
  BadRegion({Sphere{{0, 0, 0}, {1}}}, ".sphere.center");
  BadRegion({Sphere{{}, {1}}}, ".sphere.center");
  BadRegion({Sphere{{0, 0}, {}}}, ".sphere.radius");
  BadRegion({Sphere{{0, 0}, {1, 2}}}, ".sphere.radius");
  BadRegion({Box{{0}, {1, 1}}}, ".box.lo");
  BadRegion({Box{{0, 0}, {}}}, ".box.hi");
  BadRegion({core::AnyTag{}}, ".any_tag");
  BadQuery({.region = {core::AllTags{{1, 2}}}, .questions = 3}, "region.all_tags");
  BadQuery({.questions = 3, .anchors = {1, 2}}, "anchors");
  BadQuery({.questions = 3, .anchors = {1}}, "anchors");
  BadQuery({.order = core::Order::kDistance, .distance_from = {1, 2, 3}}, "distance_from");
}

TEST_F(RefusalTest, NothingToMeasureFrom) {
  BadRegion({Sphere{.radius = {1}, .placement = core::Placement::kAnchored}}, ".sphere");
  BadRegion({Box{.lo = {0, 0}, .hi = {1, 1}, .placement = core::Placement::kAnchored}}, ".box");
  BadQuery({.order = core::Order::kDistance}, "distance_from");
  BadQuery({.fields = {.distances = true}}, "distance_from");
}

TEST_F(RefusalTest, TheFieldIsThePathThroughTheRegion) {
  const Region bad = core::Negate({Sphere{{0, 0}, {-1}}});
  BadRegion({core::AllOf{{Region{}, {core::AnyOf{{bad}}}}}},
            ".all_of[1].any_of[0].negation.sphere.radius");
}

TEST_F(RefusalTest, RegionsGoUpToTheirLimitsAndNoFurther) {
  const Region sphere = Within({1}).region;
  Region deep = sphere;
  for (int depth = 1; depth < core::kMaxRegionDepth; ++depth) deep = core::Negate(std::move(deep));
  core::AnyOf wide{std::vector(core::kMaxRegionParts - 1, sphere)};
  ASSERT_EQ(Run({.queries = {{.region = deep, .order = core::Order::kId},
                             {.region = {wide}, .order = core::Order::kId}}}),
            absl::OkStatus());
  EXPECT_EQ(IdsOf(0), (Ids{2, 3, 4, 5, 6, 7, 8, 9}));
  EXPECT_EQ(IdsOf(1), (Ids{0, 1}));

  BadRegion(core::Negate(deep), "");
  wide.operands.push_back(sphere);
  BadRegion({wide}, "");
}

TEST_F(RefusalTest, ValuesAtTheLimitsAreAccepted) {
  const core::Tick tick = {.writes = {.upserts = {{20}, {1e15, -1e15}, {-0.0}}},
                           .queries = {{{Sphere{{1e15, 0}, {1e15}, core::Match::kCenter}}}}};
  ASSERT_EQ(Run(tick), absl::OkStatus());
  EXPECT_EQ(result_.answers[0][0].count, 11);
}

}  // namespace
}  // namespace ambit::test
