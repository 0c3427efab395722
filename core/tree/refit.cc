#include "core/tree/refit.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/dimensions.h"
#include "core/base/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/tree/refit.cc"
#include "hwy/foreach_target.h"

#include "core/tree/measure-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// Which point each lane of a leaf takes. It is always one that exists.
struct alignas(64) Sources {
  std::array<uint32_t, kLanes> points;
};

#if HWY_TARGET != HWY_SCALAR
// Two axes of every second point, from the first on.
template <typename Tag, typename Point>
HWY_INLINE hn::Vec<Tag> LoadAxisPairs(Tag tag, const Point& point, int first) {
  constexpr int kWidth = hn::MaxLanes(Tag());
  if constexpr (kWidth == 2 && sizeof(*point(0)) == sizeof(float)) {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Tag>(), point(first)));
  } else if constexpr (kWidth == 2) {
    return hn::LoadU(tag, point(first));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, LoadAxisPairs(half, point, first + kWidth / 2),
                       LoadAxisPairs(half, point, first));
  }
}
#endif

// Each leaf goes through the steps of a pass in turn, this many leaves apart, so that each step
// finds in cache what the one before asked for.
constexpr size_t kGap = 5;

// If `kEveryRow`, each row has the point of its own number. A leaf's unused lanes then repeat its
// first, so that no later step depends on its count.
template <typename Dimensions, bool kEveryRow>
struct LeafPass {
  HWY_INLINE const uint32_t* PointsOf(uint32_t leaf) const {
    return kEveryRow ? leaves.rows(leaf) : by_slot + size_t{leaf} * kLanes;
  }

  HWY_INLINE void ListSources(uint32_t leaf, Sources& sources) const {
    const uint32_t* points = PointsOf(leaf);
    const auto count = hn::Set(kInts, leaves.count(leaf));
    for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(kInts)) {
      const auto own = hn::BitCast(kInts, hn::Load(kUnsigneds, points + lane));
      const auto taken =
          kEveryRow ? hn::IfThenElse(hn::Iota(kInts, lane) < count, own, hn::Set(kInts, points[0]))
                    : hn::Max(own, hn::Zero(kInts));
      hn::Store(hn::BitCast(kUnsigneds, taken), kUnsigneds, &sources.points[lane]);
    }
  }

  template <typename Real>
  HWY_INLINE void PrefetchPoints(const Real* points, const Sources& sources) const {
#pragma GCC unroll 16
    for (const size_t point : sources.points) {
      FetchLine(points + point * dimensions);
      FetchLine(points + point * dimensions + dimensions - 1);
    }
  }

  template <typename Real>
  HWY_INLINE void Fetch(const Real* points, const Sources& sources, uint32_t leaf) const {
    double* columns = leaves.values(leaf * kLanes);
    const uint32_t* const given = PointsOf(leaf);
#if HWY_TARGET != HWY_SCALAR
    if (dimensions > 1) {
#pragma GCC unroll 8
      for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(kDoubles)) {
        const auto store = [&](Doubles fetched, double* to) AMBIT_SIMD_LAMBDA {
          if constexpr (!kEveryRow) {
            // kNone is negative.
            const hn::Rebind<int32_t, decltype(kDoubles)> narrow;
            const auto own = hn::Load(narrow, reinterpret_cast<const int32_t*>(given) + lane);
            const auto stays = hn::PromoteTo(kDoubles, own) < Splat(0);
            fetched = hn::IfThenElse(stays, hn::Load(kDoubles, to), fetched);
          }
          hn::Store(fetched, kDoubles, to);
        };
        for (int next = 0; next < dimensions; next += 2) {
          // An odd axis at the end is read with the one before it.
          const int axis = std::min<int>(next, dimensions - 2);
          const auto point = [&](int i) {
            return points + size_t{sources.points[lane + i]} * dimensions + axis;
          };
          const Doubles even = LoadAxisPairs(kDoubles, point, 0);
          const Doubles odd = LoadAxisPairs(kDoubles, point, 1);
          double* to = columns + axis * kLanes + lane;
          if (axis == next) store(hn::InterleaveLower(kDoubles, even, odd), to);
          store(hn::InterleaveUpper(kDoubles, even, odd), to + kLanes);
        }
      }
      return;
    }
#endif
    for (int lane = 0; lane < kLanes; ++lane) {
      if (!kEveryRow && given[lane] == kNone) continue;
      const Real* point = points + size_t{sources.points[lane]} * dimensions;
      for (int axis = 0; axis < dimensions; ++axis) columns[axis * kLanes + lane] = point[axis];
    }
  }

  HWY_INLINE void PrefetchRange(Nodes& nodes, uint32_t leaf) const {
    FetchLines(leaves.columns(leaf), dimensions * kLanes);
    FetchLine(leaves.fence(leaf));
    const double* range = nodes.ranges(leaves.link(leaf));
    for (int axis = 0; axis < dimensions; ++axis) {
      FetchLine(range + axis * kLanes);
      FetchLine(range + (dimensions + 1 + axis) * kLanes);
    }
  }

  template <bool kFetched>
  HWY_INLINE Refitted SetRange(Nodes& nodes, uint32_t leaf) const {
    const int axes = dimensions + 1;
    const int count = leaves.count(leaf);
    const double* fence = leaves.fence(leaf);
    double* range = nodes.ranges(leaves.link(leaf));
    int escapes = int{count == 0};
    int changes = int{kFetched};
    for (int axis = 0; axis < dimensions; ++axis) {
      const double* column = leaves.columns(leaf) + axis * kLanes;
      const auto [lo, hi] = Extremes < kFetched && kEveryRow > (column, column, count);
      escapes |= int{lo < fence[axis]} | int{hi > fence[axes + axis]};
      changes |= int{lo != range[axis * kLanes]} | int{hi != range[(axes + axis) * kLanes]};
      range[axis * kLanes] = lo;
      range[(axes + axis) * kLanes] = hi;
    }
    return {.changed = changes != 0, .fenced = escapes == 0};
  }

  HWY_NOINLINE void Refit(std::span<const uint32_t> list, Nodes& nodes, OnRefit then) const {
    for (size_t i = 0; i < list.size(); ++i) {
      if (i + kGap < list.size()) PrefetchRange(nodes, list[i + kGap]);
      then(i, SetRange<false>(nodes, list[i]));
    }
  }

  template <typename Real>
  HWY_NOINLINE void FetchAndRefit(std::span<const uint32_t> list, const Real* points, Nodes& nodes,
                                  OnRefit then) const {
    std::array<Sources, std::bit_ceil(kGap + 2)> ring;
    for (size_t i = 0; i < list.size() + 2 * kGap; ++i) {
      if (i < list.size()) FetchLine(PointsOf(list[i]));
      // Before its turn, a step's index wraps round.
      if (const size_t at = i + 1 - kGap; at < list.size()) {
        ListSources(list[at], ring[at % ring.size()]);
      }
      if (const size_t at = i - kGap; at < list.size()) {
        PrefetchRange(nodes, list[at]);
        PrefetchPoints(points, ring[at % ring.size()]);
      }
      if (const size_t at = i - 2 * kGap; at < list.size()) {
        Fetch(points, ring[at % ring.size()], list[at]);
        then(at, SetRange<true>(nodes, list[at]));
      }
    }
  }

  Leaves& leaves;
  const Dimensions dimensions;
  const uint32_t* const by_slot = nullptr;
};

// Calls `body` with the pass that suits `centers`, and with their points.
template <typename Dimensions, typename Body>
HWY_INLINE void WithPass(Dimensions dimensions, SlotCenters centers, Leaves& leaves, Body body) {
  std::visit(
      [&](const auto* points) HWY_ATTR {
        if (centers.by_slot == nullptr) {
          return body(LeafPass<Dimensions, true>{leaves, dimensions}, points);
        }
        body(LeafPass<Dimensions, false>{leaves, dimensions, centers.by_slot}, points);
      },
      centers.points);
}

}  // namespace

void FetchOne(SlotCenters centers, uint32_t leaf, Leaves& leaves) {
  WithPass(leaves.axes() - 1, centers, leaves, [&](const auto& pass, const auto* points) HWY_ATTR {
    Sources sources;
    pass.ListSources(leaf, sources);
    pass.Fetch(points, sources, leaf);
  });
}

void RefitList(std::span<const uint32_t> list, std::optional<SlotCenters> centers, Leaves& leaves,
               Nodes& nodes, OnRefit then) {
  WithDimensions(leaves.axes() - 1, [&](auto dimensions) HWY_ATTR {
    if (!centers) {
      return LeafPass<decltype(dimensions), false>{leaves, dimensions}.Refit(list, nodes, then);
    }
    WithPass(dimensions, *centers, leaves, [&](const auto& pass, const auto* points) HWY_ATTR {
      pass.FetchAndRefit(list, points, nodes, then);
    });
  });
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(FetchOne);
HWY_EXPORT(RefitList);

void FetchCenters(SlotCenters centers, uint32_t leaf, Leaves& leaves) {
  HWY_DYNAMIC_DISPATCH(FetchOne)(centers, leaf, leaves);
}

void RefitCenters(std::span<const uint32_t> list, std::optional<SlotCenters> centers,
                  Leaves& leaves, Nodes& nodes, OnRefit then) {
  HWY_DYNAMIC_DISPATCH(RefitList)(list, centers, leaves, nodes, then);
}

}  // namespace ambit::core
#endif
