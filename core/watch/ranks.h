// The loops that rank a watch's members, for its cap and its budget.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/world/scene.h"

namespace ambit::core {

// Writes the distance from `origin` to each entity's surface.
void MeasureDistances(const Scene& scene, const double* origin, std::span<const Slot> slots,
                      double* distances);

// A cap keeps those with the least. It never falls as the distance grows or the priority shrinks.
inline double CapKey(double distance, double priority, bool was_kept, double margin) {
  return distance / priority - margin * (was_kept ? 1 : 1 - 1 / priority);
}

// Where a watch's members are, in their order, and how far off.
struct MeasuredMembers {
  size_t size() const { return slots.size(); }
  void Clear() {
    slots.clear();
    distances.clear();
  }
  // Moves the last into its place.
  void Erase(size_t i) {
    slots[i] = slots.back();
    slots.pop_back();
    distances[i] = distances.back();
    distances.pop_back();
  }
  // Adds those of `members` that come after the ones that it has.
  void Complete(const Scene& scene, const double* origin, std::span<const Row> members);

  Buffer<Slot> slots;
  Buffer<double> distances;
};

// The greatest of some distances, or 0.
double Farthest(std::span<const double> distances);

// What a tick of scoring found.
struct ScoreCounts {
  size_t unlisted;    // Members that are new.
  bool any_unscored;  // One of them had never been scored.
};
// Adds priority / (1 + distance) to each score, and writes it as a key that has the same order, but
// for new members coming first. `priorities` is null if all are 1.
ScoreCounts GrowScores(std::span<double> scores, const double* distances, const double* priorities,
                       uint64_t* keys);

// Picks the greatest of some keys. Reusing the object reuses its memory.
class TopSelector {
 public:
  // The indexes of the `count` greatest, in no set order, until the next call. Of equal keys, the
  // one with the lower id is greater. Requires 0 < count < keys.size(). It is quicker if a few more
  // than `count` are at least `guess`.
  std::span<const uint32_t> Select(std::span<const uint64_t> keys, size_t count,
                                   absl::FunctionRef<EntityId(uint32_t index)> id_of,
                                   uint64_t guess = 0);

 private:
  Buffer<int32_t> coarse_;
  Buffer<uint32_t> indexes_;
  Buffer<uint32_t> picked_;
};

// Writes `ids`, which must all differ, to `sorted`.
void SortIds(std::span<const EntityId> ids, EntityId* sorted);

}  // namespace ambit::core
