#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/base/buffer.h"
#include "core/base/prefetch.h"
#include "core/base/thread_pool.h"
#include "core/tree/leaves.h"
#include "core/tree/nodes.h"
#include "core/tree/refit.h"
#include "core/tree/subdivider.h"

namespace ambit::core {

// New centres for many of a tree's entities.
struct RowCenters {
  Points points;
  // The row of each point, or kNone; of two for one row, the later wins. Without it, each row has
  // the point of its own number.
  std::optional<std::span<const Row>> rows;
};

// Memory that a tree's writes reuse from one tick to the next.
class TreeWorkspace {
  friend class Tree;

  // A large tree keeps this only while tick after tick rebuilds or fences travel.
  struct Rebuilding {
    Subdivider subdivider;
    std::array<Buffer<Subdivider::Cell>, 2> levels;
  };

  Rebuilding rebuilding_;
  bool rebuilt_last_time_ = false;
  Buffer<uint32_t> points_by_slot_;
  // By changed leaf.
  Buffer<LaneMask> strays_;
  Buffer<float> growths_;
  // The places, among the changed leaves, of those with strays.
  Buffer<uint32_t> leaking_;
  Buffer<uint32_t> stale_nodes_;
};

// Bounding spheres in a subdivided tree whose nodes and leaves are 16 wide.
//
// Writes go straight to the leaves, and Settle() then repairs the tree at a cost in proportion to
// them. An entity that stays inside its leaf's fence only refits ranges; one that strays is moved
// to another leaf; and if many do, the tree is subdivided afresh. While most entities move and
// leaves travel as wholes, as in traffic, fences go with their leaves.
//
// Threads: const calls may overlap each other, and nothing else. Searches require a settled tree.
class Tree {
 public:
  explicit Tree(int dimensions);

  int dimensions() const { return leaves_.axes() - 1; }
  size_t size() const { return size_; }

  const Leaves& leaves() const { return leaves_; }
  const Nodes& nodes() const { return nodes_; }
  uint32_t root() const { return root_; }
  int height() const { return nodes_.header(root_).height; }

  // Slots last until the next Remove() or Settle(). A row that was removed has slot kNone.
  Slot slot(Row row) const { return slots_[row]; }
  const Slot* slots() const { return slots_.data(); }

  void ReadCenter(Slot slot, double* center) const {
    const double* values = leaves_.values(slot);
    for (int axis = 0; axis < dimensions(); ++axis) center[axis] = values[axis * kLanes];
  }
  void PrefetchCenter(Slot slot) const {
    const double* values = leaves_.values(slot);
    for (int axis = 0; axis < dimensions(); ++axis) FetchLine(values + axis * kLanes);
  }
  double radius(Slot slot) const { return leaves_.values(slot)[dimensions() * kLanes]; }
  // A box around every centre and radius, which may be larger than it need be. All 0 if empty.
  Bounds Extent() const;

  // Adds an entity, whose centre, radius, tags and flag must then be set. `row` is one that was
  // removed, or the lowest never used.
  Slot Add(Row row, EntityId id);
  void Remove(Row row);
  void SetCenter(Slot slot, const double* center);
  void SetRadius(Slot slot, double radius);
  void SetTags(Slot slot, uint64_t tags);
  void SetFlag(Slot slot, bool flag) { leaves_.SetFlag(slot, flag); }
  // Skips rows that are kNone. Of two centres for one row, the later wins.
  void SetCenters(std::span<const Row> rows, Points centers);

  // Sets `centers` first, in the same pass over the leaves.
  void Settle(TreeWorkspace& workspace, ThreadPool& pool,
              std::optional<RowCenters> centers = std::nullopt);

 private:
  // What has happened to a leaf since the tree was settled.
  enum Change : uint8_t { kMoved = 1, kRetagged = 2, kShrunk = 4, kResized = 8 };

  // tree.cc: writes.
  void Mark(uint32_t leaf, uint8_t change);
  void ListEveryLeafAsChanged();
  uint32_t NewLeaf();
  uint32_t LooseLeafWithRoom();
  void Transfer(Slot slot, uint32_t leaf);
  void Erase(Slot slot);

  // settle.cc: the repair of ranges.
  SlotCenters BySlot(const RowCenters& centers, Buffer<uint32_t>& by_slot) const;
  void RefitChangedLeaves(TreeWorkspace& workspace, ThreadPool& pool,
                          std::optional<SlotCenters> centers);
  LaneMask RefitOrFindStrays(uint32_t leaf, float& growth);
  void RefitLeaf(uint32_t leaf);
  bool RefitNode(uint32_t node) { return nodes_.Refit(node, leaves_.tagged()); }
  void Repair(TreeWorkspace& workspace, ThreadPool& pool);
  void RefitStaleNodes(Buffer<uint32_t>& stale, ThreadPool& pool);

  // insert.cc: changes to the tree's shape.
  void Attach(uint32_t node, uint32_t child);
  void Detach(Link link);
  void SetLink(uint32_t child, Link link);
  void AttachLeaf(uint32_t node, uint32_t leaf);
  // Where an entity suits best. The leaf is kNone if it needs a new one under the node.
  struct Home {
    uint32_t node;
    uint32_t leaf;
  };
  Home FindHome(Slot loose) const;
  void InsertMembers(uint32_t loose_leaf);
  void Insert(Slot loose, uint32_t likely);
  void SplitLeaf(uint32_t leaf);
  void SplitNode(uint32_t node);

  // rebuild.cc
  void Rebuild(TreeWorkspace::Rebuilding& workspace, ThreadPool& pool);
  void BuildNodes(TreeWorkspace::Rebuilding& workspace);

  Leaves leaves_;
  Nodes nodes_;
  uint32_t root_;
  size_t size_ = 0;
  Buffer<Slot> slots_;  // By row.
  // Entities that have been inserted one by one since the last rebuild, or what counts as that.
  size_t wear_ = 0;
  bool fences_travel_ = false;

  // Unsettled work. Loose leaves have no parent, and hold entities that have yet to be given a
  // place.
  Buffer<uint8_t> changes_;  // By leaf.
  Buffer<uint32_t> changed_leaves_;
  Buffer<uint32_t> loose_leaves_;
};

}  // namespace ambit::core
