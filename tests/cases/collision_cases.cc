// The hard cases of collisions, bodies, the further shapes and rewinding.
#include <cmath>
#include <numbers>
#include <vector>

#include "tests/cases/hard_cases.h"

namespace ambit::test {
namespace {

using oracle::Cast;
using oracle::Course;
using oracle::Fit;
using oracle::Id;
using oracle::Pairs;
using oracle::Point;
using oracle::Question;
using oracle::Sphere;
using oracle::Touch;
using oracle::UpsertsOf;
using oracle::World;
using oracle::Writes;
using std::numbers::pi;
using enum oracle::Match;
using enum oracle::Placement;
using Steps = std::vector<HardCase::Step>;

const Point kQuarterTurn = {1, 0, 0, 1};
const oracle::Body kDumbbell = {{{5, 0, 0}, 1}, {{-5, 0, 0}, 1}};
const oracle::Options kContacts = {.contacts = true};

Question Ask(oracle::Collision collision, std::optional<Id> anchor = std::nullopt) {
  return {.anchor = anchor, .collision = std::move(collision)};
}

Writes WithDumbbell(const World& world) {
  Writes writes = UpsertsOf(world);
  writes.bodies["dumbbell"] = kDumbbell;
  return writes;
}

Writes At(double time, Writes writes) {
  writes.time = time;
  writes.frame = static_cast<uint64_t>(time);
  return writes;
}

Steps NearestEnemy() {
  const World world = {{1, {{1, 0, 0}, 0, 1}}, {2, {{2, 0, 0}, 0, 2}}, {3, {{0, 2, 0}, 0, 2}}};
  const oracle::Options nearest = {.order = oracle::Order::kDistance, .limit = 1};
  const auto within = [](double range) { return Question{oracle::AnyTag{2}, {}, kOrigin, range}; };
  return {{within(9), {2}, UpsertsOf(world), nearest},
          {within(2), {2}, {}, nearest},
          {within(std::nextafter(2, 0)), {}, {}, nearest}};
}

Steps PointMeetsSphere() {
  const World world = {{1, {kOrigin, 1}}, {2, {{-5, 0, 0}, 0, 0, {10, 0, 0}}}};
  return {{Ask(Pairs{.seconds = 1}), {1}, UpsertsOf(world), kContacts, {.times = {0.4}}},
          {Ask(Pairs{.seconds = 0.39}), {}},
          {Ask(Pairs{}), {}},
          {Ask(Course{{10, 0, 0}, 1}, 2),
           {1},
           {},
           kContacts,
           {.times = {0.4}, .contact_points = {-1, 0, 0}, .normals = {1, 0, 0}, .depths = {0}}},
          {Ask(Touch{1}, 2), {1}, {}, {.moment = {.ahead = 0.5}}}};
}

Steps FastSmallSphereNeverTunnels() {
  const World world = {{1, {{0, 5e-4, 0}, 1e-3}}, {2, {{-1e6, 0, 0}, 1e-6, 0, {4e6, 0, 0}}}};
  const double time = (1e6 - std::sqrt(1.001e-3 * 1.001e-3 - 5e-4 * 5e-4)) / 4e6;
  return {{Ask(Pairs{.seconds = 1}), {1}, UpsertsOf(world), {}, {.times = {time}}},
          {Ask(Cast{{-1e6, 0, 0}, {3e6, 0, 0}}, 2), {1}},
          {Ask(Cast{{-1e6, -6e-4, 0}, {3e6, -6e-4, 0}}, 2), {}}};
}

Steps PartingAndKeepingPace() {
  const World world = {{1, {kOrigin, 1, 0, {-1, 0, 0}}},
                       {2, {{1, 0, 0}, 1, 0, {1, 0, 0}}},
                       {3, {{0, 50, 0}, 1, 0, {7, 0, 0}}},
                       {4, {{3, 50, 0}, 1, 0, {7, 0, 0}}}};
  return {{Ask(Pairs{.seconds = 1e9}), {1}, UpsertsOf(world), {}, {.times = {0}, .other_ids = {2}}},
          {Ask(Course{{7, 0, 0}, 1e9}, 3), {}}};
}

Steps SameCenter() {
  const World world = {{1, {{1, 2, 3}, 2}}, {2, {{1, 2, 3}, 3}}};
  const Observed contact = {.normals = {1, 0, 0}, .depths = {5}};
  return {{Ask(Pairs{}), {1}, UpsertsOf(world), kContacts, contact},
          {Ask(Touch{1}, 2), {1}, {}, kContacts, contact},
          {Ask(Touch{2}, 2), {}}};
}

Steps Dumbbell() {
  const World world = {{1, {.position = kOrigin, .radius = 9, .body = "dumbbell"}},
                       {2, {{0, 5, 0}, 1}}};
  return {{Ask(Pairs{}), {}, WithDumbbell(world)},
          {{Sphere{kOrigin, 3}}, {}},
          {{Sphere{kOrigin, 3, kCenter}}, {1}},
          {{Sphere{{4, 0, 0}, 5, kInside}}, {}},
          {Ask(Pairs{}),
           {1},
           {.patches = {{.id = 1, .orientation = kQuarterTurn}}},
           kContacts,
           {.first_spheres = {0}, .depths = {2}}},
          {Ask(Touch{1}, 2),
           {1},
           {.patches = {{.id = 1, .orientation = Point{1, 0, 0, -1}}}},
           kContacts,
           {.second_spheres = {1}}}};
}

Steps ContactsTieBySphere() {
  Writes writes = UpsertsOf({{1, {.position = kOrigin, .body = "same"}}, {2, {{1, 0, 0}, 1}}});
  writes.bodies["same"] = oracle::Body(100, {kOrigin, 1});
  writes.bodies["same"][0].radius = 0.5;
  return {{Ask(Pairs{}), {1}, writes, kContacts, {.first_spheres = {1}}},
          {Ask(Cast{kOrigin, kOrigin, 0, "same"}, 2),
           {1},
           {},
           kContacts,
           {.first_spheres = {1}, .second_spheres = {1}}}};
}

Steps RedefiningABodyInUse() {
  const World world = {{1, {.position = kOrigin, .body = "dumbbell"}}, {2, {{0, 500, 0}, 1}}};
  const Writes longer = {.bodies = {{"dumbbell", {{{0, 499, 0}, 1}}}}};
  const Writes gone = {.patches = {{.id = 1, .body = ""}}, .remove_bodies = {"dumbbell", "other"}};
  return {{Ask(Pairs{}), {}, WithDumbbell(world)},
          {Ask(Pairs{}), {1}, longer},
          {{Sphere{{5, 0, 0}, 1}}, {}},
          {{Sphere{{5, 0, 0}, 1}}, {1}, {}, {.moment = {.version = 1}}},
          {Ask(Pairs{}), {}, gone},
          {Ask(Pairs{}), {1}, {}, {.moment = {.version = 2}}}};
}

Steps ShortCasts() {
  const World world = {{1, {kOrigin, 1}}, {2, {{5, 0, 0}, 1}}, {3, {{9, 0, 0}}}};
  return {{Ask(Cast{{1, 0, 0}, {1, 0, 0}}), {1}, UpsertsOf(world), {}, {.fractions = {0}}},
          {Ask(Cast{{2, 0, 0}, {2, 0, 0}}), {}},
          {Ask(Cast{{0.5, 0, 0}, {7.5, 0, 0}}), {1, 2}, {}, kContacts, {.fractions = {0, 0.5}}},
          {Ask(Cast{{}, {8, 0, 0}, 0, "", {}, kAnchored}, 1), {2}, {}, {}, {.fractions = {0.5}}},
          {Ask(oracle::LineOfSight{2}, 1), {}},
          {Ask(oracle::LineOfSight{1}, 3), {2}, {}, {}, {.fractions = {1.0 / 3}}}};
}

Steps MerelyTouchingFits() {
  const oracle::Region room = oracle::Box{{1, -1, -1}, {3, 1, 1}};
  return {{Ask(Fit{Sphere{{3, 4, 0}, 4}}), {}, WithDumbbell({{1, {kOrigin, 1}}})},
          {Ask(Fit{Sphere{{3, 4, 0}, 4.001}}), {1}},
          {Ask(Fit{room}), {}},
          {Ask(Fit{oracle::Capsule{{2, -1, 0}, {2, 1, 0}, 1}}), {}},
          {Ask(Fit{oracle::OrientedBox{{2, 0, 0}, {1, 1, 1}}}), {}},
          {Ask(Fit{oracle::Polygon{{1, -1, 3, -1, 3, 1, 1, 1}}}), {}},
          {Ask(Fit{{}, "dumbbell", {7, 0, 0}}), {}},
          {Ask(Fit{{}, "dumbbell", {6.999, 0, 0}}), {1}},
          {Ask(Fit{{}, "dumbbell", {0, 6, 0}, kQuarterTurn}), {1}},
          {Ask(Fit{room}), {2}, UpsertsOf({{2, {{2, 0, 0}}}, {3, {{3, 0, 0}}}})}};
}

Steps BoundariesOfShapesCount() {
  const World world = {{1, {{3, 4, 0}}}, {2, {{0, -2, 2}, 1}}};
  return {{{oracle::Cone{kOrigin, {1, 0, 0}, 1, 5}}, {1}, UpsertsOf(world)},
          {{oracle::Capsule{{0, 4, 0}, {1, 4, 0}, 2}}, {1}},
          {{oracle::OrientedBox{kOrigin, {3, 4, 1}}}, {1, 2}},
          {{oracle::Circle{{0, 0}, 5, {0, 3}, kInside}}, {1, 2}},
          {{oracle::Sector{{3, 4}, {0, 1}, 0.1, 0}}, {1}},
          {{oracle::Polygon{{3, 4, 9, 4, 9, 9}}}, {1}}};
}

// Ids 1 to 3 lie in an arm of the U, across its inner edge, and in its gap.
Steps ConcaveShapes() {
  const World world = {{1, {{1, 5, 0}, 0.9}}, {2, {{1.5, 8, 0}, 0.9}}, {3, {{5, 5, 0}, 2}}};
  const Point u = {0, 0, 10, 0, 10, 10, 8, 10, 8, 2, 2, 2, 2, 10, 0, 10};
  return {{{oracle::Polygon{u}}, {1, 2}, UpsertsOf(world)},
          {{oracle::Polygon{u, {}, kInside}}, {1}},
          {{oracle::Polygon{u, {1, 2}}}, {}},
          {{oracle::Cone{{2, 5, 0}, {-1, 0, 0}, 0.75 * pi, 20, kInside}}, {1, 2}},
          {{oracle::Cone{{5, 5, 0}, {-1, 0, 0}, pi, 20, kInside}}, {1, 2, 3}},
          {{oracle::Sector{{5, 5}, {-1, 0}, 3.1, 20, {}, kInside}}, {1, 2}}};
}

// With y up, a quarter turn about y takes x to -z.
Steps HeadingWhereYIsUp() {
  const World world = {{1, {.position = {10, 0, 10}, .orientation = {1, 0, 1, 0}}},
                       {2, {{10, 3, 5}}},
                       {3, {{15, 0, 10}}},
                       {4, {{10, 0, 15}}}};
  const auto ahead = [](Point height, oracle::Placement placement) {
    return Question{oracle::Sector{{}, {1, 0}, 0.5, 6, std::move(height), kTouches, placement}, 1};
  };
  return {{ahead({}, kTurned), {2}, UpsertsOf(world)},
          {ahead({-1, 1}, kTurned), {}},
          {ahead({}, kAnchored), {3}}};
}

// Whichever way its models face, rolling an anchor turns nothing on the ground.
Steps RollWhereYIsUp() {
  const double c = std::cos(50 * pi / 180);
  const double s = std::sin(50 * pi / 180);
  const World world = {{1, {.position = kOrigin, .orientation = {c, 0, 0, s}}},
                       {2, {.position = kOrigin, .orientation = {c, s, 0, 0}}},
                       {3, {{0, 0, 5}}},
                       {4, {{0, 0, -5}}},
                       {5, {{5, 0, 0}}},
                       {6, {{-5, 0, 0}}}};
  const auto toward = [](Point direction, Id anchor) {
    return Question{oracle::Sector{{}, std::move(direction), 0.1, 6, {}, kTouches, kTurned} &&
                        !oracle::Ids{{1, 2}},
                    anchor};
  };
  return {{toward({0, 1}, 1), {3}, UpsertsOf(world)}, {toward({1, 0}, 2), {5}}};
}

Steps RoundedBounds() {
  constexpr double kFloatPi = std::numbers::pi_v<float>;
  return {{{oracle::Cone{kOrigin, {1, 0, 0}, kFloatPi, 6, kInside}},
           {1},
           UpsertsOf({{1, {{-3, 0, 0}, 1}}})},
          {{oracle::Sector{{0, 0}, {1, 0}, kFloatPi, 6, {}, kInside}}, {1}}};
}

Steps ArmTurnsBetweenTicks() {
  const auto at = [](double degrees) {
    return Point{std::cos(degrees * pi / 360), 0, 0, std::sin(degrees * pi / 360)};
  };
  Writes first = UpsertsOf(
      {{1, {.position = kOrigin, .body = "arm"}}, {2, {.position = kOrigin, .body = "arm"}}});
  first.bodies["arm"] = {{{2, 0, 0}, 0.1}};
  // 390 degrees is the same turn as 30, with the opposite quaternion.
  const Writes second = {
      .patches = {{.id = 1, .orientation = at(390)}, {.id = 2, .orientation = at(30)}},
      .moves = {{2, kOrigin}},
      .teleports = {2}};
  const auto shot = [](double degrees) {
    return Ask(
        Cast{kOrigin, {9 * std::cos(degrees * pi / 180), 9 * std::sin(degrees * pi / 180), 0}});
  };
  const oracle::Options half_way = {.orientations = true, .moment = {.time = 15}};
  return {{shot(15), {}, At(10, first)},
          {shot(15), {1}, At(20, second), half_way},
          {shot(0), {2}, {}, half_way}};
}

Steps CourseLeavesAContact() {
  const World world = {{1, {kOrigin, 1}},
                       {2, {{2, 0, 0}, 1}},
                       {3, {{0, 50, 0}, 1}},
                       {4, {{1, 50, 0}, 1}},
                       {5, {.position = {0, 90, 0}, .body = "dumbbell"}},
                       {6, {{3, 90, 0}, 1}}};
  return {{Ask(Course{{-1, 0, 0}, 1}, 1), {}, WithDumbbell(world)},
          {Ask(Course{{1, 0, 0}, 1}, 1), {2}, {}, {}, {.times = {0}}},
          {Ask(Course{{1e-7, 1, 0}, 1}, 1), {}},
          {Ask(Course{{-1, 0, 0}, 1}, 3), {}},
          {Ask(Course{{1, 1, 0}, 1}, 3), {4}, {}, {}, {.times = {0}}},
          // One end leaves it, and the other end then meets it.
          {Ask(Course{{1, 0, 0}, 9}, 5), {6}, {}, {}, {.times = {6}}}};
}

Steps FailedLineIsBlocked() {
  const World world = {{1, {kOrigin}}, {2, {{5, 0, 0}, 1}}, {3, {{9, 0, 0}}}};
  const oracle::Options columns = {.positions = true, .orientations = true, .bodies = true};
  return {{Ask(oracle::LineOfSight{3}, 1), {2}, UpsertsOf(world)},
          {Ask(oracle::LineOfSight{3}, 1), {UINT64_MAX}, {.removes = {3}}, columns},
          {Ask(oracle::LineOfSight{1}, 3), {UINT64_MAX}, {}, kContacts},
          {Ask(Fit{Sphere{{}, 1, kTouches, kAnchored}}, 3), {UINT64_MAX}, {}, columns}};
}

Steps AnchorSeesItsPhase() {
  const auto in = [](double x, uint32_t phase, uint64_t group = 0) {
    return oracle::Entity{.position = {x, 0, 0}, .radius = 0.1, .group = group, .phase = phase};
  };
  const World world = {
      {9, in(0, 1, 7)}, {1, in(3, 1)}, {2, in(1, 2)}, {3, in(4, 0)}, {4, in(2, 2, 7)}};
  const oracle::Region near = Sphere{{}, 10, kTouches, kAnchored};
  const oracle::Region stealth = oracle::AnyTag{4};
  const oracle::Options nearest = {.order = oracle::Order::kDistance, .limit = 1};
  const auto shot = [](oracle::Region where) {
    return Question{.region = std::move(where), .anchor = 9, .collision = Cast{kOrigin, {9, 0, 0}}};
  };
  return {{{near, 9}, {1, 3}, UpsertsOf(world)},
          {{{}, 9}, {1}, {}, nearest},
          {{oracle::AnyPhase{}, 9}, {2}, {}, nearest},
          {{near && oracle::Phase{2}, 9}, {2, 3, 4}},
          {{near && !oracle::Phase{5, true}, 9}, {1, 3}},
          {{oracle::Group{}, 9}, {4}},
          {{near && oracle::Group{}, 9}, {}},
          {{near || oracle::Ids{{2}}, 9}, {1, 2, 3}},
          {{(near || oracle::Group{}) && !stealth, 9}, {1, 3, 4}},
          {{near && (!stealth || oracle::Group{}), 9}, {1, 3}},
          {{!(!near && !oracle::Group{}), 9}, {1, 3, 4}},
          {shot(oracle::Ids{{1, 2}}), {1}},
          {shot(oracle::AnyPhase{}), {2, 4, 1, 3}}};
}

Steps Teleport() {
  const World world = {{1, {kOrigin}}, {2, {kOrigin}}, {3, {kOrigin}}, {4, {kOrigin}}};
  const Point far = {100, 0, 0};
  const Writes leave = {
      .removes = {3, 4}, .upserts = {{3, {far}}}, .moves = {{1, far}, {2, far}}, .teleports = {1}};
  const auto near = [](double x) { return Question{Sphere{{x, 0, 0}, 1}}; };
  return {{near(0), {1, 2, 3, 4}, At(10, UpsertsOf(world))},
          {near(50), {2}, At(20, leave), {.moment = {.time = 15}}},
          {near(0), {1, 3, 4}, {}, {.moment = {.time = 15}}},
          {near(100), {1, 2, 3}, {}, {.moment = {.time = 20}}},
          {near(0), {1, 2, 3, 4}, At(30, {}), {.moment = {.frame = 10}}},
          {near(0), {}, At(40, {}), {.moment = {.time = 15}}, {.out_of_range = true}}};
}

Steps StandingPairs() {
  const World world = {{1, {kOrigin, 1}}, {2, {{2, 0, 0}, 1}}, {3, {{9, 0, 0}, 1}}};
  const Question standing = Ask(Pairs{.standing = 7});
  return {{standing, {1}, UpsertsOf(world), kContacts},
          {standing, {}, {}, kContacts},
          {standing, {1, 2}, {.moves = {{2, {8, 0, 0}}}}, kContacts},
          {Ask(Pairs{.standing = 7, .restart = true}), {2}, {}, kContacts},
          {standing, {2}, {.removes = {1, 2, 3}}, kContacts}};
}

}  // namespace

std::vector<HardCase> CollisionCases() {
  return {
      {"NearestEnemy", NearestEnemy},
      {"PointMeetsSphere", PointMeetsSphere},
      {"FastSmallSphereNeverTunnels", FastSmallSphereNeverTunnels},
      {"PartingAndKeepingPace", PartingAndKeepingPace},
      {"SameCenter", SameCenter},
      {"Dumbbell", Dumbbell},
      {"ContactsTieBySphere", ContactsTieBySphere},
      {"RedefiningABodyInUse", RedefiningABodyInUse, {.history = 2}},
      {"ShortCasts", ShortCasts},
      {"MerelyTouchingFits", MerelyTouchingFits},
      {"BoundariesOfShapesCount", BoundariesOfShapesCount},
      {"ConcaveShapes", ConcaveShapes},
      {"HeadingWhereYIsUp", HeadingWhereYIsUp, {.ground = {0, 2}}},
      {"RollWhereYIsUp", RollWhereYIsUp, {.ground = {0, 2}}},
      {"RoundedBounds", RoundedBounds},
      {"ArmTurnsBetweenTicks", ArmTurnsBetweenTicks, {.history = 2}},
      {"CourseLeavesAContact", CourseLeavesAContact},
      {"FailedLineIsBlocked", FailedLineIsBlocked},
      {"AnchorSeesItsPhase", AnchorSeesItsPhase},
      {"Teleport", Teleport, {.history = 2}},
      {"StandingPairs", StandingPairs},
  };
}

}  // namespace ambit::test
