#include "core/query/filters/slot_set.h"

namespace ambit::core {

void SlotSet::AddAll(const Tree& tree, std::span<const Slot> slots) {
  for (size_t i = 0; i < slots.size();) {
    BlockLanes members{slots[i] / kLanes, 0};
    for (; i < slots.size() && slots[i] / kLanes == members.block; ++i) {
      members.lanes |= LaneMask{1} << slots[i] % kLanes;
    }
    Add(tree, members);
  }
}

void SlotSet::Add(const Tree& tree, BlockLanes members) {
  uint16_t& held = leaves_.Edit(members.block, tree.leaves().size());
  bool first = held == 0;
  held |= members.lanes;
  bool full = held == FirstLanes(tree.leaves().count(members.block));
  for (Link link = tree.leaves().link(members.block); first || full;) {
    const uint32_t node = link / kLanes;
    const LaneMask lane = LaneMask{1} << link % kLanes;
    Verdict& verdict = nodes_.Edit(node, tree.nodes().size());
    first = verdict.maybe == 0;
    verdict = verdict | Verdict{lane, full ? lane : 0};
    if (node == tree.root()) return;
    const NodeHeader header = tree.nodes().header(node);
    full = verdict.sure == FirstLanes(header.count);
    link = header.link;
  }
}

}  // namespace ambit::core
