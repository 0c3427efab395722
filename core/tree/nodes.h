#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/buffer.h"
#include "core/base/prefetch.h"
#include "core/region/block.h"
#include "core/tree/layout.h"

namespace ambit::core {

// Up to 16 children, in its first lanes. They are leaves if its height is 1, and nodes otherwise.
struct alignas(64) Node {
  std::array<uint32_t, kLanes> children;
  std::array<uint64_t, kLanes> any_tags;
  std::array<uint64_t, kLanes> all_tags;
};
static_assert(sizeof(Node) == 5 * 64);

// Kept apart from Node so that all of them stay in cache.
struct NodeHeader {
  Link link = kNone;
  uint8_t count = 0;
  uint8_t height = 0;
  bool stale = false;  // Its range in its parent needs refitting.
};

// The tree's inner nodes, in one pool. A node holds its children's ranges, axis by axis.
class Nodes {
 public:
  explicit Nodes(int dimensions) : axes_(dimensions + 1) {}

  // Counts freed nodes too.
  size_t size() const { return headers_.size(); }

  NodeHeader& header(uint32_t node) { return headers_[node]; }
  const NodeHeader& header(uint32_t node) const { return headers_[node]; }
  const uint32_t* children(uint32_t node) const { return nodes_[node].children.data(); }
  uint32_t child(Link link) const { return nodes_[link / kLanes].children[link % kLanes]; }

  RangeBlock block(uint32_t node) const {
    const double* lo = &ranges_[size_t{node} * 2 * axes_ * kLanes];
    return {lo, lo + axes_ * kLanes, nodes_[node].any_tags.data(), nodes_[node].all_tags.data()};
  }

  // A child's low ends and then its high ends, each at [i * kLanes].
  const double* ranges(Link link) const {
    return &ranges_[size_t{link / kLanes} * 2 * axes_ * kLanes + link % kLanes];
  }
  double* ranges(Link link) { return const_cast<double*>(std::as_const(*this).ranges(link)); }
  void SetBounds(Link link, const Bounds& bounds) {
    double* range = ranges(link);
    for (int i = 0; i < 2 * axes_; ++i) range[i * kLanes] = bounds[i];
  }
  void SetTags(Link link, TagSummary tags) {
    nodes_[link / kLanes].any_tags[link % kLanes] = tags.any;
    nodes_[link / kLanes].all_tags[link % kLanes] = tags.all;
  }
  // Grows a child's range to hold an entity, whose value on an axis is at [axis * kLanes].
  void Extend(Link link, const double* values, uint64_t tags);
  // Sets a node's range in its parent from its children's, and returns whether that changed it.
  // Requires that it has a parent and children. Unless `tagged`, every tag in the tree is 0 and
  // always has been.
  bool Refit(uint32_t node, bool tagged);

  // Returns a node with no children and no parent.
  uint32_t New(int height);
  void Free(uint32_t node) { free_.push_back(node); }
  void Clear();

  // Adds a child, whose range is yet to be set, to a node that has room.
  Link Append(uint32_t node, uint32_t child);
  // Removes a child by moving the node's last over it. Returns the child that moved, or kNone.
  uint32_t Erase(Link link);

  void PrefetchRanges(uint32_t node) const { FetchLines(block(node).lo, 2 * axes_ * kLanes); }
  void Prefetch(uint32_t node) const {
    PrefetchRanges(node);
    PrefetchTags(node);
  }
  void PrefetchTags(uint32_t node) const {
    FetchLine(&nodes_[node].any_tags);
    FetchLine(&nodes_[node].all_tags);
  }
  void PrefetchForRefit(uint32_t node, bool tagged) {
    PrefetchRanges(node);
    if (tagged) FetchLines(nodes_[node].any_tags.data(), 2 * kLanes);
    const Link link = headers_[node].link;
    for (int i = 0; link != kNone && i < 2 * axes_; ++i) FetchLine(ranges(link) + i * kLanes);
  }
  void PrefetchChildren(uint32_t node) const { FetchLine(&nodes_[node].children); }

 private:
  int axes_;
  Buffer<NodeHeader> headers_;
  Buffer<Node> nodes_;
  Buffer<double> ranges_;  // For each node, a column for each low end and each high end.
  Buffer<uint32_t> free_;
};

}  // namespace ambit::core
