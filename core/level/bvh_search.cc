#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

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

// A beam in float, grown by more than any rounding in the test of a box.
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
    const double margin = 0x1p-20 * (size + Magnitude(beam.half)) + rounding + 1e-12;
    for (int axis = 0; axis < 3; ++axis) {
      // Moving a little on every axis keeps infinities, and so NaN, out of the test.
      const double speed = std::max(std::abs(travel[axis]), margin / 8);
      const double pace = 1 / speed;
      const double signed_pace = std::copysign(pace, travel[axis]);
      const double start = -from[axis] * signed_pace;
      const double reach = (beam.half[axis] + margin) * pace;
      near_[axis] = 2 * axis + static_cast<int>(std::signbit(travel[axis]));
      paces_[axis] = hn::Set(kBoxFloats, static_cast<float>(signed_pace));
      enters_[axis] = hn::Set(kBoxFloats, static_cast<float>(start - reach));
      leaves_[axis] = hn::Set(kBoxFloats, static_cast<float>(start + reach));
    }
    return true;
  }

  // A fraction of the whole beam, as Test() counts them.
  float Own(double fraction) const {
    return static_cast<float>(std::clamp((fraction - first_) * per_fraction_, 0.0, 1.0));
  }

  // The children that the beam meets by `until`. If `enter` is given, it gets when.
  HWY_INLINE uint32_t Test(const Bvh::Node& node, float until, float* enter = nullptr) const {
    uint32_t met = 0;
    for (int lane = 0; lane < Bvh::kWidth; lane += kBoxStep) {
      const auto time = [&](int side, int axis, const auto& offsets) AMBIT_SIMD_LAMBDA {
        return hn::MulAdd(hn::Load(kBoxFloats, &node.bounds[near_[axis] ^ side][lane]),
                          paces_[axis], offsets[axis]);
      };
      const BoxFloats first = hn::Max(hn::Max(time(0, 0, enters_), time(0, 1, enters_)),
                                      hn::Max(time(0, 2, enters_), hn::Zero(kBoxFloats)));
      const BoxFloats last = hn::Min(hn::Min(time(1, 0, leaves_), time(1, 1, leaves_)),
                                     hn::Min(time(1, 2, leaves_), hn::Set(kBoxFloats, until)));
      if (enter != nullptr) hn::StoreU(first, kBoxFloats, enter + lane);
      met |= BitsOf(kBoxFloats, first <= last) << lane;
    }
    return met;
  }

 private:
  double first_ = 0;
  double per_fraction_ = 1;
  std::array<int, 3> near_;  // The row of a node's bounds that the beam reaches first.
  BoxFloats paces_[3];
  BoxFloats enters_[3];
  BoxFloats leaves_[3];
};

// Writes the children of the lanes that are set, and returns their end. Requires room for all.
HWY_INLINE uint32_t* PushChildren(const Bvh::Node& node, uint32_t lanes, uint32_t* out) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  constexpr hn::FixedTag<uint32_t, Bvh::kWidth> kChildren;
  const hn::Rebind<uint8_t, decltype(kChildren)> bytes;
  const auto order = hn::PromoteTo(kChildren, hn::LoadU(bytes, kSetLanes[lanes].data()));
  hn::StoreU(hn::TableLookupLanes(hn::Load(kChildren, node.children.data()),
                                  hn::IndicesFromVec(kChildren, order)),
             kChildren, out);
  return out + hwy::PopCount(lanes);
#else
  for (; lanes != 0; lanes &= lanes - 1) *out++ = node.children[std::countr_zero(lanes)];
  return out;
#endif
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

bool Bvh::Search(const Beam& beam, Visit visit) const {
  return !nodes_.empty() && HWY_DYNAMIC_DISPATCH(SearchBvh)(*this, beam, visit);
}

bool Bvh::SearchInOrder(const Beam& beam, const double& until, Visit visit) const {
  return !nodes_.empty() && HWY_DYNAMIC_DISPATCH(SearchBvhInOrder)(*this, beam, until, visit);
}

}  // namespace ambit::core
#endif
