#include "core/query/search/nearest_kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/query/search/nearest_kernels.cc"
#include "hwy/foreach_target.h"

#include "core/query/search/best_first-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// SurfaceDistance() for a sphere whose value on an axis is at [axis * kLanes].
template <typename Dimensions>
HWY_INLINE double SphereDistance(Dimensions dimensions, const double* values,
                                 const double* origin) {
  double sum = 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    const double gap = values[axis * kLanes] - origin[axis];
    sum += gap * gap;
  }
  return std::max(0.0, std::sqrt(sum) - values[dimensions * kLanes]);
}

// A vector of what `value` gives for each lane from `first` on.
template <typename Tag, typename Value>
HWY_INLINE hn::Vec<Tag> Collect(Tag tag, int first, const Value& value) {
  constexpr int kWidth = hn::MaxLanes(Tag());
  if constexpr (kWidth == 1) {
    return hn::LoadU(tag, value(first));
#if HWY_TARGET != HWY_SCALAR
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, Collect(half, first + kWidth / 2, value), Collect(half, first, value));
#endif
  }
}

// SphereDistance() for each slot, a vector at a time, since square roots are slow.
template <typename Dimensions>
HWY_INLINE void MeasureSpheres(Dimensions dimensions, const Leaves& leaves, const double* origin,
                               std::span<const Slot> slots, double* distances) {
  constexpr size_t kStep = hn::MaxLanes(kDoubles);
  const double* const blocks = leaves.blocks();
  const auto values_of = [&](Slot slot) {
    return blocks + size_t{slot / kLanes} * (dimensions + 1) * kLanes + slot % kLanes;
  };
  if (slots.size() < kStep) {
    for (const Slot slot : slots)
      *distances++ = SphereDistance(dimensions, values_of(slot), origin);
    return;
  }
  for (size_t next = 0; next < slots.size(); next += kStep) {
    const size_t first = std::min(next, slots.size() - kStep);
    std::array<const double*, kStep> values;
    for (size_t i = 0; i < kStep; ++i) values[i] = values_of(slots[first + i]);
    const auto column = [&](int axis) AMBIT_SIMD_LAMBDA {
      return Collect(kDoubles, 0, [&](int i) { return values[i] + axis * kLanes; });
    };
    Doubles sum = Splat(0);
    for (int axis = 0; axis < dimensions; ++axis) {
      const Doubles gap = column(axis) - Splat(origin[axis]);
      sum = sum + gap * gap;
    }
    hn::StoreU(hn::Max(hn::Sqrt(sum) - column(dimensions), Splat(0)), kDoubles, distances + first);
  }
}

// A visitor for BestFirstSearch, whose keys are distances.
template <typename Dimensions>
struct NearestVisitor {
  static constexpr bool kBestFirst = true;

  double bound() const { return around.by_distance ? nearest.bound() : around.range; }

  // A member's own formula on the most favourable values. Rounding is monotone, so no member is
  // nearer.
  HWY_INLINE LaneMask Children(uint32_t /*node*/, const RangeBlock& children, double* least) const {
    return LanesWhere(kDoubles, [&](int lane) AMBIT_SIMD_LAMBDA {
      Doubles sum = Splat(0);
      for (int axis = 0; axis < dimensions; ++axis) {
        const Doubles gap = GapTo(children, axis, lane, around.origin[axis], around.origin[axis]);
        sum = sum + gap * gap;
      }
      const Doubles distance = hn::Sqrt(sum) - Column(children.hi, dimensions, lane);
      hn::Store(distance, kDoubles, least + lane);
      return distance <= Splat(bound());
    });
  }

  HWY_INLINE int Choose(uint32_t node, const double* least, LaneMask left) const {
    const int nearest_lane = LeastLane(least, left);
    if (least_ids.empty()) return nearest_lane;
    const double key = around.by_distance ? std::max(least[nearest_lane], 0.0) : 0;
    const EntityId* const ids = &least_ids[node * kLanes];
    const LaneMask tied = !around.by_distance ? left : MembersWhere(0, left, [&](size_t lane) {
      return least[lane] <= key;
    });
    const int lane = LeastLane(ids, tied);
    return nearest.Admits(key, ids[lane]) ? lane : -1;
  }

  HWY_INLINE LaneMask Members(uint32_t /*leaf*/, const EntityBlock& members) const {
    const double distance = bound();
    return MaybeWithin(
        kernel, dimensions,
        [&](int axis, int lane) AMBIT_SIMD_LAMBDA {
          return Column(members.lo, axis, lane) - Splat(around.origin[axis]);
        },
        [&](int lane) AMBIT_SIMD_LAMBDA { return ReachOf(members, dimensions, lane, distance); });
  }

  HWY_INLINE void Visit(uint32_t leaf, const EntityBlock& members, LaneMask lanes) {
    const LaneMask bodies = lanes != 0 && scene.has_bodies() ? scene.BodyLanes(leaf) : 0;
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const Slot slot = leaf * kLanes + lane;
      double distance = SphereDistance(dimensions, members.lo + lane, around.origin);
      if (distance > bound()) continue;
      if ((bodies >> lane & 1) != 0) distance = SurfaceDistance(scene.SolidAt(slot), around.origin);
      if (distance > around.range) continue;
      nearest.Offer({around.by_distance ? distance : 0, scene.tree().leaves().ids()[slot], slot});
    }
  }

  const Dimensions dimensions;
  const Scene& scene;
  const Neighborhood around;
  const Kernel kernel;
  const std::span<const EntityId> least_ids;
  Ranking& nearest;
};

// Up to this many entities are sorted by counting, for each, how many are nearer. That takes no
// branch.
constexpr int kFew = 256;

// Requires at most kFew slots. Returns false, leaving `distances` as they were, if two are equal in
// float.
HWY_INLINE bool SortFew(std::span<const Slot> slots, Slot* sorted, double* distances) {
  assert(slots.size() <= kFew);
  constexpr int kStep = hn::MaxLanes(kFloats);
  constexpr int kVectors = kLanes / kStep;
  const int count = static_cast<int>(slots.size());
  std::array<double, kFew> unsorted;
  HWY_ALIGN std::array<float, kFew + kLanes> keys;
  HWY_ALIGN std::array<int32_t, kFew> ranks;
  std::fill_n(&keys[count], kLanes, 0);
  for (int i = 0; i < count; ++i) keys[i] = static_cast<float>(unsorted[i] = distances[i]);
  for (int first = 0; first < count; first += kLanes) {
    Ints nearer[kVectors];
    for (Ints& each : nearer) each = hn::Zero(kInts);
    for (int i = 0; i < count; ++i) {
      for (int vector = 0; vector < kVectors; ++vector) {
        const auto behind =
            hn::Set(kFloats, keys[i]) < hn::Load(kFloats, &keys[first + vector * kStep]);
        nearer[vector] = nearer[vector] - hn::VecFromMask(kInts, hn::RebindMask(kInts, behind));
      }
    }
    for (int vector = 0; vector < kVectors; ++vector) {
      hn::Store(nearer[vector], kInts, &ranks[first + vector * kStep]);
    }
  }
  // Two that tie share the lower rank, which leaves the total short.
  int total = 0;
  for (int i = 0; i < count; ++i) {
    sorted[ranks[i]] = slots[i];
    distances[ranks[i]] = unsorted[i];
    total += ranks[i];
  }
  if (total == count * (count - 1) / 2) return true;
  std::copy_n(unsorted.begin(), count, distances);
  return false;
}

}  // namespace

void SearchNearest(const Scene& scene, const Neighborhood& neighborhood, RegionFilter& filter,
                   Kernel kernel, std::span<const EntityId> least_ids, Ranking& nearest) {
  WithDimensions(scene.dimensions(), [&](auto dimensions) HWY_ATTR {
    NearestVisitor<decltype(dimensions)> visitor{dimensions, scene,     neighborhood,
                                                 kernel,     least_ids, nearest};
    BestFirstSearch(scene, filter, visitor).Run();
  });
}

void MeasureAndSort(const Scene& scene, const double* origin, std::span<const Slot> slots,
                    size_t limit, Ranking& scratch, Slot* sorted, double* distances) {
  const Leaves& leaves = scene.tree().leaves();
  if (scene.has_bodies() || scene.advanced()) {
    for (size_t i = 0; i < slots.size(); ++i) {
      distances[i] = SurfaceDistance(scene.SolidAt(slots[i]), origin);
    }
  } else {
    WithDimensions(scene.dimensions(), [&](auto dimensions) HWY_ATTR {
      MeasureSpheres(dimensions, leaves, origin, slots, distances);
    });
  }
  if (slots.size() <= kFew && SortFew(slots, sorted, distances)) return;

  scratch.Start(limit, std::numeric_limits<double>::infinity());
  for (size_t i = 0; i < slots.size(); ++i) {
    scratch.Offer({distances[i], leaves.ids()[slots[i]], slots[i]});
  }
  for (const Ranking::Entry& entry : scratch.Finish()) {
    *sorted++ = entry.slot;
    *distances++ = entry.key;
  }
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(SearchNearest);
HWY_EXPORT(MeasureAndSort);

void NearestDescent::Start(const Scene& scene, SharedSets& sets, Kernel kernel) {
  scene_ = &scene;
  sets_ = &sets;
  kernel_ = kernel;
  least_ids_ = {};
  ties_before_ = ranking_.ties();
}

std::span<const Ranking::Entry> NearestDescent::Find(const Neighborhood& neighborhood, size_t limit,
                                                     RegionFilter& filter) {
  const Tree& tree = scene_->tree();
  if (least_ids_.empty() && 4 * (ranking_.ties() - ties_before_) > tree.size()) {
    least_ids_ = sets_->LeastIds(tree);
  }
  ranking_.Start(limit, neighborhood.range);
  // A descent would mark so few in the tree before it began.
  constexpr size_t kMostToList = 128;
  listed_.clear();
  if (filter.FindInList(kMostToList, listed_)) {
    for (const Slot slot : listed_) {
      const double distance = SurfaceDistance(scene_->SolidAt(slot), neighborhood.origin);
      if (distance > neighborhood.range) continue;
      ranking_.Offer({neighborhood.by_distance ? distance : 0, tree.leaves().ids()[slot], slot});
    }
    return ranking_.Finish();
  }
  HWY_DYNAMIC_DISPATCH(SearchNearest)(*scene_, neighborhood, filter, kernel_, least_ids_, ranking_);
  return ranking_.Finish();
}

void SortByDistance(const Scene& scene, const double* origin, std::span<const Slot> slots,
                    size_t limit, Ranking& scratch, Slot* sorted, double* distances) {
  HWY_DYNAMIC_DISPATCH(MeasureAndSort)(scene, origin, slots, limit, scratch, sorted, distances);
}

}  // namespace ambit::core
#endif
