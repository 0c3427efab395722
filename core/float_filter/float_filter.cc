#include "core/float_filter/float_filter.h"

#include <algorithm>
#include <cassert>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/float_filter/float_filter.cc"
#include "hwy/foreach_target.h"

#include "core/distance/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

struct Interval {
  double lo;
  double hi;
};

// The least of `lows` and the greatest of `highs`.
HWY_INLINE Interval Span(const double* lows, const double* highs, QuestionRun questions) {
  constexpr size_t kStep = hn::MaxLanes(kDoubles);
  lows += questions.first;
  highs += questions.first;
  if (questions.count < kStep) {
    Interval span{*lows, *highs};
    for (size_t i = 1; i < questions.count; ++i) {
      span = {std::min(span.lo, lows[i]), std::max(span.hi, highs[i])};
    }
    return span;
  }
  // The last vector may be read several times, which is cheaper than a branch that depends on it.
  const size_t last = questions.count - kStep;
  Doubles lo = hn::LoadU(kDoubles, lows + last);
  Doubles hi = hn::LoadU(kDoubles, highs + last);
  for (size_t first = 0; first < questions.count; first += kLanes) {
    for (size_t lane = 0; lane < kLanes; lane += kStep) {
      lo = hn::Min(lo, hn::LoadU(kDoubles, lows + std::min(first + lane, last)));
      hi = hn::Max(hi, hn::LoadU(kDoubles, highs + std::min(first + lane, last)));
    }
  }
  return {hn::GetLane(hn::MinOfLanes(kDoubles, lo)), hn::GetLane(hn::MaxOfLanes(kDoubles, hi))};
}

}  // namespace

void EncloseShapes(const FloatFilter& float_filter, const Hull& extent, QuestionRun questions,
                   Hull& hull) {
  const int dimensions = float_filter.dimensions();
  bool first = true;
  const auto unite = [&first](Interval interval, double& lo, double& hi) {
    lo = first ? interval.lo : std::min(lo, interval.lo);
    hi = first ? interval.hi : std::max(hi, interval.hi);
  };
  for (const FloatFilter::Part& shape : float_filter.parts()) {
    if (!shape.bounds) continue;
    const bool box = shape.test == FloatFilter::Test::kBox;
    for (int axis = 0; axis < dimensions; ++axis) {
      Interval span = Span(float_filter.values(shape, axis),
                           float_filter.values(shape, box ? dimensions + axis : axis), questions);
      // Cutting a box down to the world leaves every centre as near to it as it was.
      if (box) {
        span = {std::clamp(span.lo, extent.lo[axis], extent.hi[axis]),
                std::clamp(span.hi, extent.lo[axis], extent.hi[axis])};
      }
      unite(span, hull.lo[axis], hull.hi[axis]);
    }
    const double* radii = float_filter.values(shape, dimensions);
    unite(box ? Interval{0, 0} : Span(radii, radii, questions), hull.least_radius, hull.radius);
    first = false;
  }
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(EncloseShapes);

void FloatFilter::Start(const Tree& tree, Kernel kernel) {
  kernel_ = kernel;
  ignored_axes_ = 0;
  dimensions_ = tree.dimensions();
  const Bounds all = tree.Extent();
  const double* const highs = &all[dimensions_ + 1];
  std::copy_n(all.begin(), dimensions_, extent_.lo.begin());
  std::copy_n(highs, dimensions_, extent_.hi.begin());
  radius_ = all[dimensions_] == highs[dimensions_] ? std::optional(all[dimensions_]) : std::nullopt;
  parts_.assign(1, {.end = 1});
  reads_radii_ = false;
  value_columns_ = 0;
  mask_columns_ = 0;
}

size_t FloatFilter::Add(Part part) {
  if (part.is_shape()) {
    part.column = value_columns_;
    value_columns_ += dimensions_ + (part.test == Test::kBox ? dimensions_ : 1);
    reads_radii_ |= part.match != Match::kCenter;
  } else if (part.test != Test::kAllOf) {
    part.column = mask_columns_++;
  }
  parts_.push_back(part);
  parts_.front().end = parts_.back().end = parts_.size();
  return parts_.size() - 1;
}

void FloatFilter::Flatten(std::array<int, 2> ground) {
  ignored_axes_ = FirstLanes(dimensions_) & ~(1U << ground[0] | 1U << ground[1]);
}

bool FloatFilter::is_monotone() const {
  return std::ranges::none_of(parts_, [](const Part& part) {
    return (part.negated && (part.is_shape() || part.test == Test::kAllOf)) ||
           part.match == Match::kInside;
  });
}

void FloatFilter::Resize(size_t questions) {
  values_.Reset(value_columns_, questions);
  masks_.Reset(mask_columns_, questions);
  skips_.resize(questions);
}

AxisList FloatFilter::WideAxes() const {
  assert(std::ranges::any_of(parts_, &Part::bounds));
  return AxesWhere(dimensions_, [this](int axis) {
    if (ignored_axes_ != 0) return !ignores(axis);
    return std::ranges::any_of(parts_, [&](const Part& shape) {
      if (!shape.bounds) return false;
      const double width = shape.test == Test::kBox
                               ? *values(shape, dimensions_ + axis) - *values(shape, axis)
                               : 2 * *values(shape, dimensions_);
      return width < 2 * world_width(axis);
    });
  });
}

void FloatFilter::Enclose(QuestionRun questions, Hull& hull) const {
  assert(questions.count > 0 && std::ranges::any_of(parts_, &Part::bounds));
  HWY_DYNAMIC_DISPATCH(EncloseShapes)(*this, extent_, questions, hull);
}

}  // namespace ambit::core
#endif
