#include "core/world/snapshot.h"

#include <atomic>

namespace ambit::core {

Slot Snapshot::Find(EntityId id) const {
  const Row row = index_.Find(id);
  return row == kNone ? kNone : tree_.slot(row);
}

size_t Snapshot::FindAll(std::span<const EntityId> ids, Buffer<Slot>& slots,
                         ThreadPool& pool) const {
  slots.resize(ids.size());
  std::atomic<size_t> missing = 0;
  pool.ParallelFor(ids.size(), kParallelIds, [&](size_t begin, size_t end, int /*worker*/) {
    const std::span<Slot> found(&slots[begin], end - begin);
    index_.FindAll(ids.subspan(begin, end - begin), found.data());
    size_t unknown = 0;
    for (uint32_t& row_then_slot : found) {
      if (row_then_slot == kNone) {
        ++unknown;
      } else {
        row_then_slot = tree_.slot(row_then_slot);
      }
    }
    missing += unknown;
  });
  return missing;
}

double Snapshot::OwnRadius(Slot slot) const {
  if (extras_.has_bodies()) {
    const Row row = tree_.leaves().row(slot);
    if (extras_.body(row) != nullptr) return extras_.own_radius(row);
  }
  return tree_.radius(slot);
}

std::shared_ptr<const Motion> Snapshot::velocities() const {
  if (!extras_.has_velocities()) return nullptr;
  const std::lock_guard lock(derived_.mutex);
  if (derived_.velocities == nullptr) {
    derived_.velocities = std::make_shared<Motion>(tree_, [this](Slot slot, double* velocity) {
      for (int axis = 0; axis < settings_.dimensions; ++axis) {
        velocity[axis] = extras_.velocity(tree_.leaves().row(slot), axis);
      }
    });
  }
  return derived_.velocities;
}

// An entity has the same row in every version, and a row that is reused has jumped.
bool Snapshot::TravelsTo(const Snapshot& later, Row row) const {
  return later.tree_.slot(row) != kNone && later.extras_.jumped_at(row) <= version_;
}

std::shared_ptr<const Motion> Snapshot::TravelTo(const Snapshot& later) const {
  const std::lock_guard lock(derived_.mutex);
  if (derived_.travel == nullptr || derived_.travel_version != later.version_) {
    derived_.travel = std::make_shared<Motion>(tree_, [&](Slot slot, double* travel) {
      const Row row = tree_.leaves().row(slot);
      if (!TravelsTo(later, row)) return;
      const double* from = tree_.leaves().values(slot);
      const double* to = later.tree_.leaves().values(later.tree_.slot(row));
      for (int axis = 0; axis < settings_.dimensions; ++axis) {
        travel[axis] = to[axis * kLanes] - from[axis * kLanes];
      }
    });
    derived_.travel_version = later.version_;
  }
  return derived_.travel;
}

const Lineup& Snapshot::lineup(TrackId track, Lineup::Kind kind) const {
  const std::lock_guard lock(derived_.mutex);
  return derived_.lineups.Get(*this, track, kind);
}

}  // namespace ambit::core
