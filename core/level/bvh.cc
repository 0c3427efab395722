// Builds a Bvh from the top down, by the surface area heuristic over bins (Wald, 2007).
#include "core/level/bvh.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <limits>
#include <span>
#include <utility>

namespace ambit::core {
namespace {

// Three axes and a spare lane.
using Float4 = float __attribute__((vector_size(16)));
using Int4 = int32_t __attribute__((vector_size(16)));

constexpr float kFar = std::numeric_limits<float>::infinity();
constexpr int kMostBins = 16;
// A larger set is binned by a sample of about so many.
constexpr size_t kMostBinned = 512;
// Below this many levels, sets are halved, which leaves room for kMostItems within kMostLevels.
constexpr int kLevelsByArea = 28;
// An item's number rides in its spare lane. This bit makes that a normal float, which is quick.
constexpr uint32_t kNormalBit = 1U << 30;

struct FloatBox {
  void Add(const FloatBox& other) {
    lo = other.lo < lo ? other.lo : lo;
    hi = other.hi > hi ? other.hi : hi;
  }
  Float4 twice_center() const { return lo + hi; }
  // Half of it. Doubles keep it finite.
  double area() const {
    const Float4 size = hi - lo;
    return double{size[0]} * (size[1] + size[2]) + double{size[1]} * size[2];
  }
  uint32_t item() const { return std::bit_cast<uint32_t>(float{lo[3]}) & ~kNormalBit; }

  Float4 lo = {kFar, kFar, kFar, kFar};
  Float4 hi = -lo;
};

// Some items, which lie together in the builder's list.
struct ItemSet {
  void Add(const FloatBox& item) {
    box.Add(item);
    centers.Add({item.twice_center(), item.twice_center()});
  }

  std::span<FloatBox> items;
  FloatBox box;
  FloatBox centers;
};

using TwoSets = std::pair<ItemSet, ItemSet>;

ItemSet SetOf(std::span<FloatBox> items) {
  ItemSet set{items};
  for (const FloatBox& item : items) set.Add(item);
  return set;
}

TwoSets SplitAt(std::span<FloatBox> items, size_t first) {
  return {SetOf(items.first(first)), SetOf(items.subspan(first))};
}

TwoSets Halve(const ItemSet& set) {
  const Float4 spread = set.centers.hi - set.centers.lo;
  const int axis = spread[0] >= std::max(spread[1], spread[2]) ? 0 : spread[1] >= spread[2] ? 1 : 2;
  const size_t half = set.items.size() / 2;
  std::ranges::nth_element(set.items, set.items.begin() + half, {},
                           [axis](const FloatBox& item) { return item.twice_center()[axis]; });
  return SplitAt(set.items, half);
}

template <int kBins>
TwoSets SplitByArea(const ItemSet& set) {
  const Float4 spread = set.centers.hi - set.centers.lo;
  Float4 scale = {};
  for (int axis = 0; axis < 3; ++axis) {
    if (spread[axis] > 1e-30F) scale[axis] = 0.999F * kBins / spread[axis];
  }
  const auto bins_of = [&](const FloatBox& item) {
    return __builtin_convertvector((item.twice_center() - set.centers.lo) * scale, Int4);
  };
  std::array<std::array<FloatBox, kBins>, 3> boxes;
  std::array<std::array<uint32_t, kBins>, 3> counts{};
  const size_t stride = set.items.size() / kMostBinned | 1;
  for (size_t i = 0; i < set.items.size(); i += stride) {
    const Int4 bins = bins_of(set.items[i]);
    for (int axis = 0; axis < 3; ++axis) {
      boxes[axis][bins[axis]].Add(set.items[i]);
      ++counts[axis][bins[axis]];
    }
  }

  // Items fill whole nodes.
  const auto weight = [stride](size_t count) {
    const size_t nodes = (count * stride + Bvh::kWidth - 1) / Bvh::kWidth;
    return static_cast<double>(nodes);
  };
  double least = std::numeric_limits<double>::infinity();
  int best_axis = 0;
  int best_bin = 0;
  for (int axis = 0; axis < 3; ++axis) {
    // An empty side has an infinite area and a count of 0, so its cost is NaN, and never least.
    std::array<double, kBins> above;
    FloatBox side;
    uint32_t count = 0;
    for (int bin = kBins - 1; bin > 0; --bin) {
      side.Add(boxes[axis][bin]);
      above[bin] = side.area() * weight(count += counts[axis][bin]);
    }
    side = {};
    count = 0;
    for (int bin = 1; bin < kBins; ++bin) {
      side.Add(boxes[axis][bin - 1]);
      const double cost = side.area() * weight(count += counts[axis][bin - 1]) + above[bin];
      if (cost < least) std::tie(least, best_axis, best_bin) = std::tuple(cost, axis, bin);
    }
  }
  if (best_bin == 0) return Halve(set);

  // Which side an item is on follows no pattern, so this does not branch on it.
  FloatBox* next = set.items.data();
  for (FloatBox& place : set.items) {
    const FloatBox item = std::exchange(place, *next);
    *next = item;
    next += bins_of(item)[best_axis] < best_bin ? 1 : 0;
  }
  return SplitAt(set.items, next - set.items.data());
}

// Returns the node's index. The set has 1 item or more.
uint32_t AddNode(const ItemSet& set, int level, Buffer<Bvh::Node>& nodes) {
  constexpr size_t kWidth = Bvh::kWidth;
  assert(level < Bvh::kMostLevels);
  std::array<ItemSet, kWidth> parts = {set};
  size_t count = 1;
  const auto rank = [level](const ItemSet& part) -> double {
    if (part.items.size() <= kWidth) return -1;
    return level < kLevelsByArea ? part.box.area() : static_cast<double>(part.items.size());
  };
  for (; count < kWidth; ++count) {
    ItemSet& largest = *std::ranges::max_element(std::span(parts).first(count), {}, rank);
    if (largest.items.size() <= kWidth) break;
    std::tie(largest, parts[count]) = level >= kLevelsByArea ? Halve(largest)
                                      : largest.items.size() < 4 * kMostBins
                                          ? SplitByArea<kMostBins / 2>(largest)
                                          : SplitByArea<kMostBins>(largest);
  }

  const size_t index = nodes.size();
  nodes.resize(index + 1);
  Bvh::Node node;
  size_t lane = 0;
  const auto put = [&](const FloatBox& box, uint32_t child) {
    for (int axis = 0; axis < 3; ++axis) {
      node.bounds[2 * kWidth * axis + lane] = box.lo[axis];
      node.bounds[2 * kWidth * axis + kWidth + lane] = box.hi[axis];
    }
    node.children[lane++] = child;
  };
  // The smallest parts go straight into this node while it has room.
  std::ranges::sort(std::span(parts).first(count), {},
                    [](const ItemSet& part) { return part.items.size(); });
  for (size_t i = 0; i < count; ++i) {
    if (lane + parts[i].items.size() + (count - i - 1) <= kWidth) {
      for (const FloatBox& item : parts[i].items) put(item, Bvh::kItem | item.item());
    } else {
      put(parts[i].box, AddNode(parts[i], level + 1, nodes));
    }
  }
  while (lane < kWidth) put({}, 0);
  nodes[index] = node;
  return index;
}

}  // namespace

Bvh::Bvh(size_t items, const Box3& bounds, absl::FunctionRef<Box3(size_t)> box_of)
    : bounds_(bounds) {
  assert(items <= kMostItems);
  if (items == 0) return;
  const Vec3 center = bounds.center();
  Buffer<FloatBox> boxes;
  boxes.resize(items);
  for (size_t item = 0; item < items; ++item) {
    const Box3 box = box_of(item);
    const auto rounded = [&center](const Vec3& point, double way, float spare) {
      const Vec3 own = point - center;
      const Vec3 out = own + (Abs(own) * 0x1p-22 + Vec3::All(1e-30)) * way;
      return Float4{static_cast<float>(out[0]), static_cast<float>(out[1]),
                    static_cast<float>(out[2]), spare};
    };
    boxes[item] = {
        rounded(box.lo, -1, std::bit_cast<float>(static_cast<uint32_t>(item) | kNormalBit)),
        rounded(box.hi, 1, 0)};
  }
  AddNode(SetOf(boxes), 0, nodes_);
}

}  // namespace ambit::core
