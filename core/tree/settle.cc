// Repairing the tree after writes, or deciding to rebuild it.
#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "core/tree/tree.h"

namespace ambit::core {
namespace {

// A leaf that shrinks to this many members gives its members to its neighbours.
constexpr int kFewestMembers = 3;

// Inserting one entity costs about as much as rebuilding this many.
constexpr size_t kRebuildsPerInsert = 16;

// Fences start to travel when more than one in this many entities strays at once from a sound tree.
constexpr size_t kEntitiesPerStray = 32;
// The wear, for each member, of a fence that travels and that doubles in size.
constexpr double kTravelWear = 1.0 / 256;
constexpr double kGrowthWear = 2.0 / 3;

// A tree of up to this many entities keeps the memory for rebuilding, since fresh pages would
// double the time.
constexpr size_t kSmallTree = 1 << 18;

constexpr size_t kPrefetchLeaves = 4;
constexpr size_t kPrefetchNodes = 4;

}  // namespace

void Tree::Settle(TreeWorkspace& workspace, ThreadPool& pool, std::optional<RowCenters> centers) {
  std::optional<SlotCenters> fetched;
  if (centers) {
    fetched = BySlot(*centers, workspace.points_by_slot_);
    ListEveryLeafAsChanged();
    for (const uint32_t leaf : loose_leaves_) FetchCenters(*fetched, leaf, leaves_);
  }
  const bool busy = changed_leaves_.size() > leaves_.size() / 2;
  fences_travel_ = fences_travel_ && busy;
  RefitChangedLeaves(workspace, pool, fetched);

  const Buffer<float>& growths = workspace.growths_;
  size_t homeless = 0;
  for (const uint32_t leaf : loose_leaves_) homeless += leaves_.count(leaf);
  for (const uint32_t i : workspace.leaking_) {
    homeless +=
        std::popcount(workspace.strays_[i] &= FirstLanes(leaves_.count(changed_leaves_[i])));
  }
  if (fences_travel_) {
    const double growth = std::accumulate(growths.begin(), growths.end(), 0.0) / growths.size();
    wear_ += static_cast<size_t>(std::max(growth * kGrowthWear + kTravelWear, 0.0) * size_);
  } else {
    fences_travel_ = busy && homeless * kEntitiesPerStray > size_ && homeless > wear_;
  }
  wear_ += homeless;

  // Wear is made good only by a tick that is costly anyway, so a quiet one never stalls.
  const bool worn = wear_ > size_ / 4 && busy;
  const bool mostly_empty = leaves_.size() > size_ / 2 + 64;
  const bool rebuild = homeless * kRebuildsPerInsert > size_ || worn || mostly_empty;
  if (rebuild) {
    Rebuild(workspace.rebuilding_, pool);
  } else {
    Repair(workspace, pool);
  }
  if (size_ > kSmallTree && !fences_travel_ && (!rebuild || !workspace.rebuilt_last_time_)) {
    workspace.rebuilding_ = {};
  }
  workspace.rebuilt_last_time_ = rebuild;
  changed_leaves_.clear();
  loose_leaves_.clear();
}

SlotCenters Tree::BySlot(const RowCenters& centers, Buffer<uint32_t>& by_slot) const {
  if (!centers.rows) return {centers.points, nullptr};
  by_slot.assign(leaves_.size() * kLanes, kNone);
  uint32_t* const points = by_slot.data();
  const Slot* const slots = slots_.data();
  const std::span<const Row> rows = *centers.rows;
  for (uint32_t point = 0; point < rows.size(); ++point) {
    if (rows[point] != kNone) points[slots[rows[point]]] = point;
  }
  return {centers.points, points};
}

// Leaves the strays and the growth of each changed leaf in the workspace. A leaf stays marked only
// if its parent needs refitting.
void Tree::RefitChangedLeaves(TreeWorkspace& workspace, ThreadPool& pool,
                              std::optional<SlotCenters> centers) {
  const std::span<const uint32_t> changed = changed_leaves_;
  workspace.strays_.assign(changed.size(), 0);
  workspace.growths_.assign(changed.size(), 0);
  pool.ParallelFor(changed.size(), kParallelLeaves, [&](size_t begin, size_t end, int /*worker*/) {
    const auto finish = [&](size_t index, Refitted refitted) {
      const size_t i = begin + index;
      const bool simple = refitted.fenced && !fences_travel_ && changes_[changed[i]] <= kMoved;
      if (!simple) workspace.strays_[i] = RefitOrFindStrays(changed[i], workspace.growths_[i]);
      changes_[changed[i]] = simple && !refitted.changed ? 0 : kMoved;
    };
    RefitCenters(changed.subspan(begin, end - begin), centers, leaves_, nodes_, finish);
  });

  workspace.leaking_.clear();
  for (uint32_t i = 0; i < changed.size(); ++i) {
    if (workspace.strays_[i] != 0) workspace.leaking_.push_back(i);
  }
}

// Returns the members that must leave, or kAllLanes if the leaf must go. If none must, it refits
// the leaf, and writes nothing that belongs to another.
LaneMask Tree::RefitOrFindStrays(uint32_t leaf, float& growth) {
  const int count = leaves_.count(leaf);
  if ((changes_[leaf] & kShrunk) != 0 && count <= kFewestMembers) return kAllLanes;

  Bounds bounds;
  leaves_.Measure(leaf, bounds);
  const std::optional<double> carried =
      fences_travel_ ? leaves_.CarryFence(leaf, bounds) : std::nullopt;
  growth = static_cast<float>(carried.value_or(0));
  const int axes = leaves_.axes();
  const double* fence = leaves_.fence(leaf);
  LaneMask strays = 0;
  for (int axis = 0; axis < axes && !carried; ++axis) {
    if (fence[axis] <= bounds[axis] && bounds[axes + axis] <= fence[axes + axis]) continue;
    const double* values = leaves_.columns(leaf) + axis * kLanes;
    for (int lane = 0; lane < count; ++lane) {
      strays |= LaneMask{values[lane] < fence[axis] || values[lane] > fence[axes + axis]} << lane;
    }
  }
  if (strays != 0) {
    return count - std::popcount(strays) <= kFewestMembers ? kAllLanes : strays;
  }
  nodes_.SetBounds(leaves_.link(leaf), bounds);
  if (changes_[leaf] > kMoved) nodes_.SetTags(leaves_.link(leaf), leaves_.SummarizeTags(leaf));
  return 0;
}

void Tree::RefitLeaf(uint32_t leaf) {
  Bounds bounds;
  leaves_.Measure(leaf, bounds);
  nodes_.SetBounds(leaves_.link(leaf), bounds);
  if (leaves_.tagged()) nodes_.SetTags(leaves_.link(leaf), leaves_.SummarizeTags(leaf));
}

void Tree::Repair(TreeWorkspace& workspace, ThreadPool& pool) {
  Buffer<uint32_t>& stale = workspace.stale_nodes_;
  stale.clear();
  uint32_t* next = stale.Room(std::min(changed_leaves_.size(), nodes_.size()) + 1);
  for (const uint32_t leaf : changed_leaves_) {
    *next = leaves_.link(leaf) / kLanes;
    bool& listed = nodes_.header(*next).stale;
    const bool marked = std::exchange(changes_[leaf], 0) != 0;
    next += int{marked} & int{!listed};
    listed |= marked;
  }
  stale.EndAt(next);

  const std::span<const uint32_t> leaking = workspace.leaking_;
  const auto leaf_at = [&](size_t i) {
    return changed_leaves_[leaking[std::min(i, leaking.size() - 1)]];
  };
  for (size_t i = 0; i < leaking.size(); ++i) {
    leaves_.PrefetchMembers(leaf_at(i + kPrefetchLeaves));
    const uint32_t leaf = leaf_at(i);
    // From the last lane down, since each removal refills its lane from the end.
    for (LaneMask lanes = workspace.strays_[leaking[i]]; lanes != 0;
         lanes ^= std::bit_floor(lanes)) {
      Transfer(leaf * kLanes + std::bit_width(lanes) - 1, LooseLeafWithRoom());
    }
    if (leaves_.count(leaf) > 0) {
      RefitLeaf(leaf);
    } else {
      Detach(leaves_.link(leaf));
      leaves_.Free(leaf);
    }
  }
  RefitStaleNodes(stale, pool);

  for (const uint32_t leaf : loose_leaves_) {
    InsertMembers(leaf);
    leaves_.Free(leaf);
  }
}

// `stale` starts with nodes of height 1. After each level it gains the parents of those that have
// changed.
void Tree::RefitStaleNodes(Buffer<uint32_t>& stale, ThreadPool& pool) {
  for (size_t first = 0, last = stale.size(); first < last;
       first = std::exchange(last, stale.size())) {
    const uint32_t* level = &stale[first];
    pool.ParallelFor(last - first, kParallelLeaves, [&](size_t begin, size_t end, int /*worker*/) {
      for (size_t i = begin; i < end; ++i) {
        nodes_.PrefetchForRefit(level[std::min(i + kPrefetchNodes, end - 1)], leaves_.tagged());
        NodeHeader& header = nodes_.header(level[i]);
        header.stale = level[i] != root_ && (header.count == 0 || RefitNode(level[i]));
      }
    });
    for (size_t i = first; i < last; ++i) {
      const uint32_t node = stale[i];
      NodeHeader& header = nodes_.header(node);
      if (!std::exchange(header.stale, false)) continue;
      const uint32_t parent = header.link / kLanes;
      if (!std::exchange(nodes_.header(parent).stale, true)) stale.push_back(parent);
      if (header.count > 0) continue;
      Detach(header.link);
      nodes_.Free(node);
    }
  }

  if (nodes_.header(root_).count == 0) nodes_.header(root_).height = 1;
  while (height() > 1 && nodes_.header(root_).count == 1) {
    nodes_.Free(std::exchange(root_, nodes_.child(root_ * kLanes)));
    nodes_.header(root_).link = kNone;
  }
}

}  // namespace ambit::core
