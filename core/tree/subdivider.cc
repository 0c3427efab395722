#include "core/tree/subdivider.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "core/base/dimensions.h"

namespace ambit::core {
namespace {

// Keys are sorted in two passes, whose counters fit the first-level cache.
constexpr int kDigitBits = 11;
constexpr int kMaxAxisBits = 11;

// Points spaced by ever larger powers of two could otherwise be peeled off one by one.
constexpr uint32_t kMaxDepth = 256;

// Narrower than this, an axis cannot be scaled without overflow, and is as good as a point.
constexpr double kLeastExtent = 1e-290;

}  // namespace

void Subdivider::Run(const PointSource& source, uint32_t capacity) {
  source_ = source;
  capacity_ = capacity;
  cells_.clear();
  keys_.assign(order_.size(), 0);
  if (!order_.empty()) Divide(0, order_.size(), 1, 0);
}

void Subdivider::Divide(uint32_t begin, uint32_t end, uint32_t depth, uint32_t depth_before) {
  if (end - begin <= capacity_) return cells_.push_back({end, depth_before});

  if (depth > kMaxDepth || (keys_[begin] == keys_[end - 1] && !SortByNewKeys(begin, end))) {
    for (uint32_t at = begin; at < end; at += capacity_) {
      cells_.push_back({std::min(end, at + capacity_), at == begin ? depth_before : depth});
    }
    return;
  }

  const uint32_t bit = std::bit_floor(keys_[begin] ^ keys_[end - 1]);
  uint32_t cut = begin;
  for (uint32_t length = end - begin; length > 1; length -= length / 2) {
    cut += (keys_[cut + length / 2] & bit) == 0 ? length / 2 : 0;
  }
  ++cut;
  // Shifting the cut a little is better than making three cells of what fits in two.
  if (end - begin <= 2 * capacity_) {
    const uint32_t shifted = std::clamp(cut, end - capacity_, begin + capacity_);
    if (std::max(shifted, cut) - std::min(shifted, cut) <= capacity_ / 8) cut = shifted;
  }
  Divide(begin, cut, depth + 1, depth_before);
  Divide(cut, end, depth + 1, depth);
}

bool Subdivider::SortByNewKeys(uint32_t begin, uint32_t end) {
  const auto make_keys = [&](auto axes) { return MakeKeys(axes, begin, end); };
  // Four axes are three dimensions and a radius.
  const int bits = source_.axes == 4 ? make_keys(std::integral_constant<int, 4>())
                                     : WithDimensions(source_.axes, make_keys);
  if (bits > 0) RadixSort(begin, end, bits);
  return bits > 0;
}

// Returns how many bits the keys have.
template <typename Axes>
int Subdivider::MakeKeys(Axes axes, uint32_t begin, uint32_t end) {
  const PointSource source{source_.values, axes, source_.block_shift};
  std::array<double, kMaxAxes> lo{};
  std::array<double, kMaxAxes> hi{};
  for (int axis = 0; axis < axes; ++axis) {
    lo[axis] = hi[axis] = source.point(order_[begin])[axis << source.block_shift];
  }
  for (uint32_t i = begin; i < end; ++i) {
    const double* point = source.point(order_[i]);
    for (int axis = 0; axis < axes; ++axis) {
      const double value = point[axis << source.block_shift];
      lo[axis] = value < lo[axis] ? value : lo[axis];
      hi[axis] = value > hi[axis] ? value : hi[axis];
    }
  }

  // Each bit goes to the axis along which cells are longest, so a flat world wastes none on height.
  const int most_bits = std::min<int>(2 * kDigitBits, std::bit_width(end - begin) + 2);
  std::array<double, kMaxAxes> step{};
  std::array<uint32_t, kMaxAxes> places{};
  for (int axis = 0; axis < axes; ++axis) step[axis] = hi[axis] - lo[axis];
  int bits = 0;
  for (; bits < most_bits; ++bits) {
    const auto longest = std::max_element(step.begin(), step.begin() + int{axes}) - step.begin();
    if (step[longest] < kLeastExtent || std::popcount(places[longest]) == kMaxAxisBits) break;
    step[longest] /= 2;
    for (int axis = 0; axis < axes; ++axis) places[axis] <<= 1;
    places[longest] |= 1;
  }
  if (bits == 0) return 0;

  constexpr int kTableSize = (1 << kMaxAxisBits) + 1;
  spread_.resize(axes * kTableSize);
  std::array<double, kMaxAxes> scale{};
  for (int axis = 0; axis < axes; ++axis) {
    scale[axis] = places[axis] == 0 ? 0 : 1 / step[axis];
    uint32_t* table = &spread_[axis * kTableSize];
    const int steps = 1 << std::popcount(places[axis]);
    table[0] = 0;
    for (int i = 1; i < steps; ++i) table[i] = (table[i - 1] - places[axis]) & places[axis];
    table[steps] = places[axis];  // For the high end itself.
  }
  const uint32_t* spread = spread_.data();
  for (uint32_t i = begin; i < end; ++i) {
    const double* point = source.point(order_[i]);
    uint32_t key = 0;
    for (int axis = 0; axis < axes; ++axis) {
      const double steps = (point[axis << source.block_shift] - lo[axis]) * scale[axis];
      key |= spread[axis * kTableSize + static_cast<int>(steps)];
    }
    keys_[i] = key;
  }
  return bits;
}

void Subdivider::RadixSort(uint32_t begin, uint32_t end, int bits) {
  const int low_bits = (bits + 1) / 2;
  const uint32_t digits = 1U << low_bits;
  std::array<uint32_t, 1 << kDigitBits> low;
  std::array<uint32_t, 1 << kDigitBits> high;
  std::fill_n(low.begin(), digits, 0);
  std::fill_n(high.begin(), digits, 0);
  uint32_t* keys = keys_.data();
  uint32_t* order = order_.data();
  for (uint32_t i = begin; i < end; ++i) {
    ++low[keys[i] & (digits - 1)];
    ++high[keys[i] >> low_bits];
  }
  std::exclusive_scan(low.begin(), low.begin() + digits, low.begin(), uint32_t{0});
  std::exclusive_scan(high.begin(), high.begin() + digits, high.begin(), begin);

  half_sorted_.resize(end - begin);
  uint64_t* half_sorted = half_sorted_.data();
  for (uint32_t i = begin; i < end; ++i) {
    half_sorted[low[keys[i] & (digits - 1)]++] = uint64_t{keys[i]} << 32 | order[i];
  }
  for (const uint64_t entry : half_sorted_) {
    const auto key = static_cast<uint32_t>(entry >> 32);
    const uint32_t at = high[key >> low_bits]++;
    keys[at] = key;
    order[at] = static_cast<uint32_t>(entry);
  }
}

}  // namespace ambit::core
