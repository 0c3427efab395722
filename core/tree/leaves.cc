#include "core/tree/leaves.h"

#include <algorithm>

#include "core/tree/measure.h"

namespace ambit::core {
namespace {

// A wider fence means fewer changes of leaf, and leaves that overlap more.
constexpr double kFenceSlack = 1.0 / 8;
// As a share of the sum of a fence's sides.
constexpr double kFarthestCarry = 1.0 / 4;

double Slack(const double* bounds, int axes) {
  double longest = 0;
  for (int axis = 0; axis < axes; ++axis) {
    longest = std::max(longest, bounds[axes + axis] - bounds[axis]);
  }
  return longest * kFenceSlack;
}

}  // namespace

void Leaves::SetFence(uint32_t leaf, const Bounds& bounds) {
  const double slack = Slack(bounds.data(), axes_);
  double* fence = &fences_[size_t{leaf} * 2 * axes_];
  for (int axis = 0; axis < axes_; ++axis) {
    fence[axis] = bounds[axis] - slack;
    fence[axes_ + axis] = bounds[axes_ + axis] + slack;
  }
}

std::optional<double> Leaves::CarryFence(uint32_t leaf, const Bounds& bounds) {
  const double* fence = this->fence(leaf);
  double before = 0;
  double overhang = 0;
  for (int axis = 0; axis < axes_; ++axis) {
    before += fence[axes_ + axis] - fence[axis];
    overhang = std::max(
        {overhang, fence[axis] - bounds[axis], bounds[axes_ + axis] - fence[axes_ + axis]});
  }
  if (!(overhang < before * kFarthestCarry)) return std::nullopt;
  SetFence(leaf, bounds);
  double after = 0;
  for (int axis = 0; axis < axes_; ++axis) after += fence[axes_ + axis] - fence[axis];
  return after / before - 1;
}

void Leaves::StretchFence(uint32_t leaf, Slot slot) {
  double* fence = &fences_[size_t{leaf} * 2 * axes_];
  const double slack = Slack(fence, axes_) / 2;
  for (int axis = 0; axis < axes_; ++axis) {
    const double value = values(slot)[axis * kLanes];
    if (value < fence[axis]) fence[axis] = value - slack;
    if (value > fence[axes_ + axis]) fence[axes_ + axis] = value + slack;
  }
}

void Leaves::Measure(uint32_t leaf, Bounds& bounds) const {
  Enclose(block(leaf), axes_, count(leaf), bounds);
}

TagSummary Leaves::SummarizeTags(uint32_t leaf) const { return JoinTags(block(leaf), count(leaf)); }

uint32_t Leaves::New() {
  if (free_.empty()) {
    const auto leaf = static_cast<uint32_t>(size());
    Resize(leaf + 1);
    Wipe(leaf);
    return leaf;
  }
  const uint32_t leaf = free_.back();
  free_.pop_back();
  return leaf;
}

void Leaves::Free(uint32_t leaf) {
  links_[leaf] = kNone;
  free_.push_back(leaf);
}

void Leaves::Reset(size_t count) {
  free_.clear();
  Resize(0);
  Resize(count);
}

void Leaves::Wipe(uint32_t leaf) {
  std::fill_n(values(leaf * kLanes), axes_ * kLanes, 0.0);
  std::fill_n(&tags_[leaf * kLanes], kLanes, 0);
  counts_[leaf] = 0;
  links_[leaf] = kNone;
}

Slot Leaves::Append(uint32_t leaf, EntityId id, Row row) {
  const Slot slot = leaf * kLanes + counts_[leaf]++;
  ids_[slot] = id;
  rows_[slot] = row;
  return slot;
}

Slot Leaves::AppendCopy(uint32_t leaf, const Leaves& from, Slot source) {
  const Slot slot = leaf * kLanes + counts_[leaf]++;
  Copy(slot, from, source);
  return slot;
}

Row Leaves::Erase(Slot slot) {
  const uint32_t leaf = slot / kLanes;
  const Slot last = leaf * kLanes + --counts_[leaf];
  if (last == slot) return kNone;
  Copy(slot, *this, last);
  return rows_[slot];
}

void Leaves::Resize(size_t count) {
  values_.resize(count * axes_ * kLanes);
  ids_.resize(count * kLanes);
  tags_.resize(count * kLanes);
  rows_.resize(count * kLanes);
  counts_.resize(count);
  links_.resize(count);
  fences_.resize(count * 2 * axes_);
}

void Leaves::Copy(Slot to, const Leaves& from, Slot source) {
  double* copy = values(to);
  const double* original = from.values(source);
  for (int axis = 0; axis < axes_; ++axis) copy[axis * kLanes] = original[axis * kLanes];
  ids_[to] = from.ids_[source];
  tags_[to] = from.tags_[source];
  rows_[to] = from.rows_[source];
}

}  // namespace ambit::core
