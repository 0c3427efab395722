// Which blocks and candidates some questions' hull touches, in float.
#if defined(AMBIT_FLOAT_FILTER_HULL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_FLOAT_FILTER_HULL_INL_H
#undef AMBIT_FLOAT_FILTER_HULL_INL_H
#else
#define AMBIT_FLOAT_FILTER_HULL_INL_H
#endif

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/distance/kernels-inl.h"
#include "core/float_filter/candidates.h"
#include "core/float_filter/coefficients.h"
#include "core/float_filter/floats-inl.h"
#include "core/float_filter/visits.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

constexpr size_t MasksFor(size_t blocks) { return (blocks + kLanes - 1) / kLanes; }

// The hull of some questions, in every lane. Its dimensions are FilterCoefficients::axes.
template <typename Dimensions, bool kRadii>
class FloatHull {
 public:
  HWY_INLINE FloatHull(Dimensions dimensions, const FilterCoefficients& coefficients,
                       size_t question)
      : dimensions_(dimensions), kernel_(coefficients.kernel) {
    const auto own = [&](int column) AMBIT_SIMD_LAMBDA {
      return Spread(coefficients.hulls[column][question - coefficients.questions.first]);
    };
    Set(own, own);
  }

  HWY_INLINE FloatHull(Dimensions dimensions, const FilterCoefficients& coefficients,
                       QuestionRun questions)
      : dimensions_(dimensions), kernel_(coefficients.kernel) {
    // Lanes past the last question repeat the first.
    const auto fold = [&](int column, auto choose) AMBIT_SIMD_LAMBDA {
      const float* const values =
          coefficients.hulls[column] + (questions.first - coefficients.questions.first);
      Floats best = Spread(values[0]);
      for (size_t lane = 0; lane < kLanes; lane += kFloatStep) {
        const auto asked = hn::Iota(kInts, lane) < hn::Set(kInts, questions.count);
        best = choose(best, hn::IfThenElse(hn::RebindMask(kFloats, asked),
                                           hn::LoadU(kFloats, values + lane), Spread(values[0])));
      }
      return best;
    };
    const auto least = [](Floats a, Floats b) AMBIT_SIMD_LAMBDA { return hn::Min(a, b); };
    const auto most = [](Floats a, Floats b) AMBIT_SIMD_LAMBDA { return hn::Max(a, b); };
    Set([&](int column) AMBIT_SIMD_LAMBDA { return hn::MinOfLanes(kFloats, fold(column, least)); },
        [&](int column) AMBIT_SIMD_LAMBDA { return hn::MaxOfLanes(kFloats, fold(column, most)); });
  }

  // Writes a bit for each block, which is set if it touches its range, 16 to a mask.
  HWY_INLINE LaneMask* MaskBlocks(const BlockRanges& ranges, size_t blocks, LaneMask* out) const {
    const size_t masks = MasksFor(blocks);
    if (blocks <= BlockRanges::kMostWithoutRuns) {
      for (size_t i = 0; i < masks; ++i) out[i] = MaskRanges(ranges.each, i);
      return out + masks;
    }
    std::fill_n(out, masks, 0);
    for (size_t first = 0; first < masks; first += kLanes) {
      LaneMask runs = MaskRanges(ranges.runs, first / kLanes);
      for (runs &= FirstLanes(std::min<size_t>(masks - first, kLanes)); runs != 0;
           runs &= runs - 1) {
        const size_t i = first + std::countr_zero(runs);
        out[i] = MaskRanges(ranges.each, i);
      }
    }
    return out + masks;
  }

  // Writes, for each of some blocks, the candidates that it touches.
  HWY_INLINE void MaskCandidates(const Candidates& all, const AxisList& axes,
                                 std::span<const uint32_t> blocks, LaneMask* out) const {
    const float* centers[kRoomFor<Dimensions>];
    for (int i = 0; i < dimensions_; ++i) centers[i] = all.spheres[axes.list[i]];
    const float* const radii = all.spheres[all.dimensions];
    const LaneMask* const present = all.present.data();
    for (const size_t block : blocks) {
      LaneMask lanes = 0;
      for (size_t lane = 0; lane < kLanes; lane += kFloatStep) {
        const size_t at = block * kLanes + lane;
        const auto center = [&](int i)
                                AMBIT_SIMD_LAMBDA { return hn::Load(kFloats, centers[i] + at); };
        lanes |= Touching(center, center,
                          [&]() AMBIT_SIMD_LAMBDA { return hn::Load(kFloats, radii + at); })
                 << lane;
      }
      *out++ = lanes & present[block];
    }
  }

 private:
  // Which of the `index`th 16 ranges it touches.
  HWY_INLINE LaneMask MaskRanges(const Columns<float>& ranges, size_t index) const {
    const size_t stride = ranges.stride();
    LaneMask near = 0;
    for (size_t lane = 0; lane < kLanes; lane += kFloatStep) {
      const float* const at = ranges[0] + index * kLanes + lane;
      const auto column = [&](int i)
                              AMBIT_SIMD_LAMBDA { return hn::Load(kFloats, at + i * stride); };
      near |= Touching(
                  column, [&](int axis) AMBIT_SIMD_LAMBDA { return column(dimensions_ + axis); },
                  [&]() AMBIT_SIMD_LAMBDA { return column(2 * dimensions_); })
              << lane;
    }
    return near;
  }

  template <typename Least, typename Most>
  HWY_INLINE void Set(Least least, Most most) {
    for (int axis = 0; axis < dimensions_; ++axis) {
      lo_[axis] = least(axis);
      hi_[axis] = most(dimensions_ + axis);
    }
    radius_ = most(2 * dimensions_);
  }

  template <typename Low, typename High, typename Radius>
  HWY_INLINE LaneMask Touching(Low low, High high, Radius radius) const {
    const Floats reach = kRadii ? hn::MulAdd(radius(), Spread(1 + kHullGrowth), radius_) : radius_;
    const auto gap_on = [&](int axis) AMBIT_SIMD_LAMBDA {
      return PositivePart(PositiveOrGreater(lo_[axis] - high(axis), low(axis) - hi_[axis]));
    };
    if (HWY_UNLIKELY(kernel_ == Kernel::kSorted)) {
      const Floats scale = Spread(kStepsPerReach) / reach;
      const Ints sum = SumSorted(dimensions_, [&](int axis) AMBIT_SIMD_LAMBDA {
        return hn::ConvertTo(kInts, hn::Min(gap_on(axis) * scale, Spread(2 * kStepsPerReach)));
      });
      return BitsOf(kInts, sum < hn::Set(kInts, kStepsBeyondReach));
    }
    Floats room = reach * reach;
    for (int axis = 0; axis < dimensions_; ++axis) {
      const Floats gap = gap_on(axis);
      room = hn::NegMulAdd(gap, gap, room);
    }
    return SignsOf(room) ^ FirstLanes(kFloatStep);
  }

  Dimensions dimensions_;
  Kernel kernel_;
  Floats lo_[kRoomFor<Dimensions>];
  Floats hi_[kRoomFor<Dimensions>];
  Floats radius_;
};

// Writes the blocks that some masks have, and perhaps 16 more. Returns their end.
HWY_INLINE uint32_t* ListBlocks(const LaneMask* masks, size_t blocks, uint32_t* out) {
  Unsigneds first = hn::Zero(kUnsigneds);
  for (const LaneMask* end = masks + MasksFor(blocks); masks < end; ++masks) {
    for (size_t lane = 0; lane < kLanes; lane += kFloatStep) {
      const LaneMask taken = *masks >> lane & FirstLanes(kFloatStep);
      hn::StoreU(first + SetLanes(taken), kUnsigneds, out);
      out += hwy::PopCount(taken);
      first = first + hn::Set(kUnsigneds, kFloatStep);
    }
  }
  return out;
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
