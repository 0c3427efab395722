// The hard cases of watches.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

#include "tests/cases/watch_properties.h"
#include "tests/harness/watch_trial.h"

namespace ambit::test {
namespace {

using oracle::Entity;
using oracle::Id;
using oracle::Sphere;
using oracle::UpsertsOf;
using oracle::Watch;
using oracle::Writes;
using enum Change;

// A tick on a 3D world that has at most one watch.
struct WatchStep {
  struct Row {
    Id id;
    Change change;
    uint32_t band = 0;
  };

  Writes writes;
  std::vector<Row> rows;
  std::optional<Watch> set;
  bool ends = false;
  std::vector<Id> due;
};

using WatchSteps = std::vector<WatchStep>;

constexpr Id kAnchor = 100;
constexpr uint64_t kStealth = 4;

Entity At(double x, uint64_t tags = 0) { return {{x, 0, 0}, 0, tags}; }
Writes Move(Id id, double x) { return {.moves = {{id, {x, 0, 0}}}}; }
Writes Replace(Id id, double x) { return {.removes = {id}, .upserts = {{id, At(x)}}}; }
Sphere Around(double radius) {
  return {.radius = radius, .placement = oracle::Placement::kAnchored};
}

// Adds the anchor, at the origin, too.
Writes Add(oracle::World world) {
  world.try_emplace(kAnchor, At(0));
  return UpsertsOf(world);
}

Watch Following(oracle::Region region, double margin = 0) {
  return {.region = std::move(region), .anchor = kAnchor, .leave_margin = margin};
}

WatchSteps RemovedAndRetagged() {
  return {{Add({{1, At(1, 1)}, {2, At(2, 1)}}),
           {{1, kEntered}, {2, kEntered}},
           Following(Around(10) && oracle::AnyTag{1})},
          {{.removes = {1}, .patches = {{.id = 2, .tags = 2}}}, {{1, kRemoved}, {2, kUnmatched}}},
          {Move(2, 3), {}}};
}

WatchSteps OutsiderComesAndGoes() {
  return {{Add({}), {}, Following(Around(10))},
          {UpsertsOf({{1, At(11)}}), {}},
          {Replace(1, 12), {}},
          {{.removes = {1}}, {}}};
}

WatchSteps Flicker(const Watch& watch) {
  WatchSteps steps = {{Add({{1, At(80.1)}}), {}, watch}, {Move(1, 79.9), {{1, kEntered}}}};
  for (int tick = 1; tick < 20; ++tick) steps.push_back({Move(1, tick % 2 == 0 ? 79.9 : 80.1)});
  steps.insert(steps.end(), {{Move(1, 96)}, {Move(1, 97), {{1, kUnmatched}}}, {Move(1, 81)}});
  return steps;
}

WatchSteps FlickerWithinMargin() { return Flicker(Following(Around(80), 16)); }
WatchSteps FlickerWithinStay() {
  return Flicker({.region = Around(80), .anchor = kAnchor, .stay = Around(96)});
}

WatchSteps OnlyTheAnchorMoves() {
  return {{Add({{1, At(5)}, {2, At(10'005)}}), {{1, kEntered}}, Following(Around(10), 2)},
          {Move(kAnchor, 10'000), {{1, kUnmatched}, {2, kEntered}}}};
}

WatchSteps RadiusShrinks() {
  Writes teleport = Move(kAnchor, 0);
  teleport.teleports = {kAnchor};
  return {{Add({{1, At(8)}, {2, At(5)}}), {{1, kEntered}, {2, kEntered}}, Following(Around(10))},
          {teleport, {{1, kUnmatched}}, Following(Around(5))},
          {teleport, {}}};
}

WatchSteps StealthWithinMargin() {
  return {
      {Add({{1, At(9)}}), {{1, kEntered}}, Following(Around(10) && !oracle::AnyTag{kStealth}, 5)},
      {Move(1, 12), {}},
      {{.patches = {{.id = 1, .set_tags = kStealth}}}, {{1, kUnmatched}}},
      {{.patches = {{.id = 1, .clear_tags = kStealth}}}, {}}};
}

Writes Retag(Id id, uint64_t tags) { return {.patches = {{.id = id, .tags = tags}}}; }
Writes Rephase(Id id, uint32_t phase) { return {.patches = {{.id = id, .phase = phase}}}; }

WatchSteps StayReplacesOnlyShapes() {
  Watch watch = Following(Around(80) && oracle::Phase{} && !oracle::AnyTag{kStealth});
  watch.stay = Around(96);
  return {{Add({{1, At(20)}, {2, At(20)}, {3, At(20)}}),
           {{1, kEntered}, {2, kEntered}, {3, kEntered}},
           watch},
          {Rephase(kAnchor, 1), {}},
          {Move(3, 90), {}},
          {Retag(1, kStealth), {{1, kUnmatched}}},
          {Rephase(2, 2), {{2, kUnmatched}}},
          {Rephase(3, 1), {}},
          {Rephase(kAnchor, 2), {{2, kEntered}, {3, kUnmatched}}}};
}

Watch StayingTo96(const oracle::Region& region) {
  Watch watch = Following(region);
  watch.stay = Around(96);
  return watch;
}

WatchSteps StayLeavesTheShapeThatShowsTheHidden() {
  const oracle::Region plain = !oracle::AnyTag{kStealth};
  const Writes near = {.moves = {{1, {3, 0, 0}}, {2, {3, 0, 0}}}};
  const Writes far = {.moves = {{1, {90, 0, 0}}, {2, {90, 0, 0}}}};
  return {{Add({{1, At(3, kStealth)}, {2, At(3)}}),
           {{1, kEntered}, {2, kEntered}},
           StayingTo96(Around(80) && (plain || Around(5)))},
          {far, {{1, kUnmatched}}},
          {near, {{1, kEntered}}, StayingTo96((Around(80) && plain) || Around(5))},
          {far, {{1, kUnmatched}}},
          {near, {{1, kEntered}}, StayingTo96(Around(80) || oracle::Group{})},
          {far, {}},
          {near, {}, StayingTo96(Around(80) || (Around(5) && oracle::AnyPhase{}))},
          {{.patches = {{.id = kAnchor, .phase = 1}, {.id = 1, .phase = 2}}}, {}},
          {far, {{1, kUnmatched}}}};
}

WatchSteps StayDoesNotLiftTheFog() {
  const Entity scout = {.position = {200, 0, 0}, .group = 7, .sight = 150};
  return {{Add({{kAnchor, {.position = {0, 0, 0}, .group = 7}}, {1, At(60)}, {2, scout}}),
           {{1, kEntered}},
           StayingTo96(Around(80) && oracle::SeenBy{{oracle::Group{}}})},
          {Move(1, 90), {}},
          {{.patches = {{.id = 2, .group = 8}}}, {{1, kUnmatched}}}};
}

Watch SeesStealthWithin5() {
  return Following(Around(80) && (!oracle::AnyTag{kStealth} || Around(5)), 16);
}

WatchSteps MarginForgivesOnlyMovement() {
  const oracle::World world = {{1, At(20)}, {2, At(4, kStealth)}, {3, At(70)}, {4, At(20)}};
  const Writes twice = {.patches = {{.id = 3, .tags = kStealth}, {.id = 3, .tags = 1}}};
  return {{Add(world),
           {{1, kEntered}, {2, kEntered}, {3, kEntered}, {4, kEntered}},
           SeesStealthWithin5()},
          {Retag(1, kStealth), {{1, kUnmatched}}},
          {{.moves = {{2, {20, 0, 0}}, {3, {90, 0, 0}}}}, {}},
          {Retag(2, kStealth | 1), {}},
          {twice, {}},
          {{.removes = {4}, .upserts = {{4, At(20, kStealth)}}}, {{4, kUnmatched}}},
          {UpsertsOf({{2, At(20, kStealth)}}), {}, SeesStealthWithin5()}};
}

WatchSteps HiddenByAChangedList() {
  const auto hiding = [](Id id) {
    return Following(Around(80) && (!oracle::Ids{{id}} || Around(5)), 16);
  };
  return {{Add({{1, At(20)}, {2, At(70)}}), {{1, kEntered}, {2, kEntered}}, hiding(9)},
          {Move(2, 90), {}},
          {{}, {{1, kUnmatched}}, hiding(1)}};
}

WatchSteps AnchorLeavesItsGroup() {
  const Entity friendly = {.position = {20, 0, 0}, .tags = kStealth, .group = 7};
  return {
      {Add({{1, friendly}, {kAnchor, {.position = {0, 0, 0}, .group = 7}}}),
       {{1, kEntered}},
       Following(Around(80) && (!oracle::AnyTag{kStealth} || oracle::Group{} || Around(5)), 16)},
      {{.patches = {{.id = kAnchor, .group = 0}}}, {{1, kUnmatched}}}};
}

WatchSteps PrivatePhases() {
  const auto in = [](uint32_t phase, uint64_t group = 0) {
    return Entity{.position = {1, 0, 0}, .group = group, .phase = phase};
  };
  Watch with_party = Following(Around(10));
  with_party.always = {4};
  return {
      {Add({{kAnchor, in(1, 7)}, {1, in(1)}, {2, in(2)}, {3, in(0)}, {4, in(2, 7)}}),
       {{1, kEntered}, {3, kEntered}},
       Following(Around(10))},
      {{}, {{4, kEntered}}, Following(Around(10) || oracle::Group{})},
      {{}, {}, with_party},
      {{}, {{2, kEntered}}, Following(Around(10) && oracle::AnyPhase{})},
      {{}, {{2, kUnmatched}, {4, kUnmatched}}, Following(Around(10) && !oracle::Phase{3, true})},
      {Rephase(kAnchor, 2), {{1, kUnmatched}, {2, kEntered}, {4, kEntered}}}};
}

WatchSteps AnchorReturns() {
  WatchSteps steps = {
      {Add({{1, At(1)}, {2, At(2)}}), {{1, kEntered}, {2, kEntered}}, Following(Around(10))},
      {{.removes = {2, kAnchor}}, {{1, kEnded}, {2, kEnded}}, {}, true}};
  for (int tick = 1; tick < 10; ++tick) steps.push_back({Move(1, tick)});
  steps.insert(steps.end(),
               {{Add({})}, {Move(1, 1)}, {{}, {{1, kEntered}}, Following(Around(10))}});
  return steps;
}

WatchSteps ReplacedInOneTick() {
  return {{Add({{1, At(1)}}), {{1, kEntered}}, Following(Around(10))},
          {Replace(kAnchor, 1), {}},
          {Replace(1, 2), {{1, kReplaced}}},
          {UpsertsOf({{1, At(3)}}), {}},
          {Replace(1, 20), {{1, kUnmatched}}}};
}

WatchSteps MarginShrinksSmoke() {
  const Sphere smoke = {{20, 0, 0}, 5};
  return {{Add({{1, At(14)}, {2, At(16)}}), {{1, kEntered}}, Following(Around(30) && !smoke, 2)},
          {Move(1, 16.5), {}},
          {Move(1, 17), {{1, kUnmatched}}},
          {Move(1, 15), {}},
          {Move(1, 14.5), {{1, kEntered}}}};
}

WatchSteps CapFavoursMembers() {
  Watch watch = Following(Around(50), 2);
  watch.cap = 1;
  watch.always = {3};
  return {{Add({{1, At(11)}, {2, At(10)}, {3, At(1000)}}), {{2, kEntered}, {3, kEntered}}, watch},
          {Move(1, 8.5), {}},
          {Move(1, 8), {{1, kEntered}, {2, kCapped}}},
          {{.removes = {1, 3}}, {{1, kRemoved}, {2, kEntered}, {3, kRemoved}}},
          {UpsertsOf({{3, At(-1000)}}), {{3, kEntered}}}};
}

WatchSteps BandEdges() {
  Watch watch = Following(Around(50));
  watch.bands = {10, 20};
  return {{Add({{1, At(10)}, {2, At(30)}}), {{1, kEntered, 0}, {2, kEntered, 2}}, watch},
          {Move(1, std::nextafter(10, 11)), {{1, kBand, 1}}},
          {Move(1, 20), {}},
          {{.patches = {{.id = 2, .radius = 10}}}, {{2, kBand, 1}}},
          {Replace(1, 5), {{1, kReplaced, 0}}}};
}

WatchSteps BossSeenFromAfar() {
  const Entity player = {.position = {0, 0, 0}, .phase = 1, .sight = 10};
  const Entity boss = {.position = {100, 0, 0}, .visible_range = 100};
  return {{Add({{kAnchor, player}, {1, boss}, {2, At(11)}}),
           {{1, kEntered}},
           Following(oracle::Visible{}, 5)},
          {Move(1, 105), {}},
          {{.patches = {{.id = kAnchor, .sight = 11}}}, {{2, kEntered}}},
          {{.patches = {{.id = 1, .phase = 2}}}, {{1, kUnmatched}}}};
}

WatchSteps JitterKeepsItsBand() {
  Watch watch = Following(Around(50), 1);
  watch.bands = {10};
  WatchSteps steps = {
      {Add({{1, At(9.995)}, {2, At(10.005)}}), {{1, kEntered, 0}, {2, kEntered, 1}}, watch}};
  for (int tick = 1; tick < 10; ++tick) steps.push_back({Move(1, tick % 2 == 0 ? 9.995 : 10.005)});
  steps.insert(steps.end(), {{Move(1, 11)},
                             {Move(1, 11.01), {{1, kBand, 1}}},
                             {Move(1, 10.005)},
                             {Move(1, 10), {{1, kBand, 0}}}});
  return steps;
}

WatchSteps BossInACrowd() {
  Watch watch = Following(Around(80), 16);
  watch.cap = 2;
  return {
      {Add({{1, At(1)}, {2, At(2)}, {3, At(3)}}), {{1, kEntered}, {2, kEntered}}, watch},
      {UpsertsOf({{9, {.position = {40, 0, 0}, .priority = 100}}}), {{2, kCapped}, {9, kEntered}}},
      {Move(9, 90)},
      {Move(3, 0)},
      {{.patches = {{.id = 9, .priority = 1}}}, {{3, kEntered}, {9, kCapped}}}};
}

// In double, 2 / 3 - (1 - 1 / 3) is just below 0, which is the key of those at the anchor.
WatchSteps UnboundedCapRoundsAsStated() {
  Watch watch = Following({}, 1);
  watch.cap = 2;
  const Entity boss = {.position = {2, 0, 0}, .priority = 3};
  return {{Add({{1, At(0)}, {2, At(0)}}), {{1, kEntered}, {2, kEntered}}, watch},
          {Add({{2, At(50)}, {3, At(0)}, {4, At(0)}, {5, At(0)}, {6, At(0)}, {9, boss}}),
           {{2, kCapped}, {9, kEntered}}}};
}

Watch SendingOne() { return {.region = Around(50), .anchor = kAnchor, .budget = 1}; }
WatchStep Idle(Id due) { return {.due = {due}}; }

// The scores grow by 1 and by a quarter.
WatchSteps TicksWithoutWritesCount() {
  return {{Add({{1, At(0)}, {2, At(3)}}), {{1, kEntered}, {2, kEntered}}, SendingOne(), false, {1}},
          Idle(2),
          Idle(1),
          Idle(1),
          Idle(1),
          Idle(1),
          Idle(2),
          Idle(1),
          {.writes = {.patches = {{.id = 2, .priority = 8}}}, .due = {2}},
          Idle(1),
          Idle(2)};
}

WatchSteps NewMembersComeFirst() {
  return {{Add({{1, At(0)}}), {{1, kEntered}}, SendingOne(), false, {1}},
          {UpsertsOf({{2, At(49)}, {3, At(48)}}), {{2, kEntered}, {3, kEntered}}, {}, false, {3}},
          Idle(2),
          Idle(1),
          {.writes = UpsertsOf({{2, At(49)}}), .due = {1}},
          {Replace(2, 49), {{2, kReplaced}}, {}, false, {2}},
          {{}, {}, Following(Around(50))}};
}

WatchSteps NewcomersStarveNobody() {
  WatchSteps steps = {{Add({{1, At(40)}}), {{1, kEntered}}, SendingOne(), false, {1}},
                      {UpsertsOf({{2, At(9)}}), {{2, kEntered}}, {}, false, {2}}};
  for (Id tick = 3; tick <= 33; ++tick) {
    steps.push_back({Replace(2, 9), {{2, kReplaced}}, {}, false, {tick % 16 == 0 ? 1U : 2U}});
  }
  return steps;
}

Writes Conceal(Id id, double by) { return {.patches = {{.id = id, .concealment = by}}}; }
Writes Detect(double by) { return {.patches = {{.id = kAnchor, .detection = by}}}; }

WatchSteps GradedStealth() {
  const Entity rogue = {.position = {13, 0, 0}, .concealment = 8};
  const Entity overhead = {.position = {0, 0, 90}, .radius = 5};
  return {{Add({{kAnchor, {.position = {0, 0, 0}, .sight = 20}}, {1, rogue}, {2, overhead}}),
           {},
           Following(oracle::Visible{}, 2)},
          {Detect(1), {{1, kEntered}}},
          {Move(1, 15)},
          {Move(1, 15.5), {{1, kUnmatched}}},
          {Move(1, 20.5)},
          {Detect(50)},
          {Detect(0), {{2, kEntered}}, Following(oracle::Visible{.on_ground = true})},
          {Conceal(2, 20)},
          {Conceal(2, 20.5), {{2, kUnmatched}}}};
}

WatchSteps AMarginDoesNotForgiveConcealment() {
  return {{Add({{kAnchor, {.position = {0, 0, 0}, .sight = 60}}, {1, At(20)}, {2, At(20)}}),
           {{1, kEntered}, {2, kEntered}},
           Following(oracle::Visible{}, 16)},
          {Conceal(1, 55), {{1, kUnmatched}}},
          {Conceal(2, 40)},
          {Move(2, 36)},
          {Conceal(2, 39)},
          {Conceal(2, 39.5), {{2, kUnmatched}}}};
}

WatchSteps StayDoesNotRevealTheConcealed() {
  return {{Add({{kAnchor, {.position = {0, 0, 0}, .sight = 20}}, {1, At(10)}, {2, At(10)}}),
           {{1, kEntered}, {2, kEntered}},
           StayingTo96(oracle::Visible{})},
          {Move(2, 90)},
          {Conceal(1, 10)},
          {Conceal(1, 11), {{1, kUnmatched}}}};
}

WatchSteps AnchorChangesItsSharedTags() {
  return {{Add({{kAnchor, At(0, 1 | 8)}, {1, At(20, 1)}, {2, At(20, 2 | 8)}, {3, At(70, 3)}}),
           {{1, kEntered}, {3, kEntered}},
           Following(Around(80) && (oracle::SharesTag{3} || Around(5)), 16)},
          {Move(3, 90)},
          {Retag(kAnchor, 2), {{1, kUnmatched}, {2, kEntered}}}};
}

void RunSteps(const WatchSubjectMaker& make_subjects, const WatchSteps& steps) {
  WatchTrial trial(make_subjects, {3});
  for (size_t index = 0; index < steps.size(); ++index) {
    SCOPED_TRACE("step " + std::to_string(index));
    const WatchStep& step = steps[index];
    oracle::WatchChanges changes;
    if (step.set) changes.sets = {{*step.set}};
    ASSERT_TRUE(trial.Tick(0, step.writes, changes));
    std::vector<Event> stated;
    stated.reserve(step.rows.size());
    for (const auto& [id, change, band] : step.rows) stated.push_back({0, id, change, band});
    ASSERT_TRUE(trial.report().events == stated) << "the events are not as stated";
    ASSERT_EQ(trial.report().ended.size(), step.ends ? 1 : 0);
    ASSERT_TRUE(std::ranges::equal(std::views::values(trial.report().due), step.due))
        << "what is due is not as stated";
  }
}

// Such a tick may change any entity, and must still say which have moved.
void MovedAsBodyIsRedefined(const WatchSubjectMaker& make_subjects) {
  constexpr size_t kGateway = 3;
  static_assert(WantsPositions(kGateway));
  WatchTrial trial(make_subjects, {3});
  Writes first = Add({{1, At(1)}, {2, {.position = {2, 0, 0}, .body = "cart"}}});
  first.bodies["cart"] = {{{0, 0, 0}, 1}};
  ASSERT_TRUE(trial.Tick(0, first));
  ASSERT_TRUE(trial.Read(kGateway, {.sets = {{Following(Around(10))}}}));
  Writes second = Move(1, 3);
  second.bodies["cart"] = {{{0, 0, 0}, 2}};
  ASSERT_TRUE(trial.Tick(0, second));
  ASSERT_TRUE(trial.Read(kGateway));
  EXPECT_EQ(trial.occurrences().at("located"), 3);
}

void GatewayHearsTurnsAndTeleports(const WatchSubjectMaker& make_subjects) {
  constexpr size_t kGateway = 3;
  WatchTrial trial(make_subjects, {3});
  trial.ChooseFields(kGateway, {.orientations = true});
  ASSERT_TRUE(trial.Tick(0, Add({{1, At(1)}, {2, At(2)}}), {.sets = {{SendingOne()}}}));
  Watch own = SendingOne();
  own.key = 1;
  ASSERT_TRUE(trial.Read(kGateway, {.sets = {{own}}, .follows = {0}}));
  // A stream that has never written scores nothing of the gateway's.
  ASSERT_TRUE(trial.Tick(1, {}));
  ASSERT_TRUE(trial.Tick(0, {}));
  ASSERT_TRUE(trial.Read(kGateway));
  EXPECT_EQ(trial.occurrences().at("due"), 4);
  const size_t changed = trial.occurrences().at("changed");

  ASSERT_TRUE(trial.Tick(
      0, {.patches = {{.id = 1, .orientation = oracle::Point{0, 0, 0, 1}}, {.id = 2, .tags = 1}},
          .moves = {{1, {3, 0, 0}}, {2, {4, 0, 0}}},
          .teleports = {2}}));
  ASSERT_TRUE(trial.Read(kGateway));
  EXPECT_EQ(trial.occurrences().at("changed"), changed + 1);
  EXPECT_EQ(trial.occurrences().at("teleported"), 1);
}

}  // namespace

std::vector<WatchProperty> WatchCases() {
  const auto property = [](const std::string& name, WatchSteps (*steps)()) {
    return WatchProperty{name, [=](const WatchSubjectMaker& maker) { RunSteps(maker, steps()); }};
  };
  return {property("RemovedAndRetagged", RemovedAndRetagged),
          property("OutsiderComesAndGoes", OutsiderComesAndGoes),
          property("FlickerWithinMargin", FlickerWithinMargin),
          property("FlickerWithinStay", FlickerWithinStay),
          property("OnlyTheAnchorMoves", OnlyTheAnchorMoves),
          property("RadiusShrinks", RadiusShrinks),
          property("StealthWithinMargin", StealthWithinMargin),
          property("StayReplacesOnlyShapes", StayReplacesOnlyShapes),
          property("StayLeavesTheShapeThatShowsTheHidden", StayLeavesTheShapeThatShowsTheHidden),
          property("StayDoesNotLiftTheFog", StayDoesNotLiftTheFog),
          property("MarginForgivesOnlyMovement", MarginForgivesOnlyMovement),
          property("HiddenByAChangedList", HiddenByAChangedList),
          property("AnchorLeavesItsGroup", AnchorLeavesItsGroup),
          property("PrivatePhases", PrivatePhases),
          property("AnchorReturns", AnchorReturns),
          property("ReplacedInOneTick", ReplacedInOneTick),
          property("MarginShrinksSmoke", MarginShrinksSmoke),
          property("CapFavoursMembers", CapFavoursMembers),
          property("BandEdges", BandEdges),
          property("BossSeenFromAfar", BossSeenFromAfar),
          property("JitterKeepsItsBand", JitterKeepsItsBand),
          property("BossInACrowd", BossInACrowd),
          property("UnboundedCapRoundsAsStated", UnboundedCapRoundsAsStated),
          property("TicksWithoutWritesCount", TicksWithoutWritesCount),
          property("NewMembersComeFirst", NewMembersComeFirst),
          property("NewcomersStarveNobody", NewcomersStarveNobody),
          property("GradedStealth", GradedStealth),
          property("AMarginDoesNotForgiveConcealment", AMarginDoesNotForgiveConcealment),
          property("StayDoesNotRevealTheConcealed", StayDoesNotRevealTheConcealed),
          property("AnchorChangesItsSharedTags", AnchorChangesItsSharedTags),
          {"GatewayHearsTurnsAndTeleports", GatewayHearsTurnsAndTeleports},
          {"MovedAsBodyIsRedefined", MovedAsBodyIsRedefined}};
}

}  // namespace ambit::test
