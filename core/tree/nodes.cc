#include "core/tree/nodes.h"

#include <algorithm>
#include <cassert>

#include "core/tree/measure.h"

namespace ambit::core {

void Nodes::Extend(Link link, const double* values, uint64_t tags) {
  double* lo = ranges(link);
  double* hi = lo + axes_ * kLanes;
  for (int i = 0; i < axes_ * kLanes; i += kLanes) {
    lo[i] = std::min(lo[i], values[i]);
    hi[i] = std::max(hi[i], values[i]);
  }
  nodes_[link / kLanes].any_tags[link % kLanes] |= tags;
  nodes_[link / kLanes].all_tags[link % kLanes] &= tags;
}

bool Nodes::Refit(uint32_t node, bool tagged) {
  assert(headers_[node].count > 0 && headers_[node].link != kNone);
  const NodeHeader& self = headers_[node];
  Bounds bounds;
  Enclose(block(node), axes_, self.count, bounds);
  bool changed = false;
  const double* range = ranges(self.link);
  for (int i = 0; i < 2 * axes_; ++i) changed |= range[i * kLanes] != bounds[i];
  SetBounds(self.link, bounds);
  if (!tagged) return changed;

  const TagSummary tags = JoinTags(block(node), self.count);
  const Node& parent = nodes_[self.link / kLanes];
  changed |= parent.any_tags[self.link % kLanes] != tags.any ||
             parent.all_tags[self.link % kLanes] != tags.all;
  SetTags(self.link, tags);
  return changed;
}

uint32_t Nodes::New(int height) {
  auto node = static_cast<uint32_t>(headers_.size());
  if (free_.empty()) {
    headers_.push_back({});
    nodes_.push_back({});
    ranges_.resize(ranges_.size() + 2 * axes_ * kLanes);
    std::fill_n(ranges(node * kLanes), 2 * axes_ * kLanes, 0.0);
  } else {
    node = free_.back();
    free_.pop_back();
  }
  headers_[node] = {.height = static_cast<uint8_t>(height)};
  return node;
}

void Nodes::Clear() {
  headers_.clear();
  nodes_.clear();
  ranges_.clear();
  free_.clear();
}

Link Nodes::Append(uint32_t node, uint32_t child) {
  assert(headers_[node].count < kLanes);
  const int lane = headers_[node].count++;
  nodes_[node].children[lane] = child;
  return node * kLanes + lane;
}

uint32_t Nodes::Erase(Link link) {
  const uint32_t parent = link / kLanes;
  const uint32_t last = --headers_[parent].count;
  if (last == link % kLanes) return kNone;
  double* range = ranges(link);
  const double* moved = ranges(parent * kLanes + last);
  for (int i = 0; i < 2 * axes_ * kLanes; i += kLanes) range[i] = moved[i];
  Node& node = nodes_[parent];
  SetTags(link, {node.any_tags[last], node.all_tags[last]});
  return node.children[link % kLanes] = node.children[last];
}

}  // namespace ambit::core
