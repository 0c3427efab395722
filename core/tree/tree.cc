// Writes, which change the leaves and note what Settle() must repair.
#include "core/tree/tree.h"

#include <algorithm>

#include "core/base/dimensions.h"

namespace ambit::core {
namespace {

constexpr size_t kParallelMoves = 8192;
constexpr size_t kPrefetchMoves = 16;

}  // namespace

Tree::Tree(int dimensions) : leaves_(dimensions), nodes_(dimensions), root_(nodes_.New(1)) {}

Slot Tree::Add(Row row, EntityId id) {
  if (row == slots_.size()) slots_.push_back(kNone);
  ++size_;
  return slots_[row] = leaves_.Append(LooseLeafWithRoom(), id, row);
}

void Tree::Remove(Row row) {
  Mark(slots_[row] / kLanes, kShrunk);
  Erase(slots_[row]);
  slots_[row] = kNone;
  --size_;
}

void Tree::SetCenter(Slot slot, const double* center) {
  double* values = leaves_.values(slot);
  for (int axis = 0; axis < dimensions(); ++axis) values[axis * kLanes] = center[axis];
  Mark(slot / kLanes, kMoved);
}

void Tree::SetRadius(Slot slot, double radius) {
  leaves_.values(slot)[dimensions() * kLanes] = radius;
  Mark(slot / kLanes, kMoved);
}

void Tree::SetTags(Slot slot, uint64_t tags) {
  leaves_.set_tags(slot, tags);
  Mark(slot / kLanes, kRetagged);
}

void Tree::SetCenters(std::span<const Slot> slots, const double* centers, ThreadPool& pool) {
  if (slots.empty() || size_ == 0) return;
  // Each thread takes the moves that land in its own share of the leaves, in order.
  const size_t shares = slots.size() > kParallelMoves ? pool.threads() : 1;
  const size_t share_slots = (leaves_.size() + shares - 1) / shares * kLanes;
  pool.ParallelFor(shares, 1, [&](size_t first_share, size_t end_share, int /*worker*/) {
    const size_t first = first_share * share_slots;
    const size_t length = (end_share - first_share) * share_slots;
    WithDimensions(dimensions(), [&](auto dimensions) {
      double* const blocks = leaves_.values(0);
      const auto values = [&](size_t slot) {
        return blocks + slot / kLanes * (dimensions + 1) * kLanes + slot % kLanes;
      };
      for (size_t i = 0; i < slots.size(); ++i) {
        const Slot later = slots[std::min(i + kPrefetchMoves, slots.size() - 1)];
        if (later - first < length) {
          for (int axis = 0; axis < dimensions; ++axis) {
            __builtin_prefetch(values(later) + axis * kLanes, 1);
          }
        }
        if (slots[i] - first >= length) continue;
        for (int axis = 0; axis < dimensions; ++axis) {
          values(slots[i])[axis * kLanes] = centers[i * dimensions + axis];
        }
      }
    });
  });

  if (slots.size() > 2 * leaves_.size()) {
    for (uint32_t leaf = 0; leaf < leaves_.size(); ++leaf) Mark(leaf, kMoved);
    return;
  }
  for (const Slot slot : slots) {
    if (slot != kNone) Mark(slot / kLanes, kMoved);
  }
}

void Tree::Mark(uint32_t leaf, uint8_t change) {
  if (changes_[leaf] == 0) {
    if (leaves_.link(leaf) == kNone) return;
    changed_leaves_.push_back(leaf);
  }
  changes_[leaf] |= change;
}

uint32_t Tree::NewLeaf() {
  const uint32_t leaf = leaves_.New();
  if (leaf == changes_.size()) changes_.push_back(0);
  return leaf;
}

uint32_t Tree::LooseLeafWithRoom() {
  if (loose_leaves_.empty() || leaves_.count(loose_leaves_.back()) == kLanes) {
    loose_leaves_.push_back(NewLeaf());
  }
  return loose_leaves_.back();
}

void Tree::Transfer(Slot slot, uint32_t leaf) {
  slots_[leaves_.row(slot)] = leaves_.AppendCopy(leaf, leaves_, slot);
  Erase(slot);
}

void Tree::Erase(Slot slot) {
  const Row moved = leaves_.Erase(slot);
  if (moved != kNone) slots_[moved] = slot;
}

}  // namespace ambit::core
