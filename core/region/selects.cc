#include "core/region/selects.h"

#include <algorithm>
#include <cmath>

#include "core/body/vectors.h"
#include "core/region/figure_distance.h"

namespace ambit::core {
namespace {

// The tests of one shape on one ball. What a figure selects must also pass the box around it, so
// that pruning by the box cannot disagree.
class ShapeTests {
 public:
  // `radius` takes the place of the step's. A sphere is grown through that, and not by `growth`.
  ShapeTests(const Step& step, int dimensions, double radius, double growth)
      : step_(step), dimensions_(dimensions), radius_(radius), growth_(growth) {}

  bool Touches(const Ball& ball) const {
    return growth_ == 0 ? TouchesUngrown(ball) : IsWithin(ball, growth_ + ball.radius);
  }

  bool Holds(const Ball& ball) const {
    return growth_ == 0 ? HoldsUngrown(ball) : IsWithin(ball, growth_ - ball.radius);
  }

  bool Overlaps(const Ball& ball) const {
    if (step_.op == Op::kFigure) return Excess(ball, ball.radius, -kOnBoundary) < 0;
    if (SquaredGap(ball) < Square(radius_ + ball.radius)) return true;
    return step_.op == Op::kBox && OnEveryAxis([&](int axis) { return BoxGap(ball, axis) < 0; });
  }

  // Covers the rounding in any of the tests, on any ball within `enclosing`.
  double SlackWithin(const Ball& enclosing) const {
    return Slack(enclosing.radius + std::abs(growth_) +
                 (step_.op == Op::kFigure ? MeasureFigure(*step_.figure, enclosing).scale
                                          : std::abs(radius_)));
  }

 private:
  static double Square(double value) { return value * value; }

  // Whether the signed distance to the ball's centre is at most `limit`.
  bool IsWithin(const Ball& ball, double limit) const {
    const Ball reach{ball.center, ball.offset, std::abs(limit)};
    return limit >= 0 ? TouchesUngrown(reach) : HoldsUngrown(reach);
  }

  bool TouchesUngrown(const Ball& ball) const {
    if (step_.op == Op::kFigure && Excess(ball, ball.radius, kOnBoundary) > 0) return false;
    const double reach = radius_ + ball.radius;
    return reach >= 0 && SquaredGap(ball) <= Square(reach);
  }

  bool HoldsUngrown(const Ball& ball) const {
    if (step_.op == Op::kSphere) {
      return ball.radius <= radius_ && SquaredGap(ball) <= Square(radius_ - ball.radius);
    }
    if (step_.op == Op::kFigure) {
      return Excess(ball, -ball.radius, kOnBoundary) <= 0 && SquaredGap(ball) <= Square(radius_);
    }
    return OnEveryAxis([&](int axis) {
      return step_.lo[axis] <= ball.center[axis] + (ball.offset[axis] - ball.radius) &&
             ball.center[axis] + (ball.offset[axis] + ball.radius) <= step_.hi[axis];
    });
  }

  template <typename Test>
  bool OnEveryAxis(Test test) const {
    for (int axis = 0; axis < dimensions_; ++axis) {
      if (!test(axis)) return false;
    }
    return true;
  }

  // Negative between the box's faces.
  double BoxGap(const Ball& ball, int axis) const {
    return std::max(-ball.From(step_.lo[axis], axis), ball.From(step_.hi[axis], axis));
  }

  // From the ball's centre to a sphere's centre, or to a box.
  double SquaredGap(const Ball& ball) const {
    if (step_.op == Op::kSphere) {
      return SumOfSquares(dimensions_, [&](int axis) { return ball.From(step_.lo[axis], axis); });
    }
    return SumOfSquares(dimensions_, [&](int axis) { return std::max(BoxGap(ball, axis), 0.0); });
  }

  // By how much the figure's signed distance is above `limit` and a relative `rate_limit`.
  double Excess(const Ball& ball, double limit, double rate_limit) const {
    const auto [distance, scale] = MeasureFigure(*step_.figure, ball);
    return (distance - limit) - rate_limit * (scale + ball.radius);
  }

  const Step& step_;
  const int dimensions_;
  const double radius_;
  const double growth_;
};

// Whether the solid's enclosing sphere and one of its members both pass.
template <typename Test>
bool SomePasses(const ShapeTests& shape, const Solid& solid, const Test& test) {
  const Ball enclosing = EnclosingBall(solid);
  return test(enclosing) &&
         (solid.body == nullptr || AnyMember(Branch(solid), shape.SlackWithin(enclosing), test));
}

bool Matches(const ShapeTests& shape, Match match, const Solid& solid) {
  if (match == Match::kCenter) return shape.Touches({solid.center.data(), kNoOffset.data(), 0});
  if (match == Match::kTouches) {
    return SomePasses(shape, solid, [&](const Ball& ball) { return shape.Touches(ball); });
  }
  if (solid.body != nullptr && !shape.Touches(EnclosingBall(solid))) return false;
  return !SomePasses(shape, solid, [&](const Ball& ball) { return !shape.Holds(ball); });
}

}  // namespace

bool Selects(const Step& step, const Solid& solid, double growth) {
  if (step.op == Op::kSphere) return SelectsAtRadius(step, solid, step.radius + growth);
  return Matches({step, solid.dimensions, step.radius, growth}, step.match, solid);
}

bool SelectsAllWithin(const Step& step, const Solid& sphere, double growth) {
  const bool round = step.op == Op::kSphere;
  const ShapeTests shape(step, sphere.dimensions, step.radius + (round ? growth : 0),
                         round ? 0 : growth);
  Ball ball = EnclosingBall(sphere);
  ball.radius += 4 * shape.SlackWithin(ball);
  return shape.Holds(ball);
}

bool SelectsAtRadius(const Step& step, const Solid& solid, double radius) {
  return Matches({step, solid.dimensions, radius, 0}, step.match, solid);
}

bool Overlaps(const Step& step, const Solid& solid) {
  const ShapeTests shape(step, solid.dimensions, step.radius, 0);
  return SomePasses(shape, solid, [&](const Ball& ball) { return shape.Overlaps(ball); });
}

}  // namespace ambit::core
