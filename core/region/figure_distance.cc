#include "core/region/figure_distance.h"

#include <limits>

#include "core/body/vectors.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/region/figure_distance.cc"
#include "hwy/foreach_target.h"

#include "core/distance/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// Measures a vector of points, which are in the figure's own axes and about its origin. `Axes` is
// the number of those that its form has.
template <typename Tag, typename Axes>
class Gauge {
 public:
  using Reals = hn::Vec<Tag>;
  // The form's axes, and perhaps a height.
  using Point = Reals[kRoomFor<Axes> + 1];

  HWY_INLINE Gauge(const Figure& figure, Axes axes) : figure_(figure), axes_(axes) {}

  // `coordinate(axis)` gives the points on one of the figure's axes.
  template <typename Coordinate>
  HWY_INLINE FigureMeasure<Reals> Measure(Coordinate coordinate) const {
    Point point;
    Reals scale = Of(0);
    for (int axis = 0; axis < axes_; ++axis)
      scale = scale + hn::Abs(point[axis] = coordinate(axis));
    Reals distance = ToForm(point);
    if (figure_.has_height) {
      const Reals height = coordinate(int{axes_});
      const Reals to_form = distance;
      const Reals to_slab = hn::Max(Of(figure_.low) - height, height - Of(figure_.high));
      scale = scale + hn::Abs(height);
      distance = ToProduct(2, [&](int i) AMBIT_SIMD_LAMBDA { return i == 0 ? to_form : to_slab; });
    }
    if (figure_.form == Figure::Form::kPolygon) {
      scale = scale +
              Of(LargestMagnitude(figure_.lo.data(), 2) + LargestMagnitude(figure_.hi.data(), 2));
    }
    return {distance, scale};
  }

 private:
  HWY_INLINE static Reals Of(double value) { return hn::Set(Tag(), value); }

  HWY_INLINE Reals ToForm(Point& point) const {
    switch (figure_.form) {
      case Figure::Form::kRound:
        return Length(point) - Of(figure_.radius);
      case Figure::Form::kCone:
        return ToCone(point);
      case Figure::Form::kCapsule:
        return ToPointOnAxis(point, hn::Min(hn::Max(Along(point), Of(0)), Of(figure_.length))) -
               Of(figure_.radius);
      case Figure::Form::kBox:
        Unturn(point);
        return ToProduct(axes_, [&](int axis) AMBIT_SIMD_LAMBDA {
          return hn::Max(Of(figure_.lo[axis]) - point[axis], point[axis] - Of(figure_.hi[axis]));
        });
      case Figure::Form::kPolygon:
        break;
    }
    Unturn(point);
    return ToOutline(point[0], point[1]);
  }

  template <typename Term>
  HWY_INLINE Reals Sum(Term term) const {
    Reals sum = term(0);
    for (int axis = 1; axis < axes_; ++axis) sum = sum + term(axis);
    return sum;
  }

  HWY_INLINE Reals Length(const Point& point) const {
    return hn::Sqrt(Sum([&](int axis) AMBIT_SIMD_LAMBDA { return point[axis] * point[axis]; }));
  }

  HWY_INLINE Reals Along(const Point& point) const {
    return Sum([&](int axis)
                   AMBIT_SIMD_LAMBDA { return point[axis] * Of(figure_.direction[axis]); });
  }

  HWY_INLINE Reals ToPointOnAxis(const Point& point, Reals along) const {
    return hn::Sqrt(Sum([&](int axis) AMBIT_SIMD_LAMBDA {
      const Reals gap = point[axis] - along * Of(figure_.direction[axis]);
      return gap * gap;
    }));
  }

  // Only a form of two or three axes can be turned.
  HWY_INLINE void Unturn(Point& point) const {
    if (!figure_.unturn.turns()) return;
    const Reals given[3] = {point[0], point[1], axes_ == 3 ? point[2] : Of(0)};
    for (int axis = 0; axis < axes_ && axis < 3; ++axis) {
      const auto& row = figure_.unturn.row(axis);
      point[axis] = Of(row[0]) * given[0] + Of(row[1]) * given[1] + Of(row[2]) * given[2];
    }
  }

  // To a product of sets in separate axes, from the signed distance to each.
  template <typename Factor>
  HWY_INLINE static Reals ToProduct(int factors, Factor distance) {
    Reals largest = Of(-std::numeric_limits<double>::infinity());
    Reals sum = Of(0);
    for (int factor = 0; factor < factors; ++factor) {
      const Reals own = distance(factor);
      const Reals outside = hn::Max(own, Of(0));
      largest = hn::Max(largest, own);
      sum = sum + outside * outside;
    }
    return hn::IfThenElse(largest <= Of(0), largest, hn::Sqrt(sum));
  }

  // The nearest point of the boundary is in the half plane that holds the cone's axis and the
  // point. There the boundary is one straight side and an arc.
  HWY_INLINE Reals ToCone(const Point& point) const {
    const Reals x = Along(point);
    const Reals y = ToPointOnAxis(point, x);
    const Reals along = x * Of(figure_.cos) + y * Of(figure_.sin);
    const Reals outward = y * Of(figure_.cos) - x * Of(figure_.sin);
    const Reals overhang = along - hn::Min(hn::Max(along, Of(0)), Of(figure_.radius));
    const Reals to_side = hn::Sqrt(outward * outward + overhang * overhang);
    return hn::IfThenElse(Of(0) <= outward, to_side,
                          hn::Max(Length(point) - Of(figure_.radius), hn::Neg(to_side)));
  }

  HWY_INLINE Reals ToOutline(Reals x, Reals y) const {
    Reals least = Of(std::numeric_limits<double>::infinity());
    auto within = hn::FirstN(Tag(), 0);
    OutlinePoint from = figure_.outline.back();
    for (const OutlinePoint& to : figure_.outline) {
      const OutlinePoint edge = {to[0] - from[0], to[1] - from[1]};
      const Reals squared_length = Of(edge[0] * edge[0] + edge[1] * edge[1]);
      const Reals dx = x - Of(from[0]);
      const Reals dy = y - Of(from[1]);
      const Reals along = Of(edge[0]) * dx + Of(edge[1]) * dy;
      const Reals across = Of(edge[0]) * dy - Of(edge[1]) * dx;
      // A point beyond the edge's end is measured with the next edge.
      const auto beside = hn::And(Of(0) < along, along < squared_length);
      least = hn::Min(least,
                      hn::IfThenElse(beside, across * across / squared_length, dx * dx + dy * dy));
      // Counts the edges that a ray along the first axis crosses.
      const auto ends_above = y < Of(to[1]);
      within = hn::Xor(within, hn::AndNot(hn::Xor(Of(0) < across, ends_above),
                                          hn::Xor(y < Of(from[1]), ends_above)));
      from = to;
    }
    const Reals distance = hn::Sqrt(least);
    return hn::IfThenElse(within, hn::Neg(distance), distance);
  }

  const Figure& figure_;
  const Axes axes_;
};

// Calls `visit(gauge, lane)` for each vector of a block that has a wanted lane.
template <typename Visit>
HWY_INLINE void ForEachWanted(const Figure& figure, LaneMask wanted, Visit visit) {
  WithDimensions(figure.form_axes, [&]<typename Axes>(Axes axes) HWY_ATTR {
    constexpr int kStep = hn::MaxLanes(kDoubles);
    const Gauge<hn::CappedTag<double, kLanes>, Axes> gauge(figure, axes);
#pragma GCC unroll 1
    for (int lane = 0; wanted >> lane != 0; lane += kStep) {
      if ((wanted >> lane & FirstLanes(kStep)) != 0) visit(gauge, lane);
    }
  });
}

}  // namespace

FigureMeasure<double> MeasureOne(const Figure& figure, const Ball& ball) {
  constexpr hn::CappedTag<double, 1> kOne;
  const auto [distance, scale] =
      Gauge<hn::CappedTag<double, 1>, int>(figure, figure.form_axes)
          .Measure([&](int axis) AMBIT_SIMD_LAMBDA {
            return hn::Set(kOne, ball.From(figure.origin[axis], figure.world_axes[axis]));
          });
  return {hn::GetLane(distance), hn::GetLane(scale)};
}

// Measures to the middle of each range. No centre there is more than its spread farther or nearer.
Verdict JudgeRanges(const Step& step, int dimensions, const RangeBlock& block, LaneMask wanted) {
  const Figure& figure = *step.figure;
  const Doubles weight = Splat(RadiusWeight(step.match));
  Verdict verdict;
  ForEachWanted(figure, wanted, [&](const auto& gauge, int lane) AMBIT_SIMD_LAMBDA {
    Doubles squares = Splat(0);
    const auto [distance, scale] = gauge.Measure([&](int axis) AMBIT_SIMD_LAMBDA {
      const Doubles origin = Splat(figure.origin[axis]);
      const Doubles lo = Column(block.lo, figure.world_axes[axis], lane) - origin;
      const Doubles hi = Column(block.hi, figure.world_axes[axis], lane) - origin;
      const Doubles half = (hi - lo) * Splat(0.5);
      squares = squares + half * half;
      return (lo + hi) * Splat(0.5);
    });
    // The least and the greatest distance at which a member is still selected.
    const Doubles by_smallest = weight * Column(block.lo, dimensions, lane);
    const Doubles by_largest = weight * Column(block.hi, dimensions, lane);
    const Doubles least = hn::Min(by_smallest, by_largest);
    const Doubles most = hn::Max(by_smallest, by_largest);
    const Doubles spread = hn::Sqrt(squares);
    const Doubles doubt =
        spread + (scale + spread + hn::Abs(by_largest)) * Splat(Slack(1)) + Splat(Slack(0));
    verdict.maybe |= BitsOf(kDoubles, distance - doubt <= most) << lane;
    verdict.sure |= BitsOf(kDoubles, distance + doubt <= least) << lane;
  });
  return verdict;
}

// A distance is in doubt within `spread` of its limit, plus `relative` times the values involved.
Verdict JudgeEntities(const Step& step, int dimensions, const EntityBlock& block, double spread,
                      double relative, LaneMask wanted) {
  const Figure& figure = *step.figure;
  const Doubles weight = Splat(RadiusWeight(step.match));
  Verdict verdict;
  ForEachWanted(figure, wanted, [&](const auto& gauge, int lane) AMBIT_SIMD_LAMBDA {
    const auto [distance, scale] = gauge.Measure([&](int axis) AMBIT_SIMD_LAMBDA {
      return Column(block.lo, figure.world_axes[axis], lane) - Splat(figure.origin[axis]);
    });
    const Doubles limit = weight * Column(block.lo, dimensions, lane);
    const Doubles doubt = Splat(relative) * (scale + hn::Abs(limit)) + Splat(spread);
    verdict.maybe |= BitsOf(kDoubles, distance - limit <= doubt) << lane;
    verdict.sure |= BitsOf(kDoubles, distance - limit <= hn::Neg(doubt)) << lane;
  });
  return verdict & Verdict::Exactly(wanted);
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(MeasureOne);
HWY_EXPORT(JudgeRanges);
HWY_EXPORT(JudgeEntities);

FigureMeasure<double> MeasureFigure(const Figure& figure, const Ball& ball) {
  return HWY_DYNAMIC_DISPATCH(MeasureOne)(figure, ball);
}

Verdict JudgeFigure(const Step& step, int dimensions, const RangeBlock& block, LaneMask wanted) {
  return HWY_DYNAMIC_DISPATCH(JudgeRanges)(step, dimensions, block, wanted);
}

LaneMask SelectByFigure(const Step& step, int dimensions, const EntityBlock& block,
                        LaneMask wanted) {
  return HWY_DYNAMIC_DISPATCH(JudgeEntities)(step, dimensions, block, 0, kOnBoundary, wanted).maybe;
}

Verdict JudgeRoughly(const Step& step, int dimensions, const EntityBlock& block, double error,
                     LaneMask wanted) {
  return HWY_DYNAMIC_DISPATCH(JudgeEntities)(step, dimensions, block, dimensions * error + Slack(0),
                                             Slack(1), wanted);
}

}  // namespace ambit::core
#endif
