#include "tests/oracle/entities.h"

namespace ambit::oracle {

UnknownIds Apply(const Writes& writes, World& world) {
  UnknownIds unknown;
  for (const Id id : writes.removes) {
    if (world.erase(id) == 0) unknown.removes.push_back(id);
  }
  for (const auto& [id, entity] : writes.upserts) world[id] = entity;
  for (const Patch& patch : writes.patches) {
    if (!world.contains(patch.id)) {
      unknown.patches.push_back(patch.id);
      continue;
    }
    Entity& entity = world[patch.id];
    entity.radius = patch.radius.value_or(entity.radius);
    entity.tags = patch.tags.value_or(entity.tags);
    entity.tags &= ~patch.clear_tags.value_or(0);
    entity.tags |= patch.set_tags.value_or(0);
    entity.velocity = patch.velocity.value_or(entity.velocity);
    entity.orientation = patch.orientation.value_or(entity.orientation);
    entity.body = patch.body.value_or(entity.body);
    entity.group = patch.group.value_or(entity.group);
    entity.phase = patch.phase.value_or(entity.phase);
    entity.sight = patch.sight.value_or(entity.sight);
    entity.visible_range = patch.visible_range.value_or(entity.visible_range);
    entity.priority = patch.priority.value_or(entity.priority);
    entity.concealment = patch.concealment.value_or(entity.concealment);
    entity.detection = patch.detection.value_or(entity.detection);
  }
  for (const auto& [id, position] : writes.moves) {
    if (world.contains(id)) {
      world[id].position = position;
    } else {
      unknown.moves.push_back(id);
    }
  }
  return unknown;
}

Writes UpsertsOf(const World& world) { return {.upserts = {world.begin(), world.end()}}; }

Point VelocityOf(const Entity& entity) {
  return entity.velocity.empty() ? Point(entity.position.size()) : entity.velocity;
}

Point OrientationOf(const Entity& entity) {
  return entity.orientation.empty() ? Point{1, 0, 0, 0} : entity.orientation;
}

std::vector<Id> IdsOf(const World& world) {
  std::vector<Id> ids;
  ids.reserve(world.size());
  for (const auto& [id, entity] : world) ids.push_back(id);
  return ids;
}

}  // namespace ambit::oracle
