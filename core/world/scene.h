#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "core/body/solid.h"
#include "core/region/block.h"
#include "core/world/motion.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// Room for a block that has to be worked out rather than read from the tree.
struct alignas(64) BlockRoom {
  std::array<double, 2 * kMaxAxes * kLanes> values;
};

// A snapshot as it is at one moment, perhaps with its centres moved on. The tree's shape, ids,
// radii and tags hold at any moment; centres and orientations must be read through the scene.
//
// Threads: safe. The snapshot must outlive it.
class Scene {
 public:
  explicit Scene(const Snapshot& snapshot) : snapshot_(&snapshot) {}

  // Moves every centre on by `amount` (0 or more) times its motion. At most twice.
  void Advance(std::shared_ptr<const Motion> motion, double amount);

  // Takes the world a `fraction` of the way to a later version, which must outlive the scene.
  // `travel` is what TravelTo() gives. It counts as one Advance(), and comes first.
  void Blend(const Snapshot& later, std::shared_ptr<const Motion> travel, double fraction);

  const Snapshot& snapshot() const { return *snapshot_; }
  const Tree& tree() const { return snapshot_->tree(); }
  int dimensions() const { return tree().dimensions(); }

  // Whether any centre differs from the tree's.
  bool advanced() const { return shift_count_ > 0; }
  // Whether some entity has a body. Its radius in the tree is then the body's reach.
  bool has_bodies() const { return snapshot_->extras().has_bodies(); }

  // A node's children, whose ranges hold their members at this moment, or a leaf's members. The
  // block may point into `room`.
  RangeBlock Children(uint32_t node, BlockRoom& room) const {
    return advanced() ? AdvancedChildren(node, room) : tree().nodes().block(node);
  }
  EntityBlock Members(uint32_t leaf, BlockRoom& room) const {
    return advanced() ? AdvancedMembers(leaf, room) : tree().leaves().block(leaf);
  }
  // The members of a leaf that have bodies.
  LaneMask BodyLanes(uint32_t leaf) const {
    return has_bodies() ? tree().leaves().flagged(leaf) : 0;
  }

  void ReadCenter(Slot slot, double* center) const;
  Orientation OrientationAt(Slot slot) const;
  // Only a body is turned, since a sphere is the same either way.
  Solid SolidAt(Slot slot) const;
  // The same in two steps: the enclosing sphere, and then the body of an entity that has one.
  Solid SphereAt(Slot slot) const;
  bool HasBody(Slot slot) const { return (BodyLanes(slot / kLanes) >> slot % kLanes & 1) != 0; }
  void AddBody(Slot slot, Solid& solid) const;
  // As SolidAt(), but always turned, for placing shapes by.
  Solid AnchorAt(Slot slot) const;

 private:
  struct Shift {
    std::shared_ptr<const Motion> motion;
    double amount = 0;
  };

  RangeBlock AdvancedChildren(uint32_t node, BlockRoom& room) const;
  EntityBlock AdvancedMembers(uint32_t leaf, BlockRoom& room) const;

  const Snapshot* snapshot_;
  std::array<Shift, 2> shifts_;
  int shift_count_ = 0;
  const Snapshot* later_ = nullptr;
  double fraction_ = 0;
};

}  // namespace ambit::core
