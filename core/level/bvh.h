#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/level/segments.h"

namespace ambit::core {

// A bounding volume hierarchy over numbered items that stand still. Its boxes are floats, measured
// from its centre and rounded outward. Immutable.
class Bvh {
 public:
  static constexpr int kWidth = 8;
  static constexpr int kMostLevels = 40;
  // Marks a child that is an item, and not a node.
  static constexpr uint32_t kItem = 1U << 31;
  static constexpr size_t kMostItems = size_t{1} << 28;

  struct alignas(32) Node {
    // The lows and then the highs, on each axis. A lane with no child has its low above its high.
    std::array<float, size_t{6} * kWidth> bounds;
    std::array<uint32_t, kWidth> children;
  };

  // Is given an item, and returns true to end the search.
  using Visit = absl::FunctionRef<bool(uint32_t item)>;

  Bvh() = default;
  // `bounds` holds every item's box.
  Bvh(size_t items, const Box3& bounds, absl::FunctionRef<Box3(size_t item)> box_of);

  // Each visits at least the items whose boxes the beam meets, and returns whether it was ended.
  // The order differs between CPUs.
  bool Search(const Beam& beam, Visit visit) const;
  // Goes roughly from the start on, and skips what lies past the fraction `until`, which a visit
  // may lower.
  bool SearchInOrder(const Beam& beam, const double& until, Visit visit) const;
  // Search() for many rays at once, with no branch on what each meets. A visit is given some items,
  // each above kRayBits that number a ray, and clears `open` for the rays that need go no further.
  // Requires fewer than 2^23 items. It is slow unless IsNear(rays.area).
  static constexpr int kRayBits = std::countr_zero(Segments::kMost);
  static constexpr size_t kMostMeetings = 128;
  using VisitEach = absl::FunctionRef<void(std::span<const uint32_t> meetings, uint8_t* open)>;
  void SearchEach(const Segments& rays, VisitEach visit) const;
  bool IsNear(const Box3& area) const {
    return Box3{area.lo - bounds_.center(), area.hi - bounds_.center()}.magnitude() <
           64 * Magnitude(bounds_.hi - bounds_.lo);
  }

  const Node* nodes() const { return nodes_.data(); }  // The root is first.
  const Box3& bounds() const { return bounds_; }

 private:
  Box3 bounds_;
  Buffer<Node> nodes_;
};

}  // namespace ambit::core
