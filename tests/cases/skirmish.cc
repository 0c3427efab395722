#include "tests/cases/skirmish.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "tests/generators/question_maker.h"
#include "tests/generators/scenes.h"

namespace ambit::test {
namespace {

using oracle::Entity;
using oracle::Id;
using oracle::Plus;
using ::testing::AssertionResult;

constexpr char kChangingBody[] = "changing";

// Frames skip numbers, and some are given twice.
uint64_t FrameOf(uint64_t version) { return 1000 + 2 * (version * 2 / 3); }

}  // namespace

Skirmish::Skirmish(const SubjectMaker& make_subjects, const oracle::Settings& settings,
                   Terrain terrain, uint64_t seed)
    : settings_(settings),
      terrain_(terrain),
      random_(seed),
      trial_(make_subjects(settings), settings),
      timeline_(settings) {
  terrain_.dimensions = settings.dimensions;
  terrain_.height_axis = oracle::HeightAxis(settings.ground);
}

AssertionResult Skirmish::Begin(size_t entities, double bodied) {
  oracle::World world;
  for (Id serial = 0; serial < entities; ++serial) {
    world[serial * 0x9E37'79B9'7F4A'7C15] = {terrain_.Position(random_, entities),
                                             terrain_.Radius(random_), RandomTags(random_)};
  }
  return Begin(world, bodied);
}

AssertionResult Skirmish::Begin(const oracle::World& world, double bodied, oracle::Bodies bodies) {
  if (bodies.empty()) {
    for (const size_t balls : {1, 2, 5, 20}) {
      bodies["of " + std::to_string(balls)] = terrain_.Body(random_, balls);
    }
  }
  for (const auto& [name, body] : bodies) probes_.push_back(name);
  bodies[kChangingBody] = terrain_.Body(random_, 3);
  bodied_ = bodied;
  oracle::Writes writes{.bodies = std::move(bodies)};
  for (const auto& [id, entity] : world) writes.upserts.emplace_back(id, Equipped(entity));
  return Run(std::move(writes));
}

AssertionResult Skirmish::Step(size_t odds) {
  oracle::Writes writes;
  if (settings_.history == 0 || random_.OneIn(std::max(settings_.history, 3U) - 1)) {
    writes.bodies[kChangingBody] = terrain_.Body(random_, random_.Pick({1, 3, 9}));
  }
  for (const auto& [id, entity] : std::exchange(removed_, {})) {
    writes.upserts.emplace_back(id, Equipped(entity));
  }
  for (const auto& [id, entity] : timeline_.world()) {
    if (random_.OneIn(odds)) Change(id, entity, writes);
  }
  return Run(std::move(writes));
}

Entity Skirmish::Equipped(Entity entity) {
  terrain_.GiveVisibility(random_, entity);
  // In a pile, most are twins.
  if (terrain_.layout == Layout::kPiles && !random_.OneIn(4)) return entity;
  entity.velocity = random_.OneIn(4) ? oracle::Point() : terrain_.Offset(random_, 1);
  if (random_.OneIn(50)) entity.velocity = terrain_.Offset(random_, 30);
  if (!random_.OneIn(5)) entity.orientation = terrain_.Orientation(random_);
  entity.body = BodyName();
  return entity;
}

std::string Skirmish::BodyName() {
  if (random_.Real(0, 1) >= bodied_) return "";
  return random_.OneIn(5) ? kChangingBody : random_.Pick(probes_);
}

void Skirmish::Change(Id id, const Entity& entity, oracle::Writes& writes) {
  Entity moved = entity;
  moved.position = terrain_.layout == Layout::kPiles
                       ? terrain_.Position(random_, 1)
                       : Plus(entity.position, terrain_.Offset(random_, 0.5));
  if (terrain_.sighted && random_.OneIn(4)) {
    writes.patches.push_back(terrain_.VisibilityPatch(random_, id));
    if (random_.OneIn(2)) return;
  }
  switch (random_.Below(16)) {
    case 0:  // It returns in the next tick.
      writes.removes.push_back(id);
      removed_[id] = moved;
      break;
    case 1:
      writes.removes.push_back(id);
      writes.upserts.emplace_back(id, Equipped(moved));
      break;
    case 2:
      writes.upserts.emplace_back(id, Entity{moved.position, entity.radius, entity.tags});
      if (random_.OneIn(2)) writes.teleports.push_back(id);
      break;
    case 3:
      writes.patches.push_back({.id = id, .velocity = terrain_.Offset(random_, 1)});
      break;
    case 4:
      writes.patches.push_back({.id = id, .body = BodyName()});
      break;
    case 5:
      writes.patches.push_back({id, terrain_.Radius(random_), RandomTags(random_)});
      break;
    case 6:
      if (!terrain_.turns()) break;
      writes.patches.push_back({.id = id, .orientation = terrain_.Orientation(random_)});
      break;
    case 7:
      writes.teleports.push_back(id);
      [[fallthrough]];
    default:
      writes.moves.emplace_back(id, moved.position);
  }
}

// Now and then it is just outside what is held, on either side.
oracle::Moment Skirmish::Moment() {
  oracle::Moment moment;
  if (random_.OneIn(4)) moment.ahead = random_.Pick({0.25, 1.0, 2.0});
  if (settings_.history == 0 || random_.OneIn(2)) return moment;
  const uint64_t latest = timeline_.version();
  const uint64_t version =
      latest - random_.Below(std::min<uint64_t>(latest, settings_.history + 2));
  const uint64_t beyond = random_.OneIn(12) ? 1 : 0;
  switch (random_.Below(5)) {
    case 0:
      moment.version = version + beyond;
      break;
    case 1:
      moment.frame = FrameOf(version) + beyond;
      break;
    case 2:
      moment.time = times_[version - 1];
      break;
    default:
      moment.time = times_[version - 1] + (beyond == 1 ? 1 : -1) * random_.Real(0, 0.02);
  }
  return moment;
}

void Skirmish::AskStanding(std::vector<oracle::Query>& queries) {
  const oracle::Pairs touching = {.standing = 1, .restart = random_.OneIn(6)};
  queries.push_back({{{.collision = touching}}, {.contacts = true}});
  if (random_.OneIn(3)) return;
  const oracle::Pairs soon = {{{1, 6}, {8, 0}}, 0.5, ~uint64_t{0}, false, terrain_.replicated};
  queries.push_back({{{.region = !oracle::AllTags{7}, .collision = soon}}});
}

AssertionResult Skirmish::Run(oracle::Writes writes) {
  times_.push_back((times_.empty() ? -0.1 : times_.back()) + random_.Real(0.02, 0.05));
  writes.time = times_.back();
  writes.frame = FrameOf(times_.size());
  timeline_.Apply(writes);

  std::vector<oracle::Query> queries;
  for (const Topic topic : kTopics) {
    if (topic == Topic::kPairs && !load_.pairs) continue;
    for (size_t i = 0; i < load_.queries * (topic == Topic::kShapes ? 4 : 1); ++i) {
      const oracle::Moment moment = Moment();
      const std::optional<oracle::Stage> stage = timeline_.At(moment);
      const oracle::World& world = stage ? stage->world() : timeline_.world();
      const size_t questions = load_.questions == 0 ? world.size()
                               : random_.OneIn(4)   ? 1
                                                    : load_.questions;
      queries.push_back(QuestionMaker(world, terrain_, settings_.ground, probes_, random_)
                            .Make(topic, questions));
      queries.back().options.moment = moment;
    }
  }
  if (load_.pairs) AskStanding(queries);
  return trial_.Run(writes, queries);
}

}  // namespace ambit::test
