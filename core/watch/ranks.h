// The loops that rank a watch's members, for its cap and its budget.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/tree/leaves.h"

namespace ambit::core {

// Writes the distance from `origin` to the surface of each entity's bounding sphere.
void MeasureSpheres(const Leaves& leaves, const double* origin, std::span<const Slot> slots,
                    double* distances);

// Picks the greatest of some keys. Reusing the object reuses its memory.
class TopSelector {
 public:
  // The indexes of the `count` greatest, in no set order, until the next call. Of equal keys, the
  // one with the lower id is greater. Requires 0 < count < keys.size().
  std::span<const uint32_t> Select(std::span<const uint64_t> keys, size_t count,
                                   absl::FunctionRef<EntityId(uint32_t index)> id_of);

 private:
  Buffer<int32_t> coarse_;
  Buffer<uint32_t> picked_;
};

// Writes `ids`, which must all differ, to `sorted`.
void SortIds(std::span<const EntityId> ids, EntityId* sorted);

}  // namespace ambit::core
