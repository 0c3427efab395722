#include "core/watch/ranks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <functional>

#include "core/base/dimensions.h"
#include "core/body/solid.h"
#include "core/body/vectors.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/watch/ranks.cc"
#include "hwy/foreach_target.h"

#include "core/distance/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// Up to these sizes, comparing every pair is quicker than branching on the order.
constexpr size_t kMostKeysPaired = 160;
constexpr size_t kMostIdsPaired = 48;

}  // namespace

void MeasureAll(const Leaves& leaves, const double* origin, std::span<const Slot> slots,
                double* distances) {
  constexpr size_t kChunk = 128;
  HWY_ALIGN std::array<double, kChunk> radii;
  const double* const blocks = leaves.blocks();
  WithDimensions(leaves.axes() - 1, [&](auto dimensions) HWY_ATTR {
    std::array<double, kRoomFor<decltype(dimensions)>> from;
    for (int axis = 0; axis < dimensions; ++axis) from[axis] = origin[axis];
    for (size_t first = 0; first < slots.size(); first += kChunk) {
      const size_t count = std::min(kChunk, slots.size() - first);
      double* const out = distances + first;
      for (size_t i = 0; i < count; ++i) {
        const size_t slot = slots[first + i];
        const double* const values = blocks + slot + slot / kLanes * kLanes * dimensions;
        out[i] =
            SumOfSquares(dimensions, [&](int axis) { return values[axis * kLanes] - from[axis]; });
        radii[i] = values[dimensions * kLanes];
      }
#pragma omp simd
      for (size_t i = 0; i < count; ++i) out[i] = std::max(0.0, std::sqrt(out[i]) - radii[i]);
    }
  });
}

double FarthestOf(std::span<const double> distances) {
  constexpr size_t kStep = hn::MaxLanes(kDoubles);
  Doubles farthest = Splat(0);
  if (distances.size() < kStep) return distances.empty() ? 0 : std::ranges::max(distances);
  for (size_t i = 0; i < distances.size(); i += kStep) {
    farthest =
        hn::Max(farthest, hn::LoadU(kDoubles, &distances[std::min(i, distances.size() - kStep)]));
  }
  return hn::GetLane(hn::MaxOfLanes(kDoubles, farthest));
}

ScoreCounts GrowAll(std::span<double> scores, const double* distances, const double* priorities,
                    uint64_t* keys) {
  uint64_t unlisted = 0;
  uint64_t lowest_bits = 0;
  const auto grow = [&](auto priority_of) HWY_ATTR {
    double* const values = scores.data();
#pragma omp simd reduction(+ : unlisted) reduction(| : lowest_bits)
    for (size_t i = 0; i < scores.size(); ++i) {
      const auto before = std::bit_cast<uint64_t>(values[i]);
      lowest_bits |= before & (0 - before);
      values[i] += std::copysign(priority_of(i) / (1 + distances[i]), values[i]);
      keys[i] = std::bit_cast<uint64_t>(values[i]);
      unlisted += before >> 63;
    }
  };
  priorities == nullptr ? grow([](size_t /*i*/) { return 1.0; })
                        : grow([priorities](size_t i) { return priorities[i]; });
  // Only in a new member's first score is the sign the lowest bit.
  return {unlisted, lowest_bits >> 63 != 0};
}

// Lists each key whose high half fewer than `count` others exceed, and returns the list's end. Each
// buffer needs room for 16 more than the keys.
uint32_t* PickByHighHalf(std::span<const uint64_t> keys, size_t count, uint64_t guess,
                         int32_t* coarse, uint32_t* indexes, uint32_t* picked) {
  constexpr int kStep = hn::MaxLanes(kInts);
  constexpr int kVectors = kLanes / kStep;
  auto size = static_cast<uint32_t>(keys.size());
  const auto high_half = [](uint64_t key) { return static_cast<int32_t>(key >> 32 ^ 1U << 31); };
  const auto lanes_from = [&size](uint32_t first) {
    return FirstLanes(std::min<uint32_t>(size - first, kLanes));
  };
  int32_t* const all = reinterpret_cast<int32_t*>(picked);
#pragma omp simd
  for (size_t i = 0; i < size; ++i) all[i] = high_half(keys[i]);
  std::fill_n(all + size, kLanes, 0);
  uint32_t* end = indexes;
  for (int32_t least = high_half(guess); end < indexes + count; least = INT32_MIN) {
    end = indexes;
    for (uint32_t first = 0; first < size; first += kLanes) {
      const LaneMask lanes =
          lanes_from(first) & ~LanesWhere(kInts, [&](int lane) AMBIT_SIMD_LAMBDA {
            return hn::Load(kInts, all + first + lane) < hn::Set(kInts, least);
          });
      StoreLanes(picked + first, lanes, reinterpret_cast<uint32_t*>(coarse) + (end - indexes));
      end = StoreSetLanes(first, lanes, end);
    }
  }
  size = end - indexes;

  if (size > kMostKeysPaired) {
    std::nth_element(coarse, coarse + count - 1, coarse + size, std::greater());
    return std::copy_if(indexes, end, picked,
                        [&](uint32_t i) { return high_half(keys[i]) >= coarse[count - 1]; });
  }
  std::fill_n(coarse + size, kLanes, 0);
  for (uint32_t first = 0; first < size; first += kLanes) {
    Ints own[kVectors];
    Ints room[kVectors];
    for (int v = 0; v < kVectors; ++v) {
      own[v] = hn::Load(kInts, coarse + first + v * kStep);
      room[v] = hn::Set(kInts, static_cast<int32_t>(count));
    }
#pragma GCC unroll 4
    for (uint32_t i = 0; i < size; ++i) {
      const Ints other = hn::Set(kInts, coarse[i]);
      for (int v = 0; v < kVectors; ++v) room[v] = room[v] + hn::VecFromMask(kInts, other > own[v]);
    }
    const LaneMask lanes = LanesWhere(
        kInts, [&](int lane) AMBIT_SIMD_LAMBDA { return room[lane / kStep] > hn::Zero(kInts); });
    picked = StoreLanes(indexes + first, lanes & lanes_from(first), picked);
  }
  return picked;
}

void SortDistinct(std::span<const EntityId> ids, EntityId* sorted) {
  if (ids.size() > kMostIdsPaired) return std::sort(sorted, std::ranges::copy(ids, sorted).out);
  constexpr hn::CappedTag<int64_t, kLanes> kLongs;
  constexpr int kStep = hn::MaxLanes(kLongs);
  constexpr int kVectors = kLanes / kStep;
  HWY_ALIGN std::array<int64_t, kMostIdsPaired> keys;
  HWY_ALIGN std::array<int64_t, kMostIdsPaired> places;
  for (size_t i = 0; i < ids.size(); ++i) keys[i] = static_cast<int64_t>(ids[i] ^ 1ULL << 63);
  std::fill(keys.begin() + ids.size(), keys.begin() + (ids.size() + kLanes - 1) / kLanes * kLanes,
            0);
  for (size_t first = 0; first < ids.size(); first += kLanes) {
    hn::Vec<decltype(kLongs)> below[kVectors];
    for (int v = 0; v < kVectors; ++v) below[v] = hn::Zero(kLongs);
    for (size_t i = 0; i < ids.size(); ++i) {
      const auto other = hn::Set(kLongs, keys[i]);
      for (int v = 0; v < kVectors; ++v) {
        below[v] =
            below[v] - hn::VecFromMask(kLongs, hn::Load(kLongs, &keys[first + v * kStep]) > other);
      }
    }
    for (int v = 0; v < kVectors; ++v) hn::Store(below[v], kLongs, &places[first + v * kStep]);
  }
  for (size_t i = 0; i < ids.size(); ++i) sorted[places[i]] = ids[i];
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(MeasureAll);
HWY_EXPORT(FarthestOf);
HWY_EXPORT(GrowAll);
HWY_EXPORT(PickByHighHalf);
HWY_EXPORT(SortDistinct);

void MeasureDistances(const Scene& scene, const double* origin, std::span<const Slot> slots,
                      double* distances) {
  if (!scene.has_bodies()) {
    return HWY_DYNAMIC_DISPATCH(MeasureAll)(scene.tree().leaves(), origin, slots, distances);
  }
  for (const Slot slot : slots) *distances++ = SurfaceDistance(scene.SolidAt(slot), origin);
}

void MeasuredMembers::Complete(const Scene& scene, const double* origin,
                               std::span<const Row> members) {
  const size_t known = size();
  slots.resize(members.size());
  distances.resize(members.size());
  const Tree& tree = scene.tree();
  std::ranges::transform(members.subspan(known), slots.begin() + known,
                         [&tree](Row row) { return tree.slot(row); });
  MeasureDistances(scene, origin, std::span(slots).subspan(known), distances.data() + known);
}

double Farthest(std::span<const double> distances) {
  return HWY_DYNAMIC_DISPATCH(FarthestOf)(distances);
}

ScoreCounts GrowScores(std::span<double> scores, const double* distances, const double* priorities,
                       uint64_t* keys) {
  return HWY_DYNAMIC_DISPATCH(GrowAll)(scores, distances, priorities, keys);
}

std::span<const uint32_t> TopSelector::Select(std::span<const uint64_t> keys, size_t count,
                                              absl::FunctionRef<EntityId(uint32_t)> id_of,
                                              uint64_t guess) {
  assert(count > 0 && count < keys.size());
  const size_t room = keys.size() + kLanes;
  uint32_t* const picked = picked_.Room(room);
  uint32_t* const end = HWY_DYNAMIC_DISPATCH(PickByHighHalf)(keys, count, guess, coarse_.Room(room),
                                                             indexes_.Room(room), picked);
  std::nth_element(picked, picked + count, end, [&](uint32_t a, uint32_t b) {
    return keys[a] != keys[b] ? keys[a] > keys[b] : id_of(a) < id_of(b);
  });
  return {picked, count};
}

void SortIds(std::span<const EntityId> ids, EntityId* sorted) {
  HWY_DYNAMIC_DISPATCH(SortDistinct)(ids, sorted);
}

}  // namespace ambit::core
#endif
