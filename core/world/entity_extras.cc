#include "core/world/entity_extras.h"

#include <cassert>
#include <utility>

#include "core/base/dimensions.h"

namespace ambit::core {

void EntityExtras::SetVelocity(Row row, const double* velocity) {
  for (int axis = 0; axis < dimensions_; ++axis) {
    velocities_.Set(size_t{row} * dimensions_ + axis, velocity[axis]);
  }
}

void EntityExtras::SetOrientation(Row row, const double* orientation) {
  orientations_.Set(row, {orientation[0], orientation[1], orientation[2], orientation[3]});
}

void EntityExtras::SetBody(Row row, std::string_view name, double own_radius) {
  if (const uint32_t old = body_refs_[row].body; old != 0) {
    --bodies_[old].users;
    --body_users_;
  }
  const uint32_t index = IndexOf(name);
  if (index == 0) return body_refs_.Set(row, {});
  ++bodies_[index].users;
  ++body_users_;
  body_refs_.Set(row, {index, own_radius});
}

void EntityExtras::SetVisibleRange(Row row, double range) {
  visible_ranges_.Set(row, range);
  beacons_.Set(row, range > 0 ? 1 : 0);
}

void EntityExtras::SetPriority(Row row, double priority) {
  priorities_.Set(row, priority);
  prioritized_.Set(row, priority == 1 ? 0 : priority > 1 ? kRaised : kRaised + 1);
}

void EntityExtras::Clear(Row row) {
  static constexpr Coordinates kStill{};
  if (has_velocities()) SetVelocity(row, kStill.data());
  if (has_orientations()) orientations_.Set(row, kUnturned);
  if (has_bodies()) SetBody(row, "", 0);
  SetGroup(row, 0);
  SetPhase(row, 0);
  SetSight(row, 0);
  SetVisibleRange(row, 0);
  SetPriority(row, 1);
  SetConcealment(row, 0);
  SetDetection(row, 0);
  SetOwner(row, 0);
}

std::vector<const Body*> EntityExtras::ListBodies() const {
  std::vector<const Body*> bodies;
  bodies.reserve(body_indexes_.size());
  for (const auto& [name, index] : body_indexes_) bodies.push_back(bodies_[index].body.get());
  return bodies;
}

void EntityExtras::DefineBody(std::shared_ptr<const Body> body) {
  const auto [entry, added] = body_indexes_.try_emplace(body->name(), bodies_.size());
  if (added && free_bodies_.empty()) {
    bodies_.emplace_back();
  } else if (added) {
    entry->second = free_bodies_.back();
    free_bodies_.pop_back();
  }
  bodies_[entry->second].body = std::move(body);
}

void EntityExtras::RemoveBody(std::string_view name) {
  assert(CountUsers(name) == 0);
  const auto entry = body_indexes_.find(name);
  if (entry == body_indexes_.end()) return;
  bodies_[entry->second] = {};
  free_bodies_.push_back(entry->second);
  body_indexes_.erase(entry);
}

uint32_t EntityExtras::IndexOf(std::string_view name) const {
  const auto entry = body_indexes_.find(name);
  return entry == body_indexes_.end() ? 0 : entry->second;
}

}  // namespace ambit::core
