// Subdividing all the entities afresh.
#include <algorithm>
#include <bit>

#include "core/tree/tree.h"

namespace ambit::core {
namespace {

// Bounds the tree's height, however lopsided the subdivision.
constexpr uint32_t kFewestChildren = 3;

// Gathers the children in [begin, end) into parents of at most 16, parting them at the shallowest
// cuts. A parent is a cell whose `end` counts children.
void Group(std::span<const Subdivider::Cell> children, uint32_t begin, uint32_t end,
           Buffer<Subdivider::Cell>& parents) {
  if (end - begin <= kLanes) {
    const uint32_t previous = parents.size() < 2 ? 0 : parents[parents.size() - 2].end;
    if (!parents.empty() && begin - previous < kFewestChildren && end - previous <= kLanes) {
      parents.back().end = end;
    } else {
      parents.push_back({end, children[begin].depth});
    }
    return;
  }
  // Cuts of equal depth part identical points, and are taken in full nodes near the middle.
  uint32_t cut = begin + std::max<uint32_t>(1, (end - begin) / (2 * kLanes)) * kLanes;
  uint32_t shallowest = children[cut].depth;
  for (uint32_t i = begin + 1; i < end; ++i) {
    if (children[i].depth >= shallowest) continue;
    shallowest = children[i].depth;
    cut = i;
  }
  Group(children, begin, cut, parents);
  Group(children, cut, end, parents);
}

}  // namespace

void Tree::Rebuild(TreeWorkspace::Rebuilding& workspace, ThreadPool& pool) {
  Subdivider& subdivider = workspace.subdivider;
  Buffer<Slot>& order = subdivider.order();
  order.clear();
  Slot* next = order.Room(size_ + kLanes);
  for (uint32_t leaf = 0; leaf < leaves_.size(); ++leaf) {
    for (int lane = 0; lane < kLanes; ++lane) next[lane] = leaf * kLanes + lane;
    next += leaves_.count(leaf);
  }
  order.EndAt(next);
  subdivider.Run({leaves_.blocks(), leaves_.axes(), std::countr_zero(unsigned{kLanes})}, kLanes);

  leaves_.Rearrange(order, subdivider.cells(), subdivider.scratch(), pool);
  pool.ParallelFor(leaves_.size(), kParallelLeaves, [&](size_t begin, size_t end, int /*worker*/) {
    for (Slot first = begin * kLanes; first < end * kLanes; first += kLanes) {
      for (Slot slot = first, last = first + leaves_.count(first / kLanes); slot < last; ++slot) {
        slots_[leaves_.row(slot)] = slot;
      }
    }
  });
  changes_.assign(leaves_.size(), 0);
  wear_ = 0;
  BuildNodes(workspace);
}

void Tree::BuildNodes(TreeWorkspace::Rebuilding& workspace) {
  nodes_.Clear();
  std::span<const Subdivider::Cell> children = workspace.subdivider.cells();
  // Nodes are numbered in the order made, so each level's are consecutive.
  uint32_t first_child = 0;
  int level = 0;
  do {
    Buffer<Subdivider::Cell>& parents = workspace.levels[++level % 2];
    parents.clear();
    if (children.empty()) {
      parents.push_back({});
    } else {
      Group(children, 0, children.size(), parents);
    }
    uint32_t child = 0;
    for (const Subdivider::Cell& parent : parents) {
      root_ = nodes_.New(level);
      for (; child < parent.end; ++child) {
        if (level == 1) {
          AttachLeaf(root_, child);
        } else {
          Attach(root_, first_child + child);
          RefitNode(first_child + child);
        }
      }
    }
    first_child = root_ + 1 - parents.size();
    children = parents;
  } while (children.size() > 1);
}

}  // namespace ambit::core
