#include "core/query/search/nearby.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/query/search/nearby.cc"
#include "hwy/foreach_target.h"

#include "core/query/search/best_first-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// A visitor for BestFirstSearch, to which every key is 0.
template <typename Dimensions>
struct NearbyVisitor {
  static constexpr bool kBestFirst = false;

  double bound() const { return 0; }

  HWY_INLINE LaneMask Children(uint32_t /*node*/, const RangeBlock& children, double* least) const {
    std::fill_n(least, kLanes, 0);
    return Touching(children);
  }

  HWY_INLINE LaneMask Members(uint32_t /*leaf*/, const EntityBlock& members) const {
    return Touching(members);
  }

  HWY_INLINE void Visit(uint32_t leaf, const EntityBlock& /*members*/, LaneMask lanes) {
    found.EndAt(StoreSetLanes(leaf * kLanes, lanes, found.Room(kLanes)));
  }

  HWY_INLINE LaneMask Touching(const RangeBlock& block) const {
    return MaybeWithin(
        kernel, dimensions,
        [&](int axis, int lane) AMBIT_SIMD_LAMBDA {
          return GapTo(block, axis, lane, vicinity.lo[axis], vicinity.hi[axis]);
        },
        [&](int lane)
            AMBIT_SIMD_LAMBDA { return ReachOf(block, dimensions, lane, vicinity.radius); });
  }

  const Dimensions dimensions;
  const Vicinity vicinity;
  const Kernel kernel;
  Buffer<Slot>& found;
};

}  // namespace

void SearchNearby(const Scene& scene, const Vicinity& vicinity, RegionFilter& filter, Kernel kernel,
                  Buffer<Slot>& found) {
  WithDimensions(scene.dimensions(), [&](auto dimensions) HWY_ATTR {
    NearbyVisitor<decltype(dimensions)> visitor{dimensions, vicinity, kernel, found};
    BestFirstSearch(scene, filter, visitor).Run();
  });
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(SearchNearby);

void FindNearby(const Scene& scene, const Vicinity& vicinity, RegionFilter& filter, Kernel kernel,
                Buffer<Slot>& found) {
  found.clear();
  HWY_DYNAMIC_DISPATCH(SearchNearby)(scene, vicinity, filter, kernel, found);
}

}  // namespace ambit::core
#endif
