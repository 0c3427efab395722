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

TEST_F(RefusalTest, BadPrioritiesAndStealthNameTheId) {
  const auto refuse = [this](const core::Extras& extras, const std::string& field) {
    EXPECT_THAT(BadWrites({.upserts = {{77}, {0, 0}, {}, {}, extras}}, "upserts." + field),
                HasSubstr("id 77"));
    EXPECT_THAT(BadWrites({.patches = {{.ids = {7}, .extras = extras}}}, "patches[0]." + field),
                HasSubstr("id 7"));
  };
  for (const double bad : kBadRadii) {
    refuse({.priorities = {bad}}, "priorities");
    refuse({.concealments = {bad}}, "concealments");
    refuse({.detections = {bad}}, "detections");
  }
  for (const double bad : {0.0, -0.0, 5e-324}) refuse({.priorities = {bad}}, "priorities");
}

TEST_F(RefusalTest, MisplacedRulesOfSight) {
  const Region viewers = {core::Viewers{{Region{}}, false, {1, 2}}};
  BadRegion({core::SharesTag{{1}}}, ".shares_tag");
  BadQuery({.region = {core::SharesTag{}}, .anchors = {1}}, "region.shares_tag");
  BadRegion({core::Viewers{{Region{}}}}, ".viewers");
  BadRegion({core::SeenBy{{core::Negate({core::Viewers{{Region{}}}})}}},
            ".seen_by.negation.viewers");
  BadRegion({core::SeenBy{{viewers}}}, ".seen_by.viewers.shares_tag");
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

const std::vector<double> kBadOrientations[] = {
    {0, 0, 0, 0}, {kNan, 0, 0, 1}, {1, 0, 0, kInfinity}, {1e23, 0, 0, 0}, {1, 1, 0, 0}, {1, 0, 0}};

// The world also has a body, which id 3 uses.
class CollisionRefusalTest : public RefusalTest {
 protected:
  CollisionRefusalTest() {
    const core::Writes writes = {.bodies = {{"cart", {0, 0}, {0.25}}},
                                 .patches = {{.ids = {3}, .extras = {.bodies = {"cart"}}}}};
    EXPECT_EQ(Run({.writes = writes}), absl::OkStatus());
  }

  void BadCollision(core::Collision collision, const std::string& field,
                    const Where& where = Where::current()) {
    BadQuery({.anchors = {1}, .collision = std::move(collision)}, field, where);
  }

  // For a fault that only the world can tell, whatever its code. A good body must not be defined.
  void BadForTheWorld(core::Writes writes, const std::string& field, const std::string& name) {
    writes.bodies.push_back({"spare", {0, 0}, {1}});
    writes.removes.push_back(9);
    const std::vector<double> before = State();
    const std::string message(Run({.writes = std::move(writes)}).message());
    EXPECT_THAT(message, StartsWith(field));
    EXPECT_THAT(message, HasSubstr(name));
    EXPECT_EQ(State(), before);
  }
};

TEST_F(CollisionRefusalTest, BadOrientations) {
  for (const std::vector<double>& bad : kBadOrientations) {
    BadWrites({.upserts = {{77}, {0, 0}, {}, {}, {.orientations = bad}}}, "upserts.orientations");
    BadWrites({.patches = {{.ids = {1}, .extras = {.orientations = bad}}}},
              "patches[0].orientations");
    BadRegion({core::OrientedBox{{0, 0}, {1, 1}, bad}}, ".oriented_box.orientation");
    BadCollision(core::Cast{{0, 0}, {1, 1}, {}, "cart", bad}, "cast.orientation");
    BadCollision(core::Fit{{}, "cart", {0, 0}, bad}, "fit.orientation");
  }
}

TEST_F(CollisionRefusalTest, BadVelocitiesAndClocks) {
  for (const double bad : kBadReals) {
    EXPECT_THAT(BadWrites({.upserts = {{77}, {0, 0}, {}, {}, {{0, bad}}}}, "upserts.velocities"),
                HasSubstr("id 77"));
    BadWrites({.patches = {{.ids = {1}, .extras = {{bad, 0}}}}}, "patches[0].velocities");
    BadWrites({.clock = {.time = bad}}, "time");
    BadQuery({.moment = {core::Moment::Past::kTime, 0, bad}}, "moment.time");
  }
  BadWrites({.patches = {{.ids = {1, 2}, .extras = {{1, 0}}}}}, "patches[0].velocities");
  for (const double bad : kBadRadii) BadQuery({.moment = {.ahead = bad}}, "moment.ahead");
}

TEST_F(CollisionRefusalTest, BadBodies) {
  constexpr size_t kTooMany = core::kMaxBodySpheres + 1;
  BadWrites({.bodies = {{"cart", {}, {}}}}, "bodies[0]");
  BadWrites({.bodies = {{"cart", {0, 0, 0}, {1}}}}, "bodies[0].centers");
  BadWrites({.bodies = {{"cart", {0, kNan}, {1}}}}, "bodies[0].centers");
  BadWrites({.bodies = {{"good", {0, 0}, {1}}, {"cart", {0, 0}, {-1}}}}, "bodies[1].radii");
  BadWrites({.bodies = {{"", {0, 0}, {1}}}}, "bodies[0].name");
  BadWrites({.bodies = {{std::string(257, 'x'), {0, 0}, {1}}}}, "bodies[0].name");
  BadWrites({.bodies = {{"big", std::vector<double>(2 * kTooMany), std::vector<double>(kTooMany)}}},
            "bodies[0]");
  BadWrites({.patches = {{.ids = {1, 2}, .extras = {.bodies = {"cart"}}}}}, "patches[0].bodies");
}

TEST_F(CollisionRefusalTest, UnknownBodiesAndBodiesInUse) {
  const auto give = [](core::EntityId id, const std::string& body) {
    return core::Patch{.ids = {id}, .extras = {.bodies = {body}}};
  };
  BadForTheWorld({.upserts = {{77}, {0, 0}, {}, {}, {.bodies = {"van"}}}}, "upserts.bodies", "van");
  BadForTheWorld({.patches = {give(1, "cart"), give(2, "van")}}, "patches[1].bodies", "van");
  BadForTheWorld({.remove_bodies = {"cart"}}, "remove_bodies", "cart");
  BadForTheWorld({.patches = {give(3, ""), give(4, "cart")}, .remove_bodies = {"cart"}},
                 "remove_bodies", "cart");
  BadForTheWorld({.patches = {give(4, "spare")}, .remove_bodies = {"spare"}}, "remove_bodies",
                 "spare");
  ASSERT_EQ(Run({.writes = {.removes = {3}, .remove_bodies = {"cart"}}}), absl::OkStatus());
  EXPECT_TRUE(world_.Bodies().empty());
}

TEST_F(CollisionRefusalTest, AQueryOfAnUnknownBodyFailsAlone) {
  ASSERT_EQ(Run({.queries = {{.collision = core::Cast{{0, 0}, {1, 1}, {}, "van"}},
                             {.collision = core::Fit{{}, "van", {0, 0}}},
                             Within({1})}}),
            absl::OkStatus());
  EXPECT_THAT(result_.answers[0].status().ToString(), HasSubstr("cast.body"));
  EXPECT_THAT(result_.answers[1].status().ToString(), HasSubstr("fit.body"));
  EXPECT_EQ(IdsOf(2), (Ids{0, 1}));
}

TEST_F(CollisionRefusalTest, BadPolygons) {
  std::vector<double> too_many;
  for (size_t i = 0; i <= core::kMaxPolygonCorners; ++i) {
    const auto x = static_cast<double>(i);
    too_many.insert(too_many.end(), {x, x * x});
  }
  const std::vector<double> bad[] = {{0, 0, 2, 2, 2, 0, 0, 2},              // A bow tie.
                                     {0, 0, 4, 0, 4, 4, 2, 0, 0, 4},        // A corner on an edge.
                                     {0, 0, 1, 1, 2, 0, 2, 2, 1, 1, 0, 2},  // A corner used twice.
                                     {0, 0, 4, 0, 2, 0, 2, 2},  // An edge that doubles back.
                                     {0, 0, 1, 1, 2, 2},        // No area.
                                     {0, 0, 1, 1, 1, 1, 0, 0},  // Two corners, in effect.
                                     {0, 0, 1, 0, 1, 1, 0},
                                     {0, 0, 1, 0, 1, kNan},
                                     {},
                                     too_many};
  for (const std::vector<double>& corners : bad) {
    BadRegion({core::Polygon{corners}}, ".polygon.corners");
  }
  BadCollision(core::Fit{Region{core::Polygon{bad[0]}}}, "fit.shape.polygon.corners");
}

TEST_F(CollisionRefusalTest, BadValuesInFurtherShapes) {
  for (const double bad : kBadRadii) {
    BadRegion({core::Cone{{0, 0}, {1, 0}, {bad}, {1}}}, ".cone.half_angle");
    BadRegion({core::Cone{{0, 0}, {1, 0}, {1}, {bad}}}, ".cone.range");
    BadRegion({core::Capsule{{0, 0}, {1, 0}, {bad}}}, ".capsule.radius");
    BadRegion({core::OrientedBox{{0, 0}, {1, bad}}}, ".oriented_box.half_extents");
    BadRegion({core::Circle{{0, 0}, {bad}}}, ".circle.radius");
    BadRegion({core::Sector{{0, 0}, {1, 0}, {1}, {bad}}}, ".sector.radius");
    BadQuery({.anchors = {1}, .max_distance = {bad}}, "max_distance");
  }
  BadRegion({core::Cone{{}, {1, 0}, {1}, {1}}}, ".cone.apex");
  BadRegion({core::Cone{{0, 0}, {0, 0}, {1}, {1}}}, ".cone.direction");
  BadRegion({core::Cone{{0, 0}, {1, 0}, {3.15}, {1}}}, ".cone.half_angle");
  BadRegion({core::Capsule{{0, kNan}, {1, 0}, {1}}}, ".capsule.from");
  BadRegion({core::Capsule{{0, 0}, {1}, {1}}}, ".capsule.to");
  BadRegion({core::Circle{{0, 0}, {1}, {0, 1}}}, ".circle.height");
  BadRegion({core::Circle{.radius = {1}, .placement = core::Placement::kTurned}}, ".circle");
  BadRegion({core::Sector{{0, 0}, {0, 0}, {1}, {1}}}, ".sector.direction");
  BadRegion({core::Sector{{0, 0}, {1, 0}, {3.15}, {1}}}, ".sector.half_angle");
  BadQuery({.max_distance = {1}}, "distance_from");
}

TEST_F(CollisionRefusalTest, WhatOtherDimensionsLack) {
  const auto error = [this](int dimensions, const core::Tick& tick) {
    core::World world({.dimensions = dimensions});
    return std::string(runner_->Run(world, tick, result_).message());
  };
  const core::Writes turned = {.upserts = {{1}, {0, 0, 0, 0}, {}, {}, {{}, {1, 0, 0, 1}}}};
  EXPECT_THAT(error(4, {.writes = turned}), StartsWith("upserts.orientations"));
  EXPECT_THAT(error(1, {.queries = {{{core::Circle{{0, 0}, {1}}}}}}),
              StartsWith("queries[0].region.circle"));
  EXPECT_THAT(error(1, {.queries = {{.region = {core::Visible{true}}, .anchors = {1}}}}),
              StartsWith("queries[0].region.visible"));
  const Region on_ground = {core::Viewers{{Region{}}, true}};
  EXPECT_THAT(error(1, {.queries = {{{core::SeenBy{{on_ground}}}}}}),
              StartsWith("queries[0].region.seen_by.viewers"));
  EXPECT_THAT(error(3, {.queries = {{{core::Circle{{0, 0}, {1}, {2, 1}}}}}}),
              StartsWith("queries[0].region.circle.height"));
}

TEST_F(CollisionRefusalTest, BadValuesInCollisions) {
  for (const double bad : kBadReals) {
    BadCollision(core::Cast{{bad, 0}, {1, 1}}, "cast.from");
    BadCollision(core::Cast{{0, 0}, {1, bad}}, "cast.to");
    BadCollision(core::Course{{bad, 0}, {1}}, "course.velocity");
    BadCollision(core::Fit{{}, "cart", {0, bad}}, "fit.position");
  }
  for (const double bad : kBadRadii) {
    BadCollision(core::Cast{{0, 0}, {1, 1}, {bad}}, "cast.radius");
    BadCollision(core::Course{{1, 0}, {bad}}, "course.seconds");
    BadQuery({.collision = core::Pairs{.seconds = bad}}, "pairs.seconds");
  }
  BadCollision(core::Cast{{}, {1, 1}}, "cast.from");
  BadCollision(core::Cast{{0, 0}, {1, 1}, {1}, "cart"}, "cast");
  BadCollision(core::LineOfSight{{1, 2}}, "line_of_sight.targets");
  BadCollision(core::Touch{}, "touch.others");
  BadCollision(core::Fit{}, "fit");
  BadCollision(core::Fit{Within({1}).region, "cart", {0, 0}}, "fit");
  BadCollision(core::Fit{Region{core::AnyTag{{1}}}}, "fit.shape");
  BadQuery({.collision = core::Pairs{std::vector<core::Layer>(core::kMaxLayers + 1)}},
           "pairs.layers");
}

// Either of the fields that clash may come first.
TEST_F(CollisionRefusalTest, OptionsThatACollisionDoesNotTake) {
  const auto clash = [this](core::Query query, const std::string& word) {
    EXPECT_THAT(ExpectRefused({.queries = {std::move(query)}}, "queries[0].", Where::current()),
                HasSubstr(word));
  };
  const core::Cast ray = {{0, 0}, {1, 1}};
  const core::Pairs standing = {.standing = 1};
  clash({.collision = core::LineOfSight{{1}}}, "anchor");
  clash({.collision = core::Course{{1, 0}, {1}}}, "anchor");
  clash({.collision = core::Touch{{1}}}, "anchor");
  clash({.collision = core::Cast{.to = {1, 1}, .placement = core::Placement::kTurned}}, "anchor");
  clash({.anchors = {1}, .collision = core::Pairs{}}, "anchor");
  clash({.questions = 2, .collision = core::Pairs{}}, "question");
  clash({.order = core::Order::kId, .collision = ray}, "order");
  clash({.conservative = true, .collision = ray}, "conservative");
  clash({.anchors = {1}, .include_anchor = true, .collision = ray}, "include_anchor");
  clash({.anchors = {1}, .fields = {.distances = true}, .collision = ray}, "distance");
  clash({.anchors = {1}, .max_distance = {1}, .collision = ray}, "distance");
  clash({.fields = {.contacts = true}}, "contacts");
  clash({.fields = {.contacts = true}, .collision = core::Fit{Within({1}).region}}, "contacts");
  clash({.fields = {.tags = true}, .collision = core::Pairs{}}, "fields");
  clash({.limit = 1, .collision = standing}, "limit");
  clash({.count_only = true, .collision = standing}, "count");
}

}  // namespace
}  // namespace ambit::test
