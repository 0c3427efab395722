#include "core/world/scene.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace ambit::core {
namespace {

// Ranges and members take the same steps, and rounding is monotone, so the ranges still hold.
void MoveOn(double* columns, const double* motion, double amount, int dimensions) {
  for (int i = 0; i < dimensions * kLanes; ++i) columns[i] += amount * motion[i];
}

}  // namespace

void Scene::Advance(std::shared_ptr<const Motion> motion, double amount) {
  if (motion != nullptr && amount > 0) shifts_.at(shift_count_++) = {std::move(motion), amount};
}

void Scene::Blend(const Snapshot& later, std::shared_ptr<const Motion> travel, double fraction) {
  assert(!advanced());
  Advance(std::move(travel), fraction);
  later_ = &later;
  fraction_ = fraction;
}

void Scene::ReadCenter(Slot slot, double* center) const {
  tree().ReadCenter(slot, center);
  for (const Shift& shift : std::span(shifts_).first(shift_count_)) {
    const double* motion = shift.motion->values(slot);
    for (int axis = 0; axis < dimensions(); ++axis) {
      center[axis] += shift.amount * motion[axis * kLanes];
    }
  }
}

Orientation Scene::OrientationAt(Slot slot) const {
  const Row row = tree().leaves().row(slot);
  const Orientation& own = snapshot_->extras().orientation(row);
  const Row after = later_ == nullptr ? kNone : snapshot_->RowAfterTravel(*later_, row);
  return after == kNone ? own : Slerp(own, later_->extras().orientation(after), fraction_);
}

Solid Scene::SphereAt(Slot slot) const {
  Solid solid;
  solid.dimensions = dimensions();
  ReadCenter(slot, solid.center.data());
  solid.radius = tree().radius(slot);
  return solid;
}

void Scene::AddBody(Slot slot, Solid& solid) const {
  solid.body = snapshot_->extras().body(tree().leaves().row(slot));
  solid.rotation = Rotation(OrientationAt(slot).data());
}

Solid Scene::SolidAt(Slot slot) const {
  Solid solid = SphereAt(slot);
  if (HasBody(slot)) AddBody(slot, solid);
  return solid;
}

Solid Scene::AnchorAt(Slot slot) const {
  Solid solid = SolidAt(slot);
  if (solid.body == nullptr && (snapshot_->extras().has_orientations() || later_ != nullptr)) {
    solid.rotation = Rotation(OrientationAt(slot).data());
  }
  return solid;
}

RangeBlock Scene::AdvancedChildren(uint32_t node, BlockRoom& room) const {
  RangeBlock block = tree().nodes().block(node);
  const int size = tree().leaves().axes() * kLanes;
  double* lo = room.values.data();
  double* hi = lo + size;
  std::copy_n(block.lo, size, lo);
  std::copy_n(block.hi, size, hi);
  for (const Shift& shift : std::span(shifts_).first(shift_count_)) {
    MoveOn(lo, shift.motion->lo(node), shift.amount, dimensions());
    MoveOn(hi, shift.motion->hi(node), shift.amount, dimensions());
  }
  block.lo = lo;
  block.hi = hi;
  return block;
}

EntityBlock Scene::AdvancedMembers(uint32_t leaf, BlockRoom& room) const {
  const EntityBlock block = tree().leaves().block(leaf);
  std::copy_n(block.lo, tree().leaves().axes() * kLanes, room.values.data());
  for (const Shift& shift : std::span(shifts_).first(shift_count_)) {
    MoveOn(room.values.data(), shift.motion->members(leaf), shift.amount, dimensions());
  }
  return {room.values.data(), block.any_tags};
}

}  // namespace ambit::core
