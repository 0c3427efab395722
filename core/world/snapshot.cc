#include "core/world/snapshot.h"

#include <atomic>

namespace ambit::core {
namespace {

constexpr size_t kParallelIds = 8192;

}  // namespace

Slot Snapshot::Find(EntityId id) const {
  const Row row = index_.Find(id);
  return row == kNone ? kNone : tree_.slot(row);
}

size_t Snapshot::FindAll(std::span<const EntityId> ids, Buffer<Slot>& slots,
                         ThreadPool& pool) const {
  slots.resize(ids.size());
  std::atomic<size_t> missing = 0;
  pool.ParallelFor(ids.size(), kParallelIds, [&](size_t begin, size_t end, int /*worker*/) {
    Slot* const out = slots.data();
    Row previous = kNone;
    for (size_t i = begin; i < end;) {
      index_.PrefetchAfter(ids, i);
      const Row row = index_.Find(ids[i]);
      out[i++] = row == kNone ? kNone : tree_.slot(row);
      if (row == kNone) ++missing;
      // Two rows in order suggest a run, which is followed without hashing. A wrong guess would be
      // a cache miss of its own.
      const bool in_order = row != kNone && row == previous + 1;
      previous = row;
      if (!in_order) continue;
      const std::span<const EntityId> following = index_.IdsFrom(row + 1);
      const Slot* const following_slots = tree_.slots() + row + 1;
      size_t run = 0;
      for (const size_t most = std::min(following.size(), end - i);
           run < most && following[run] == ids[i + run] && following_slots[run] != kNone; ++run) {
        out[i + run] = following_slots[run];
      }
      i += run;
      previous += run;
    }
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

std::shared_ptr<const Motion> Snapshot::TravelTo(const Snapshot& later) const {
  const std::lock_guard lock(derived_.mutex);
  if (derived_.travel == nullptr || derived_.travel_version != later.version_) {
    // An entity has the same row in every version, and a row that is reused has jumped.
    derived_.travel = std::make_shared<Motion>(tree_, [&](Slot slot, double* travel) {
      const Row row = tree_.leaves().row(slot);
      const Slot destination = later.tree_.slot(row);
      if (destination == kNone || later.extras_.jumped_at(row) > version_) return;
      const double* from = tree_.leaves().values(slot);
      const double* to = later.tree_.leaves().values(destination);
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
