#include "core/region/selects.h"

#include <algorithm>

#include "core/body/ball.h"
#include "core/body/vectors.h"

namespace ambit::core {
namespace {

// A point this near a figure's boundary, as a share of the values involved, is on it. So rounding
// does not lose a point on a slanted edge, or at 45 degrees to a cone of that half angle.
constexpr double kOnBoundary = 2e-15;

// The tests of one shape on one ball. What a figure selects must also pass the box around it, so
// that pruning by the box cannot disagree.
class ShapeTests {
 public:
  ShapeTests(const Step& step, int dimensions) : step_(step), dimensions_(dimensions) {}

  bool Touches(const Ball& ball) const {
    if (step_.op == Op::kFigure && Excess(ball, ball.radius, kOnBoundary) > 0) return false;
    return SquaredGap(ball) <= Square(step_.radius + ball.radius);
  }

  bool Overlaps(const Ball& ball) const {
    if (step_.op == Op::kFigure) return Excess(ball, ball.radius, -kOnBoundary) < 0;
    if (SquaredGap(ball) < Square(step_.radius + ball.radius)) return true;
    return step_.op == Op::kBox && OnEveryAxis([&](int axis) { return BoxGap(ball, axis) < 0; });
  }

  bool Holds(const Ball& ball) const {
    if (step_.op == Op::kSphere) {
      return ball.radius <= step_.radius && SquaredGap(ball) <= Square(step_.radius - ball.radius);
    }
    if (step_.op == Op::kFigure) {
      return Excess(ball, -ball.radius, kOnBoundary) <= 0 &&
             SquaredGap(ball) <= Square(step_.radius);
    }
    return OnEveryAxis([&](int axis) {
      return step_.lo[axis] <= ball.center[axis] + (ball.offset[axis] - ball.radius) &&
             ball.center[axis] + (ball.offset[axis] + ball.radius) <= step_.hi[axis];
    });
  }

  // Covers the rounding in any of the tests, on any ball within `enclosing`.
  double SlackWithin(const Ball& enclosing) const {
    return Slack(enclosing.radius + (step_.op == Op::kFigure
                                         ? step_.figure->MeasureTo(enclosing).scale
                                         : step_.radius));
  }

 private:
  static double Square(double value) { return value * value; }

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

  // By how much the figure's signed distance is above `limit` and a relative `allowance`.
  double Excess(const Ball& ball, double limit, double allowance) const {
    const auto [distance, scale] = step_.figure->MeasureTo(ball);
    return (distance - limit) - allowance * (scale + ball.radius);
  }

  const Step& step_;
  const int dimensions_;
};

// Whether the solid's enclosing sphere and one of its members both pass.
template <typename Test>
bool SomePasses(const ShapeTests& shape, const Solid& solid, const Test& test) {
  const Ball enclosing = EnclosingBall(solid);
  return test(enclosing) &&
         (solid.body == nullptr || AnyMember(Branch(solid), shape.SlackWithin(enclosing), test));
}

}  // namespace

bool Selects(const Step& step, const Solid& solid) {
  const ShapeTests shape(step, solid.dimensions);
  if (step.match == Match::kCenter)
    return shape.Touches({solid.center.data(), kNoOffset.data(), 0});
  if (step.match == Match::kTouches) {
    return SomePasses(shape, solid, [&](const Ball& ball) { return shape.Touches(ball); });
  }
  if (solid.body != nullptr && !shape.Touches(EnclosingBall(solid))) return false;
  return !SomePasses(shape, solid, [&](const Ball& ball) { return !shape.Holds(ball); });
}

bool Overlaps(const Step& step, const Solid& solid) {
  const ShapeTests shape(step, solid.dimensions);
  return SomePasses(shape, solid, [&](const Ball& ball) { return shape.Overlaps(ball); });
}

}  // namespace ambit::core
