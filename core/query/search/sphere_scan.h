// Searches for many spheres whose answers are wanted as lanes of leaves, not as lists.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// Lists the leaves that each of many spheres is near. Spheres about the entities of one node share
// a descent down to the leaves' parents. Reusing the object reuses its memory.
//
// Threads: one at a time for each object.
class SphereScan {
 public:
  struct Probe {
    double radius;
    const double* center = nullptr;  // Null for the anchor's.
    Slot anchor;
    uint32_t parent;  // Of the anchor's leaf. It is read only if `center` is null.
    // Whether to give up where it and its neighbours are near some thousands of entities.
    bool modest = false;
    bool flat = false;  // It is a circle on the ground.
  };

  struct Found {
    const double* center;
    std::span<const uint32_t> leaves;  // They hold all that the probe touches.
    bool given_up;                     // There are then no leaves.
  };

  // Takes a probe's index. Returns false to stop.
  using Visit = absl::FunctionRef<bool(size_t index, const Found& found)>;
  // The children of a node above the leaves' parents that are worth entering.
  using Wanted = absl::FunctionRef<LaneMask(uint32_t node)>;

  // `link_radii` is empty, or has for each link the least radius that a probe counts as having
  // there. Probes with one parent should come together.
  void Run(
      const Snapshot& world, std::span<const double> link_radii, std::span<const Probe> probes,
      Visit visit, Wanted wanted = [](uint32_t /*node*/) { return kAllLanes; });

  struct Workspace {
    // Probes that have been listed and are yet to be visited.
    struct Batch {
      size_t first = 0;
      Buffer<double> centers;
      Buffer<uint32_t> leaves;
      // By probe.
      Buffer<uint32_t> ends;
      Buffer<bool> given_up;
    };

    Buffer<uint32_t> parents;
    // The parents' own ranges, in blocks laid out as a node's. The low end of the radii holds the
    // link's radius instead.
    Buffer<double> ranges;
    Buffer<uint32_t> near_parents;
    // One is visited while the leaves of the other are fetched.
    std::array<Batch, 2> batches;
    Buffer<uint32_t> fetched;  // The last leaf to be fetched, for each value of its low bits.
    Buffer<uint32_t> unfetched;
  };

 private:
  Workspace workspace_;
};

// Tests of tags that an entity must all pass. No bit is in both `all` and `none`.
struct TagTests {
  bool Pass(uint64_t tags) const {
    return (any == 0 || (tags & any) != 0) && (tags & (all | none)) == all;
  }

  uint64_t any = 0;  // 0 for no test.
  uint64_t all = 0;
  uint64_t none = 0;
};

// The exact rule for a sphere, which has a second radius for the entities that it already has.
struct SphereTest {
  // Takes the lanes of a leaf that were members and those that pass, and has the last word.
  using Settle = absl::FunctionRef<LaneMask(uint32_t leaf, LaneMask before, LaneMask passing)>;

  const double* center;
  double radius;
  double members_radius;
  bool by_center = false;  // Entities count as points.
  Slot skip = kNone;
  const TagTests* tags = nullptr;
  const Settle* settle = nullptr;
  // If set, only these two axes count.
  const std::array<int, 2>* ground = nullptr;
};

// The lanes of a leaf that have become members, and those that have ceased to be.
struct LaneChanges {
  uint32_t leaf;
  uint16_t entered;
  uint16_t left;
};

// Tests every entity of the leaves in `before`, whose lanes are the members so far. Replaces `now`
// with the leaves that have members, and `changes` with those that differ. Returns how many members
// there are.
size_t TestLeaves(const Leaves& leaves, const SphereTest& test, std::span<const BlockLanes> before,
                  Buffer<BlockLanes>& now, Buffer<LaneChanges>& changes);

// Replaces `slots` with those of some lanes.
void ListSlots(std::span<const BlockLanes> leaves, Buffer<Slot>& slots);

}  // namespace ambit::core
