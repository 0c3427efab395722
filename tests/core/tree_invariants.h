#pragma once

#include <algorithm>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/tree/tree.h"

namespace ambit::core {
namespace tree_invariants {

inline absl::Status Require(bool holds, const char* invariant, uint32_t where) {
  return holds ? absl::OkStatus() : absl::InternalError(absl::StrCat(invariant, ", at ", where));
}

// The range at `link` is exactly that of the first `count` lanes of `block`.
inline absl::Status CheckRange(const Tree& tree, Link link, const RangeBlock& block, int count) {
  AMBIT_RETURN_IF_ERROR(Require(count >= 1 && count <= kLanes, "a child has 1 to 16 lanes", link));
  const RangeBlock parent = tree.nodes().block(link / kLanes);
  const int lane = link % kLanes;
  for (int column = 0; column < tree.leaves().axes() * kLanes; column += kLanes) {
    const double lo = *std::min_element(block.lo + column, block.lo + column + count);
    const double hi = *std::max_element(block.hi + column, block.hi + column + count);
    AMBIT_RETURN_IF_ERROR(Require(parent.lo[column + lane] == lo && parent.hi[column + lane] == hi,
                                  "ranges are tight", link));
  }
  TagSummary tags;
  for (int i = 0; i < count; ++i)
    tags = {tags.any | block.any_tags[i], tags.all & block.all_tags[i]};
  return Require(parent.any_tags[lane] == tags.any && parent.all_tags[lane] == tags.all,
                 "tag summaries are tight", link);
}

inline absl::Status CheckLeaf(const Tree& tree, Link link, uint32_t leaf) {
  const Leaves& leaves = tree.leaves();
  AMBIT_RETURN_IF_ERROR(Require(leaves.link(leaf) == link, "a leaf knows its parent", link));
  for (Slot slot = leaf * kLanes; slot < leaf * kLanes + leaves.count(leaf); ++slot) {
    AMBIT_RETURN_IF_ERROR(Require(tree.slot(leaves.row(slot)) == slot, "rows find slots", slot));
    for (int axis = 0; axis < leaves.axes(); ++axis) {
      const double value = leaves.values(slot)[axis * kLanes];
      const double* fence = leaves.fence(leaf);
      AMBIT_RETURN_IF_ERROR(Require(fence[axis] <= value && value <= fence[leaves.axes() + axis],
                                    "members are inside the fence", slot));
    }
  }
  return CheckRange(tree, link, leaves.block(leaf), leaves.count(leaf));
}

inline absl::Status CheckNode(const Tree& tree, uint32_t node, size_t& entities) {
  const NodeHeader& header = tree.nodes().header(node);
  AMBIT_RETURN_IF_ERROR(Require(!header.stale, "no node is stale", node));
  for (Link link = node * kLanes; link < node * kLanes + header.count; ++link) {
    const uint32_t child = tree.nodes().child(link);
    if (header.height == 1) {
      AMBIT_RETURN_IF_ERROR(CheckLeaf(tree, link, child));
      entities += tree.leaves().count(child);
      continue;
    }
    const NodeHeader& below = tree.nodes().header(child);
    AMBIT_RETURN_IF_ERROR(Require(below.link == link && below.height == header.height - 1,
                                  "a node knows its parent, and is one lower", link));
    AMBIT_RETURN_IF_ERROR(CheckRange(tree, link, tree.nodes().block(child), below.count));
    AMBIT_RETURN_IF_ERROR(CheckNode(tree, child, entities));
  }
  return absl::OkStatus();
}

}  // namespace tree_invariants

// Checks every invariant of a settled tree. It reads everything.
inline absl::Status Validate(const Tree& tree) {
  using tree_invariants::Require;
  const uint32_t root = tree.root();
  size_t entities = 0;
  AMBIT_RETURN_IF_ERROR(tree_invariants::CheckNode(tree, root, entities));
  AMBIT_RETURN_IF_ERROR(Require(tree.nodes().header(root).link == kNone, "the root is free", root));
  return Require(entities == tree.size(), "every entity is reachable", root);
}

}  // namespace ambit::core
