#include "core/watch/slot_map.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/watch/slot_map.cc"
#include "hwy/foreach_target.h"

#include "core/distance/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

void RecordRows(const Leaves& leaves, const Row* before, Row* now, uint16_t* displaced) {
  const uint8_t* const counts = leaves.counts();
  const Row* rows = leaves.rows();
  for (size_t leaf = 0, end = leaves.size(); leaf < end; ++leaf) {
    const auto count = hn::Set(kInts, counts[leaf]);
    displaced[leaf] = kAllLanes ^ LanesWhere(kUnsigneds, [&](int lane) AMBIT_SIMD_LAMBDA {
                        const auto used = hn::RebindMask(kUnsigneds, hn::Iota(kInts, lane) < count);
                        const auto own = hn::IfThenElse(used, hn::Load(kUnsigneds, rows + lane),
                                                        hn::Set(kUnsigneds, kNone));
                        hn::Store(own, kUnsigneds, now + lane);
                        return own == hn::Load(kUnsigneds, before + lane);
                      });
    rows += kLanes;
    before += kLanes;
    now += kLanes;
  }
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(RecordRows);

uint32_t* SlotMap::ListUnsure(std::span<const Row> rows, const Slot* slots,
                              uint32_t* unsure) const {
  const Row* const now = rows_[current_].data();
  const uint16_t* const displaced = displaced_.data();
  const size_t size = rows_[current_].size();
  for (uint32_t i = 0; i < rows.size(); ++i) {
    const Slot slot = slots[i];
    *unsure = i;
    unsure += slot >= size ? 1
                           : (displaced[slot / kLanes] >> slot % kLanes & 1) |
                                 (now[slot] != rows[i] ? 1 : 0);
  }
  return unsure;
}

void SlotMap::Advance(const Tree& tree, const RowChanges& row_changes) {
  const size_t slots = tree.leaves().size() * kLanes;
  Buffer<Row>& before = rows_[current_];
  Buffer<Row>& now = rows_[current_ ^= 1];
  Extend(before, slots, kNone);
  now.resize(slots);
  displaced_.assign(before.size() / kLanes, kAllLanes);
  HWY_DYNAMIC_DISPATCH(RecordRows)(tree.leaves(), before.data(), now.data(), displaced_.data());
  // A newcomer may have both the row and the slot of one that has gone.
  for (const auto& [row, departure] : row_changes.departures()) {
    if (const Slot slot = tree.slot(row); slot != kNone) {
      displaced_[slot / kLanes] |= 1U << slot % kLanes;
    }
  }
  destinations_.resize(before.size());
  for (uint32_t leaf = 0; leaf < displaced_.size(); ++leaf) {
    for (LaneMask lanes = displaced_[leaf]; lanes != 0; lanes &= lanes - 1) {
      const Slot slot = leaf * kLanes + std::countr_zero(lanes);
      const Row row = before[slot];
      destinations_[slot] = row == kNone || row_changes.departed(row) ? kNone : tree.slot(row);
    }
  }
}

}  // namespace ambit::core
#endif
