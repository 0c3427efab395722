#include "tests/generators/churn.h"

#include <algorithm>
#include <utility>

#include "tests/generators/scenes.h"
#include "tests/oracle/geometry.h"

namespace ambit::test {
namespace {

using oracle::Id;
using oracle::Point;
using oracle::Writes;

constexpr size_t kFavourites = 16;

// Among the first are both ends of the range; an odd factor keeps the rest distinct.
Id IdOf(size_t serial) { return serial < 4 ? 0 - serial : serial * 0x9E37'79B9'7F4A'7C15; }

}  // namespace

Churn::Churn(const Terrain& terrain, const Population& population, Random& random)
    : terrain_(terrain),
      population_(population),
      random_(random),
      home_(terrain.Position(random, population.entities)) {
  for (size_t serial = 0; serial < population.entities; ++serial) ids_.push_back(IdOf(serial));
  favourites_.assign(ids_.begin(), ids_.begin() + kFavourites);
}

Writes Churn::Begin() {
  Writes writes;
  if (population_.bodied > 0) {
    for (const char* name : {"steady", "changing"}) writes.bodies[name] = terrain_.Body(random_, 3);
  }
  for (const Id id : ids_) writes.upserts.emplace_back(id, EntityAt(Step(id)));
  return Applied(std::move(writes));
}

Writes Churn::MoveAll() {
  Writes writes;
  for (const Id id : ids_) {
    if (world_.contains(id)) writes.moves.emplace_back(id, Step(id));
  }
  return Applied(std::move(writes));
}

Writes Churn::March(double spacings, size_t changes, size_t spawns) {
  Writes writes;
  for (const auto& [id, entity] : world_) {
    if (random_.OneIn(4)) continue;
    writes.moves.emplace_back(id,
                              oracle::Plus(entity.position, terrain_.Offset(random_, spacings)));
  }
  for (size_t i = 0; i < changes; ++i) Change(random_.Pick(ids_), writes);
  const Point camp = terrain_.Position(random_, population_.entities);
  for (size_t i = 0; i < spawns; ++i) {
    ids_.push_back(IdOf(ids_.size()));
    writes.upserts.emplace_back(ids_.back(),
                                EntityAt(oracle::Plus(camp, terrain_.Offset(random_, 3))));
  }
  return Applied(std::move(writes));
}

Writes Churn::Move(size_t count, const std::vector<Id>& aims) {
  Writes writes;
  while (writes.moves.size() < count) {
    const Id id = count > kFavourites ? random_.Pick(ids_) : Target(aims);
    writes.moves.emplace_back(id, Step(id));
  }
  return Applied(std::move(writes));
}

Writes Churn::Change(size_t count, const std::vector<Id>& aims) {
  Writes writes;
  if (population_.bodied > 0 && random_.OneIn(8)) {
    writes.bodies["changing"] = terrain_.Body(random_, random_.Pick({1, 4}));
    if (random_.OneIn(2)) return writes;
  }
  for (const auto& [id, position] : absent_) {
    if (random_.OneIn(2)) writes.upserts.emplace_back(id, EntityAt(position));
  }
  for (size_t i = 0; i < count; ++i) Change(i < 8 ? Target(aims) : random_.Pick(ids_), writes);
  return Applied(std::move(writes));
}

Writes Churn::Promote(double priority) {
  return Applied({.patches = {{.id = random_.Pick(IdsOf(world_)), .priority = priority}}});
}

Id Churn::Target(const std::vector<Id>& aims) {
  if (random_.OneIn(2)) return random_.Pick(favourites_);
  return random_.Pick(aims.empty() || random_.OneIn(4) ? ids_ : aims);
}

Point Churn::Step(Id id) {
  const auto entity = world_.find(id);
  if (std::ranges::count(favourites_, id) > 0 && (entity == world_.end() || random_.OneIn(2))) {
    return oracle::Plus(home_, terrain_.Offset(random_, 2));
  }
  if (entity == world_.end()) return terrain_.Position(random_, population_.entities);
  return oracle::Plus(entity->second.position, terrain_.Offset(random_, 0.4));
}

oracle::Entity Churn::EntityAt(Point position) {
  oracle::Entity entity = {std::move(position), Radius(), RandomTags(random_)};
  terrain_.GiveVisibility(random_, entity);
  entity.body = BodyName();
  if (population_.bodied > 0) entity.orientation = terrain_.Orientation(random_);
  return entity;
}

const char* Churn::BodyName() {
  return random_.Real(0, 1) < population_.bodied ? random_.Pick({"steady", "changing"}) : "";
}

oracle::Patch Churn::Patch(Id id) {
  if (terrain_.replicated && random_.OneIn(3)) {
    if (random_.OneIn(2)) return {.id = id, .velocity = terrain_.Offset(random_, 0.3)};
    if (terrain_.priority_decades > 0) return {.id = id, .priority = terrain_.Priority(random_)};
  }
  if (terrain_.sighted && random_.OneIn(2)) return terrain_.VisibilityPatch(random_, id);
  if (population_.bodied > 0 && random_.OneIn(2)) {
    if (!terrain_.turns() || random_.OneIn(2))
      return {.id = id, .body = random_.Pick({"", "steady"})};
    return {.id = id, .orientation = terrain_.Orientation(random_)};
  }
  switch (random_.Below(4)) {
    case 0:
      return {.id = id, .tags = RandomTags(random_)};
    case 1:
      return {.id = id, .clear_tags = RandomTags(random_), .set_tags = RandomTags(random_)};
    default:
      return {.id = id, .radius = Radius() * (!population_.radius && random_.OneIn(6) ? 6 : 1)};
  }
}

void Churn::Change(Id id, Writes& writes) {
  switch (random_.Below(16)) {
    case 0:
    case 1:
      writes.removes.push_back(id);
      break;
    case 2:
    case 3:
      writes.removes.push_back(id);
      [[fallthrough]];
    case 4:
      writes.upserts.emplace_back(id, EntityAt(Step(id)));
      break;
    case 5:
      ids_.push_back(IdOf(ids_.size()));
      writes.upserts.emplace_back(ids_.back(), EntityAt(Step(id)));
      break;
    case 6:
      writes.teleports.push_back(id);
      writes.moves.emplace_back(id, terrain_.replicated && random_.OneIn(2)
                                        ? Step(id)
                                        : terrain_.Position(random_, population_.entities));
      break;
    case 7:  // On the spot, by way of somewhere else.
      if (!world_.contains(id)) break;
      writes.moves.emplace_back(id, Step(id));
      writes.moves.emplace_back(id, world_[id].position);
      break;
    case 8:
      writes.patches.push_back(Patch(id));
      [[fallthrough]];
    case 9:
    case 10:
      writes.moves.emplace_back(id, Step(id));
      break;
    default:
      writes.patches.push_back(Patch(id));
  }
}

Writes Churn::Applied(Writes writes) {
  for (const Id id : writes.removes) {
    if (world_.contains(id)) absent_[id] = world_[id].position;
  }
  for (const auto& [id, entity] : writes.upserts) absent_.erase(id);
  Apply(writes, world_);
  return writes;
}

}  // namespace ambit::test
