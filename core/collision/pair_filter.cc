#include "core/collision/pair_filter.h"

#include <bit>
#include <cassert>

namespace ambit::core {

void PairFilter::Start(const Job& job, std::span<const Layer> layers) {
  tree_ = &job.scene.tree();
  layers_ = layers;
  filter_.Start(job);
  filter_.Bind({.index = 0, .anchor = kNone});
  filtered_ = !filter_.passes_all();
  if (!filtered_) return;
  members_.resize(tree_->leaves().size());
  MarkPassing(tree_->root(), /*inside=*/false, job.stop);
}

PairFilter::Partners PairFilter::PartnersOf(uint64_t tags) const {
  assert(has_layers());
  Partners partners;
  const auto add = [&](uint64_t own, uint64_t other) {
    if (own != 0 && (own & tags) == 0) return;
    partners.anyone |= other == 0;
    partners.tags |= other;
  };
  for (const Layer& layer : layers_) {
    add(layer.tags, layer.other_tags);
    add(layer.other_tags, layer.tags);
  }
  return partners;
}

LaneMask PairFilter::MarkPassing(uint32_t node, bool inside, StopToken& stop) {
  const NodeHeader header = tree_->nodes().header(node);
  const LaneMask all = stop.Poll() ? 0 : FirstLanes(header.count);
  const Verdict verdict = inside ? Verdict::Exactly(all) : filter_.Children(node, all);
  LaneMask occupied = 0;
  for (LaneMask lanes = verdict.maybe & all; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const uint32_t child = tree_->nodes().child(node * kLanes + lane);
    const bool sure = (verdict.sure >> lane & 1) != 0;
    LaneMask passing = 0;
    if (header.height > 1) {
      passing = MarkPassing(child, sure, stop);
    } else {
      const LaneMask members = FirstLanes(tree_->leaves().count(child));
      passing = members_[child] = sure ? members : filter_.Members(child, members);
    }
    if (passing != 0) occupied |= LaneMask{1} << lane;
  }
  if (node >= children_.size()) children_.resize(node + 1);
  return children_[node] = occupied;
}

}  // namespace ambit::core
