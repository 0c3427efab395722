#include "core/tree/leaves.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>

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

// Copies the values of a column, whose leaves are `stride` apart, to `sorted` in `order`.
template <typename T>
void GatherColumn(const T* column, size_t stride, std::span<const Slot> order, std::byte* sorted) {
  constexpr size_t kPrefetchValues = 96;
  const auto value = [=](size_t i) {
    return column + order[i] / kLanes * stride + order[i] % kLanes;
  };
  for (size_t i = 0; i < order.size(); ++i) {
    if (i + kPrefetchValues < order.size()) FetchLine(value(i + kPrefetchValues));
    std::memcpy(sorted + i * sizeof(T), value(i), sizeof(T));
  }
}

}  // namespace

void Leaves::SetTags(Slot slot, uint64_t tags) {
  if (!tagged_) {
    if (tags == 0) return;
    tags_.assign(size() * kLanes, 0);
    tagged_ = true;
  }
  tags_[slot] = tags;
}

LaneMask Leaves::flagged(uint32_t leaf) const {
  if (flags_.empty()) return 0;
  static_assert(std::endian::native == std::endian::little);
  // Multiplying gathers the low bit of each byte into the top byte.
  constexpr uint64_t kGather = 0x0102040810204080;
  std::array<uint64_t, 2> halves;
  std::memcpy(halves.data(), &flags_[leaf * kLanes], kLanes);
  return (halves[0] * kGather >> 56 | halves[1] * kGather >> 56 << 8) & FirstLanes(count(leaf));
}

void Leaves::SetFlag(Slot slot, bool flag) {
  if (flags_.empty() && flag) flags_.assign(size() * kLanes, 0);
  if (!flags_.empty()) flags_[slot] = flag ? 1 : 0;
}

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
  assert(count(leaf) > 0);
  Enclose(block(leaf), axes_, count(leaf), bounds);
}

TagSummary Leaves::SummarizeTags(uint32_t leaf) const {
  assert(count(leaf) > 0);
  return JoinTags(block(leaf), count(leaf));
}

uint32_t Leaves::New() {
  if (free_.empty()) {
    const auto leaf = static_cast<uint32_t>(size());
    Resize(leaf + 1);
    std::fill_n(values(leaf * kLanes), axes_ * kLanes, 0.0);
    if (tagged_) std::fill_n(&tags_[leaf * kLanes], kLanes, 0);
    if (!flags_.empty()) std::fill_n(&flags_[leaf * kLanes], kLanes, 0);
    std::fill_n(&rows_[leaf * kLanes], kLanes, 0);
    counts_[leaf] = 0;
    links_[leaf] = kNone;
    return leaf;
  }
  const uint32_t leaf = free_.back();
  free_.pop_back();
  return leaf;
}

void Leaves::Free(uint32_t leaf) {
  assert(count(leaf) == 0);
  links_[leaf] = kNone;
  free_.push_back(leaf);
}

// One column at a time, so that it needs room for a column rather than for a second tree.
void Leaves::Rearrange(std::span<const Slot> order, std::span<const Subdivider::Cell> cells,
                       Buffer<uint64_t>& scratch, ThreadPool& pool) {
  Resize(std::max(size(), cells.size()));
  scratch.resize(order.size() + kLanes);
  auto* const sorted = reinterpret_cast<std::byte*>(scratch.data());
  const auto start = [&](size_t leaf) { return leaf == 0 ? 0 : cells[leaf - 1].end; };
  const auto rearrange = [&]<typename T>(T* column, size_t stride) {
    pool.ParallelFor(order.size(), kParallelLeaves * kLanes,
                     [=](size_t begin, size_t end, int /*worker*/) {
                       GatherColumn(column, stride, order.subspan(begin, end - begin),
                                    sorted + begin * sizeof(T));
                     });
    // Unused lanes get the next leaf's values, and the last leaf's get these.
    std::memset(sorted + order.size() * sizeof(T), 0, kLanes * sizeof(T));
    pool.ParallelFor(cells.size(), kParallelLeaves, [=](size_t begin, size_t end, int /*worker*/) {
      for (size_t leaf = begin; leaf < end; ++leaf) {
        std::memcpy(column + leaf * stride, sorted + start(leaf) * sizeof(T), kLanes * sizeof(T));
      }
    });
  };
  if (!order.empty()) {
    for (int axis = 0; axis < axes_; ++axis) rearrange(&values_[axis * kLanes], axes_ * kLanes);
    rearrange(ids_.data(), kLanes);
    if (tagged_) rearrange(tags_.data(), kLanes);
    if (!flags_.empty()) rearrange(flags_.data(), kLanes);
    rearrange(rows_.data(), kLanes);
  }

  const bool shrinks = cells.size() < size() / 2;
  Resize(cells.size());
  free_.clear();
  for (size_t leaf = 0; leaf < cells.size(); ++leaf) {
    counts_[leaf] = cells[leaf].end - start(leaf);
    links_[leaf] = kNone;
  }
  if (shrinks) *this = Leaves(*this);  // A copy has no spare capacity.
}

Slot Leaves::Append(uint32_t leaf, EntityId id, Row row) {
  assert(count(leaf) < kLanes);
  const Slot slot = leaf * kLanes + counts_[leaf]++;
  ids_[slot] = id;
  rows_[slot] = row;
  return slot;
}

Slot Leaves::AppendCopy(uint32_t leaf, Slot source) {
  assert(count(leaf) < kLanes);
  const Slot slot = leaf * kLanes + counts_[leaf]++;
  Copy(slot, source);
  return slot;
}

Row Leaves::Erase(Slot slot) {
  const uint32_t leaf = slot / kLanes;
  const Slot last = leaf * kLanes + --counts_[leaf];
  if (last == slot) return kNone;
  Copy(slot, last);
  return rows_[slot];
}

void Leaves::Resize(size_t count) {
  values_.resize(count * axes_ * kLanes);
  ids_.resize(count * kLanes);
  if (tagged_) tags_.resize(count * kLanes);
  if (!flags_.empty()) flags_.resize(count * kLanes);
  rows_.resize(count * kLanes);
  counts_.resize(count);
  links_.resize(count);
  fences_.resize(count * 2 * axes_);
}

void Leaves::Copy(Slot to, Slot source) {
  double* copy = values(to);
  const double* original = values(source);
  for (int axis = 0; axis < axes_; ++axis) copy[axis * kLanes] = original[axis * kLanes];
  ids_[to] = ids_[source];
  if (tagged_) tags_[to] = tags_[source];
  if (!flags_.empty()) flags_[to] = flags_[source];
  rows_[to] = rows_[source];
}

}  // namespace ambit::core
