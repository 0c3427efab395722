// The hard cases of regions, orders and writes.
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tests/cases/hard_cases.h"
#include "tests/generators/random.h"
#include "tests/harness/effort.h"

namespace ambit::test {
namespace {

using oracle::AllTags;
using oracle::AnyTag;
using oracle::Box;
using oracle::Compound;
using oracle::Id;
using oracle::Operator;
using oracle::Order;
using oracle::Point;
using oracle::Sphere;
using oracle::UpsertsOf;
using oracle::World;
using enum oracle::Match;
using Steps = std::vector<HardCase::Step>;

double Below(double value) { return std::nextafter(value, -INFINITY); }

Steps ManyOnOnePoint() {
  World world;
  for (Id id = 0; id < 10'000; ++id) world[id] = {{1, 1, 1}};
  const Sphere there{{1, 1, 1}, 0};
  const std::vector<Id> all = IdsOf(world);
  Steps steps = {{{there}, all, UpsertsOf(world)}, {{!there}, {}}};
  for (auto gone = all.begin(); gone != all.end(); gone += 400) {
    steps.push_back({{there}, {gone + 400, all.end()}, {.removes = {gone, gone + 400}}});
  }
  return steps;
}

Steps Tangent() {
  return {{{Sphere{kOrigin, 5}}, {1}, UpsertsOf({{1, {{3, 4, 0}}}})},
          {{!Sphere{kOrigin, 5}}, {}},
          {{Sphere{kOrigin, 5, kInside}}, {1}},
          {{Sphere{kOrigin, Below(5)}}, {}},
          {{!Sphere{kOrigin, Below(5)}}, {1}}};
}

Steps TangentInACrowd() {
  Random random(1);
  World world;
  while (world.size() < Repeats(100'000)) {
    const Point point = {random.Real(-30, 30), random.Real(-30, 30), random.Real(-30, 30)};
    if (oracle::SquaredDistance(point, kOrigin) > 25.01) world.insert({world.size() + 2, {point}});
  }
  const std::vector<Id> others = IdsOf(world);
  world[1] = {{3, 4, 0}};
  return {{{Sphere{kOrigin, 5}}, {1}, UpsertsOf(world)}, {{!Sphere{kOrigin, 5}}, others}};
}

Steps LargeEntityWithAFarCenter() {
  return {{{Sphere{kOrigin, 10}}, {1}, UpsertsOf({{1, {{100, 0, 0}, 95}}})},
          {{Sphere{kOrigin, 10, kCenter}}, {}},
          {{Sphere{kOrigin, 10, kInside}}, {}},
          // (R - r) squared is large enough, but the entity holds the shape and not the reverse.
          {{Sphere{{100, 0, 0}, 10, kInside}}, {}},
          {{Sphere{{100, 0, 0}, 95, kInside}}, {1}},
          {{Sphere{kOrigin, 10}}, {}, {.patches = {{.id = 1, .radius = 89}}}},
          {{Sphere{kOrigin, 10}}, {1}, {.patches = {{.id = 1, .radius = 90}}}}};
}

Steps CornerOfABox() {
  return {{{Box{kOrigin, {1, 1, 1}}}, {}, UpsertsOf({{1, {{2, 2, 0}, 1.2}}})},
          {{Box{kOrigin, {1, 1, 1}}}, {2}, UpsertsOf({{2, {{4, 5, 0}, 5}}})},
          {{Box{{2, 2, 0}, {2, 2, 0}, kCenter}}, {1}},
          {{Box{{-1, 0, -5}, {9, 10, 5}, kInside}}, {1, 2}},
          {{Box{{-1, 0, -5}, {9, 10, Below(5)}, kInside}}, {1}}};
}

Steps Ground() {
  const oracle::Entity ground = {{0, 0, -1e6}, 1e6};
  return {{{Sphere{{0, 0, 0.0005}, 0.001}}, {1}, UpsertsOf({{1, ground}})},
          {{Sphere{{0, 0, 0.002}, 0.001}}, {}},
          {{Sphere{ground.position, ground.radius}},
           {1, 2},
           UpsertsOf({{2, {{0, 0, 0.0005}, 0.001}}, {3, {{0, 0, 0.002}, 0.001}}})}};
}

Steps FarFromTheOrigin() {
  const World world = {{1, {{1e9, 0, 0}}},
                       {2, {{1e9 + 0.25, 0, 0}}},
                       {3, {{0, -1e15, 0}}},
                       {4, {{0, -1e15 + 0.125, 0}}}};
  return {{{Sphere{{1e9, 0, 0}, 0.1}}, {1}, UpsertsOf(world)},
          {{Sphere{{1e9, 0, 0}, 0.25}}, {1, 2}},
          {{Sphere{{0, -1e15, 0}, 0.1}}, {3}},
          {{Sphere{kOrigin, 1e15}}, {1, 2, 3, 4}}};
}

Steps ExtremeIds() {
  constexpr Id kOdd = (Id{1} << 53) + 1;
  const Sphere around{.radius = 1, .placement = oracle::Placement::kAnchored};
  return {{{},
           {0, kOdd, UINT64_MAX},
           UpsertsOf({{0, {kOrigin}}, {kOdd, {kOrigin}}, {UINT64_MAX, {kOrigin}}})},
          {{around, 0}, {kOdd, UINT64_MAX}},
          {{around, UINT64_MAX}, {0, kOdd}},
          {{}, {kOdd}, {.removes = {0, kOdd - 1, UINT64_MAX}}}};
}

Steps MoveAndAskInOneTick() {
  const Point away = {100, 0, 0};
  return {{{Sphere{kOrigin, 1}}, {1}, UpsertsOf({{1, {kOrigin}}})},
          {{Sphere{kOrigin, 1}}, {}, {.moves = {{1, away}}}},
          {{Sphere{kOrigin, 1}}, {1}, {.moves = {{1, kOrigin}}}},
          {{Sphere{away, 1}}, {1}, {.moves = {{1, {50, 0, 0}}, {1, away}}}}};
}

Steps WritesApplyInOrder() {
  const oracle::Writes writes = {
      .removes = {1},
      .upserts = {{1, {{9, 9, 9}, 0, 8}}, {1, {kOrigin, 0, 3}}},
      .patches = {{.id = 1, .clear_tags = 5, .set_tags = 4}},
      .moves = {{1, {7, 0, 0}}},
  };
  const oracle::Region result = Sphere{{7, 0, 0}, 0} && AllTags{6} && !AnyTag{9};
  return {{{result}, {}, UpsertsOf({{1, {kOrigin, 50, 1}}})},
          {{result}, {1}, writes},
          {{Sphere{kOrigin, 1}}, {}},
          {{AnyTag{UINT64_MAX}}, {}, UpsertsOf({{1, {kOrigin}}})}};
}

Steps NegationAndEmptiness() {
  const oracle::Region outside = !Sphere{kOrigin, 5};
  return {{{outside}, {}},
          {{}, {}},
          {{outside}, {2, 3}, UpsertsOf({{1, {kOrigin}}, {2, {{6, 0, 0}}}, {3, {{0, 1e15, 0}}}})},
          {{!outside}, {1}},
          {{Compound{Operator::kOr}}, {}},
          {{AnyTag{0}}, {}},
          {{AllTags{0}}, {1, 2, 3}},
          {{outside}, {}, {.removes = {1, 2, 3}}}};
}

Steps Smoke() {
  const World world = {{1, {{10, 0, 0}, 1}}, {2, {{14, 0, 0}, 1}}, {3, {{20, 0, 0}, 1}}};
  const Sphere sight{kOrigin, 30};
  return {{{sight && !Sphere{{10, 0, 0}, 4}}, {3}, UpsertsOf(world)},
          {{sight && !Sphere{{10, 0, 0}, 4, kInside}}, {2, 3}}};
}

Steps TiesGoById() {
  const oracle::Question all = {.distance_from = kOrigin};
  const oracle::Options nearest = {.order = Order::kDistance, .limit = 1};
  const std::pair<Id, oracle::Entity> one = {1, {{1, 0, 0}}};
  const std::pair<Id, oracle::Entity> two = {2, {{-1, 0, 0}}};
  return {{all, {1}, {.upserts = {one, two}}, nearest},
          {all, {1}, {.removes = {1, 2}, .upserts = {two, one}}, nearest},
          // Distance is to the surface, and 0 anywhere inside.
          {all,
           {3, 4, 1, 2},
           UpsertsOf({{3, {{9, 0, 0}, 9}}, {4, {{0, 2, 0}, 50}}}),
           {.order = Order::kDistance}},
          {all, {1, 2}, {}, {.limit = 2}}};
}

Steps FilterThenCut() {
  const World world = {{1, {kOrigin, 0, 2}}, {2, {{1, 0, 0}, 0, 1}}, {3, {{2, 0, 0}, 0, 2}}};
  oracle::Options nearest = {.order = Order::kDistance, .limit = 1};
  Steps steps = {{{AnyTag{2}, 1}, {3}, UpsertsOf(world), nearest}};
  nearest.include_anchor = true;
  steps.push_back({{AnyTag{2}, 1}, {1}, {}, nearest});
  return steps;
}

}  // namespace

std::vector<HardCase> QueryCases() {
  return {
      {"ManyOnOnePoint", ManyOnOnePoint},
      {"Tangent", Tangent},
      {"TangentInACrowd", TangentInACrowd},
      {"LargeEntityWithAFarCenter", LargeEntityWithAFarCenter},
      {"CornerOfABox", CornerOfABox},
      {"Ground", Ground},
      {"FarFromTheOrigin", FarFromTheOrigin},
      {"ExtremeIds", ExtremeIds},
      {"MoveAndAskInOneTick", MoveAndAskInOneTick},
      {"WritesApplyInOrder", WritesApplyInOrder},
      {"NegationAndEmptiness", NegationAndEmptiness},
      {"Smoke", Smoke},
      {"TiesGoById", TiesGoById},
      {"FilterThenCut", FilterThenCut},
  };
}

}  // namespace ambit::test
