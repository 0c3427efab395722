#include "core/query/filters/slot_set.h"

namespace ambit::core {

void SlotSet::AddAll(const Tree& tree, std::span<const Slot> slots) {
  for (size_t i = 0; i < slots.size();) {
    const uint32_t leaf = slots[i] / kLanes;
    LaneMask members = 0;
    for (; i < slots.size() && slots[i] / kLanes == leaf; ++i) {
      members |= LaneMask{1} << slots[i] % kLanes;
    }
    Add(tree, leaf, members);
  }
}

void SlotSet::Add(const Tree& tree, uint32_t leaf, LaneMask members) {
  LaneMask& held = leaves_[leaf];
  bool first = held == 0;
  held |= members;
  bool full = held == FirstLanes(tree.leaves().count(leaf));
  for (Link link = tree.leaves().link(leaf); first || full;) {
    const uint32_t node = link / kLanes;
    const LaneMask lane = LaneMask{1} << link % kLanes;
    Verdict& verdict = nodes_[node];
    first = verdict.maybe == 0;
    verdict = verdict | Verdict{lane, full ? lane : 0};
    if (node == tree.root()) return;
    const NodeHeader header = tree.nodes().header(node);
    full = verdict.sure == FirstLanes(header.count);
    link = header.link;
  }
}

}  // namespace ambit::core
