#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "core/level/bvh.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/level/bvh_search.cc"
#include "hwy/foreach_target.h"

#include "core/distance/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<float, Bvh::kWidth> kBoxFloats;
constexpr int kBoxStep = hn::MaxLanes(kBoxFloats);
using BoxFloats = hn::Vec<decltype(kBoxFloats)>;

constexpr size_t kStackSize = Bvh::kWidth * (Bvh::kMostLevels + 1);

// How a beam runs along one axis, grown by more than any rounding in the test of a box. It is at a
// coordinate from `pace` times that plus `enter`, until the same plus `leave`.
struct Slab {
  // `margin` is MarginFor() the beam.
  HWY_INLINE static Slab Of(float from, float travel, float half, float margin) {
    // Moving a little on every axis keeps infinities, and so NaN, out of the test.
    const float speed = std::abs(travel) > margin / 8 ? std::abs(travel) : margin / 8;
    const float pace = 1 / speed;
    const float signed_pace = std::copysign(pace, travel);
    const float reach = (half + margin) * pace;
    return {signed_pace, -from * signed_pace - reach, -from * signed_pace + reach};
  }
  // `size` bounds the beam's start, its travel and its width together.
  HWY_INLINE static float MarginFor(float size) { return 0x1p-20F * size + 1e-12F; }

  float pace;
  float enter;
  float leave;
};

// The children that a beam meets by `until`. If `enter` is given, it gets when.
template <typename SlabOn>
HWY_INLINE uint32_t TestBoxes(const Bvh::Node& node, SlabOn slab_on, float until,
                              float* enter = nullptr) {
  uint32_t met = 0;
  for (int lane = 0; lane < Bvh::kWidth; lane += kBoxStep) {
    BoxFloats first = hn::Zero(kBoxFloats);
    BoxFloats last = hn::Set(kBoxFloats, until);
    for (size_t axis = 0; axis < 3; ++axis) {
      // `near` is where the side that the beam reaches first lies, among the axis's bounds.
      const auto [slab, near] = slab_on(axis);
      const auto time = [&, pace = slab.pace](size_t side, float offset) AMBIT_SIMD_LAMBDA {
        return hn::MulAdd(
            hn::Load(kBoxFloats, node.bounds.data() + 2 * axis * Bvh::kWidth + side + lane),
            hn::Set(kBoxFloats, pace), hn::Set(kBoxFloats, offset));
      };
      first = hn::Max(first, time(near, slab.enter));
      last = hn::Min(last, time(near ^ Bvh::kWidth, slab.leave));
    }
    if (enter != nullptr) hn::StoreU(first, kBoxFloats, enter + lane);
    met |= BitsOf(kBoxFloats, first <= last) << lane;
  }
  return met;
}

class FloatBeam {
 public:
  // Returns false if the beam surely meets nothing.
  HWY_INLINE bool Start(const Bvh& bvh, const Beam& beam) {
    const Box3& bounds = bvh.bounds();
    Vec3 from = beam.from - bounds.center();
    Vec3 travel = beam.travel;
    double size = Magnitude(from) + Magnitude(travel);
    double rounding = 0;
    // The margin grows with the beam, so only the part near the boxes is kept of a long one.
    if (size > 8 * Magnitude(bounds.hi - bounds.lo)) {
      double leave = 1;
      if (!beam.Clip(bounds, first_, leave)) return false;
      rounding = 0x1p-30 * size + 0x1p-48 * bounds.magnitude();
      from = from + travel * first_;
      travel = travel * (leave - first_);
      per_fraction_ = 1 / std::max(leave - first_, 1e-30);
      size = Magnitude(from) + Magnitude(travel);
    }
    const float margin = Slab::MarginFor(size + Magnitude(beam.half) + rounding);
    for (int axis = 0; axis < 3; ++axis) {
      slabs_[axis] = Slab::Of(from[axis], travel[axis], beam.half[axis] + rounding, margin);
      near_[axis] = std::signbit(travel[axis]) ? Bvh::kWidth : 0;
    }
    return true;
  }

  // A fraction of the whole beam, as Test() counts them.
  float Own(double fraction) const {
    return static_cast<float>(std::clamp((fraction - first_) * per_fraction_, 0.0, 1.0));
  }

  HWY_INLINE uint32_t Test(const Bvh::Node& node, float until, float* enter = nullptr) const {
    return TestBoxes(
        node, [this](size_t axis) { return std::pair(slabs_[axis], near_[axis]); }, until, enter);
  }

 private:
  double first_ = 0;
  double per_fraction_ = 1;
  std::array<Slab, 3> slabs_;
  std::array<size_t, 3> near_;
};

class FloatRays {
 public:
  HWY_INLINE FloatRays(const Bvh& bvh, const Segments& rays) {
    const Vec3 center = bvh.bounds().center();
    const Box3 area = {rays.area.lo - center, rays.area.hi - center};
    const auto error = static_cast<float>(rays.error);
    const float margin = Slab::MarginFor(area.magnitude() + Magnitude(area.hi - area.lo) + error);
    for (int axis = 0; axis < 3; ++axis) {
#pragma omp simd
      for (size_t i = 0; i < rays.size; ++i) {
        const double from = rays.from[axis][i];
        const Slab slab = Slab::Of(from - center[axis], rays.to[axis][i] - from, error, margin);
        paces_[axis][i] = slab.pace;
        enters_[axis][i] = slab.enter;
        leaves_[axis][i] = slab.leave;
        near_[axis][i] = slab.pace < 0 ? Bvh::kWidth : 0;
      }
    }
  }

  HWY_INLINE uint32_t Test(const Bvh::Node& node, size_t ray) const {
    const auto slab_on = [this, ray](size_t axis) {
      return std::pair(Slab{paces_[axis][ray], enters_[axis][ray], leaves_[axis][ray]},
                       size_t{near_[axis][ray]});
    };
    return TestBoxes(node, slab_on, 1);
  }

 private:
  Segments::Columns<float> paces_;
  Segments::Columns<float> enters_;
  Segments::Columns<float> leaves_;
  Segments::Columns<uint32_t> near_;
};

// Writes the children of the lanes that are set, and returns their end. Each has its number shifted
// up and joined with `low`, and keeps its mark of an item. Requires room for all.
template <int kShift = 0>
HWY_INLINE uint32_t* PushChildren(const Bvh::Node& node, uint32_t lanes, uint32_t* out,
                                  uint32_t low = 0) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  constexpr hn::FixedTag<uint32_t, Bvh::kWidth> kChildren;
  const hn::Rebind<uint8_t, decltype(kChildren)> bytes;
  const auto order = hn::PromoteTo(kChildren, hn::LoadU(bytes, kSetLanes[lanes].data()));
  auto children = hn::Load(kChildren, node.children.data());
  if constexpr (kShift > 0) {
    children = hn::ShiftLeft<kShift>(children) | (children & hn::Set(kChildren, Bvh::kItem)) |
               hn::Set(kChildren, low);
  }
  hn::StoreU(hn::TableLookupLanes(children, hn::IndicesFromVec(kChildren, order)), kChildren, out);
  return out + hwy::PopCount(lanes);
#else
  for (; lanes != 0; lanes &= lanes - 1) {
    const uint32_t child = node.children[std::countr_zero(lanes)];
    *out++ = child << kShift | (child & Bvh::kItem) | low;
  }
  return out;
#endif
}

// A task is a child above the number of a ray. Each round takes the latest, which are the deepest,
// so that a ray that is blocked ends soon.
void SearchBvhEach(const Bvh& bvh, const Segments& rays, Bvh::VisitEach visit) {
  constexpr size_t kRound = Bvh::kMostMeetings;
  const FloatRays boxes(bvh, rays);
  std::array<uint8_t, Segments::kMost> open;
  open.fill(1);
  std::array<uint32_t, Segments::kMost + kRound * kStackSize> stack;
  uint32_t* top = stack.data() + rays.size;
  std::iota(stack.data(), top, 0);
  const Bvh::Node* const nodes = bvh.nodes();
  while (top != stack.data()) {
    std::array<uint32_t, kRound> inner;
    std::array<uint32_t, kRound> items;
    size_t inner_count = 0;
    size_t item_count = 0;
    const size_t taken = std::min<size_t>(top - stack.data(), kRound);
    top -= taken;
    for (const uint32_t task : std::span(top, taken)) {
      const size_t is_open = open[task % Segments::kMost];
      const size_t is_item = task / Bvh::kItem;
      inner[inner_count] = task;
      items[item_count] = task & ~Bvh::kItem;
      inner_count += is_open & ~is_item;
      item_count += is_open & is_item;
    }
    // Apart, so that no write waits for the test before it.
    std::array<uint32_t, kRound> met;
    for (size_t i = 0; i < inner_count; ++i) {
      met[i] = boxes.Test(nodes[inner[i] >> Bvh::kRayBits], inner[i] % Segments::kMost);
    }
    for (size_t i = 0; i < inner_count; ++i) {
      top = PushChildren<Bvh::kRayBits>(nodes[inner[i] >> Bvh::kRayBits], met[i], top,
                                        inner[i] % Segments::kMost);
    }
    visit(std::span(items).first(item_count), open.data());
  }
}

bool SearchBvh(const Bvh& bvh, const Beam& beam, Bvh::Visit visit) {
  FloatBeam boxes;
  if (!boxes.Start(bvh, beam)) return false;
  std::array<uint32_t, kStackSize> stack;
  const Bvh::Node* const nodes = bvh.nodes();
  for (uint32_t* top = PushChildren(nodes[0], boxes.Test(nodes[0], 1), stack.data());
       top != stack.data();) {
    const uint32_t child = *--top;
    if ((child & Bvh::kItem) == 0) {
      top = PushChildren(nodes[child], boxes.Test(nodes[child], 1), top);
    } else if (visit(child & ~Bvh::kItem)) {
      return true;
    }
  }
  return false;
}

bool SearchBvhInOrder(const Bvh& bvh, const Beam& beam, const double& until, Bvh::Visit visit) {
  FloatBeam boxes;
  if (!boxes.Start(bvh, beam)) return false;
  struct Pending {
    uint32_t child;
    float enter;
  };
  std::array<Pending, kStackSize> stack;
  stack[0] = {0, 0};
  float bound = boxes.Own(until);
  for (Pending* top = stack.data() + 1; top != stack.data();) {
    const auto [child, enter] = *--top;
    if (enter > bound) continue;
    if ((child & Bvh::kItem) != 0) {
      if (visit(child & ~Bvh::kItem)) return true;
      bound = boxes.Own(until);
      continue;
    }
    const Bvh::Node& node = bvh.nodes()[child];
    std::array<float, Bvh::kWidth> enters;
    Pending* const first = top;
    for (uint32_t met = boxes.Test(node, bound, enters.data()); met != 0; met &= met - 1) {
      const int lane = std::countr_zero(met);
      Pending* place = top++;
      for (; place != first && place[-1].enter < enters[lane]; --place) *place = place[-1];
      *place = {node.children[lane], enters[lane]};
    }
  }
  return false;
}

}  // namespace
}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(SearchBvh);
HWY_EXPORT(SearchBvhInOrder);
HWY_EXPORT(SearchBvhEach);

bool Bvh::Search(const Beam& beam, Visit visit) const {
  return !nodes_.empty() && HWY_DYNAMIC_DISPATCH(SearchBvh)(*this, beam, visit);
}

void Bvh::SearchEach(const Segments& rays, VisitEach visit) const {
  if (!nodes_.empty()) HWY_DYNAMIC_DISPATCH(SearchBvhEach)(*this, rays, visit);
}

bool Bvh::SearchInOrder(const Beam& beam, const double& until, Visit visit) const {
  return !nodes_.empty() && HWY_DYNAMIC_DISPATCH(SearchBvhInOrder)(*this, beam, until, visit);
}

}  // namespace ambit::core
#endif
