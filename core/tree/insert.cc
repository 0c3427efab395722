// Giving entities a place one by one, and splitting the leaves and nodes that fill.
#include <array>
#include <bit>
#include <cassert>

#include "core/tree/measure.h"
#include "core/tree/tree.h"

namespace ambit::core {
namespace {

// An entity that would stretch a leaf of several members by more than this starts its own.
constexpr double kMostGrowth = 2;
constexpr int kSeveralMembers = 4;

// Bounds the tree's height, whatever the order of insertion.
constexpr int kFewestChildrenAfterSplit = 4;

}  // namespace

void Tree::Attach(uint32_t node, uint32_t child) { SetLink(child, nodes_.Append(node, child)); }

void Tree::Detach(Link link) {
  const uint32_t moved = nodes_.Erase(link);
  if (moved != kNone) SetLink(moved, link);
}

void Tree::SetLink(uint32_t child, Link link) {
  if (nodes_.header(link / kLanes).height == 1) {
    leaves_.set_link(child, link);
  } else {
    nodes_.header(child).link = link;
  }
}

// Attaches a leaf that has members, and fences it in afresh.
void Tree::AttachLeaf(uint32_t node, uint32_t leaf) {
  Attach(node, leaf);
  Bounds bounds;
  leaves_.Measure(leaf, bounds);
  leaves_.SetFence(leaf, bounds);
  nodes_.SetBounds(leaves_.link(leaf), bounds);
  if (leaves_.tagged()) nodes_.SetTags(leaves_.link(leaf), leaves_.SummarizeTags(leaf));
}

Tree::Home Tree::FindHome(Slot loose) const {
  uint32_t node = root_;
  while (nodes_.header(node).count > 0) {
    const Place place = BestPlace(nodes_.block(node), leaves_.axes(), nodes_.header(node).count,
                                  leaves_.values(loose));
    const uint32_t child = nodes_.child(node * kLanes + place.lane);
    if (nodes_.header(node).height == 1) {
      const bool fits =
          place.growth <= kMostGrowth * place.size || leaves_.count(child) < kSeveralMembers;
      return {node, fits ? child : kNone};
    }
    node = child;
  }
  return {node, kNone};
}

// The members' homes are found first, so that the waits for their leaves overlap.
void Tree::InsertMembers(uint32_t loose_leaf) {
  std::array<uint32_t, kLanes> likely;
  likely.fill(kNone);
  for (int lane = 0; lane < leaves_.count(loose_leaf); ++lane) {
    const auto [node, leaf] = FindHome(loose_leaf * kLanes + lane);
    // A leaf of few members takes anyone, but only until it has several.
    if (leaf == kNone || leaves_.count(leaf) < kSeveralMembers) continue;
    likely[lane] = leaf;
    leaves_.PrefetchMembers(leaf);
    leaves_.PrefetchHeader(leaf);
    nodes_.PrefetchTags(node);
  }
  for (int lane = leaves_.count(loose_leaf) - 1; lane >= 0; --lane) {
    Insert(loose_leaf * kLanes + lane, likely[lane]);
  }
}

// `likely` may be out of date, and is taken only if its leaf has room.
void Tree::Insert(Slot loose, uint32_t likely) {
  const Row row = leaves_.row(loose);
  // Each pass either places the entity or makes room for it.
  for (; slots_[row] == loose; likely = kNone) {
    const bool has_room = likely != kNone && leaves_.count(likely) < kLanes;
    auto [node, leaf] = has_room ? Home{kNone, likely} : FindHome(loose);
    if (leaf != kNone && leaves_.count(leaf) < kLanes) {
      leaves_.StretchFence(leaf, loose);
      Transfer(loose, leaf);
    } else if (nodes_.header(node).count == kLanes) {
      SplitNode(node);
    } else if (leaf != kNone) {
      SplitLeaf(leaf);
    } else {
      leaf = NewLeaf();
      Transfer(loose, leaf);
      AttachLeaf(node, leaf);
    }
  }

  const Slot slot = slots_[row];
  for (Link link = leaves_.link(slot / kLanes); link != kNone;
       link = nodes_.header(link / kLanes).link) {
    nodes_.Extend(link, leaves_.values(slot), leaves_.tags(slot));
  }
}

// Requires room in the leaf's parent.
void Tree::SplitLeaf(uint32_t leaf) {
  assert(nodes_.header(leaves_.link(leaf) / kLanes).count < kLanes);
  const uint32_t sibling = NewLeaf();
  for (LaneMask lanes = ChooseSplit(leaves_.block(leaf), leaves_.axes(), 1); lanes != 0;
       lanes ^= std::bit_floor(lanes)) {
    Transfer(leaf * kLanes + std::bit_width(lanes) - 1, sibling);
  }
  const Link link = leaves_.link(leaf);
  Detach(link);
  AttachLeaf(link / kLanes, leaf);
  AttachLeaf(link / kLanes, sibling);
}

void Tree::SplitNode(uint32_t node) {
  const int level = nodes_.header(node).height;
  if (node == root_) {
    root_ = nodes_.New(level + 1);
    Attach(root_, node);
  } else if (const uint32_t parent = nodes_.header(node).link / kLanes;
             nodes_.header(parent).count == kLanes) {
    SplitNode(parent);
  }

  const uint32_t sibling = nodes_.New(level);
  Attach(nodes_.header(node).link / kLanes, sibling);
  for (LaneMask lanes = ChooseSplit(nodes_.block(node), leaves_.axes(), kFewestChildrenAfterSplit);
       lanes != 0; lanes ^= std::bit_floor(lanes)) {
    const Link link = node * kLanes + std::bit_width(lanes) - 1;
    const uint32_t child = nodes_.child(link);
    Detach(link);
    Attach(sibling, child);
    if (level == 1) {
      RefitLeaf(child);
    } else {
      RefitNode(child);
    }
  }
  RefitNode(node);
  RefitNode(sibling);
}

}  // namespace ambit::core
