#include "tests/oracle/solid.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace ambit::oracle {
namespace {

using Real = long double;

constexpr double kNever = std::numeric_limits<double>::infinity();

// A point that moves past the origin.
class Flyby {
 public:
  // The point is `a` as seen from `b`.
  Flyby(const Point& a, const Point& b, const Point& velocity) {
    Real closing = 0;
    for (size_t axis = 0; axis < a.size(); ++axis) {
      const Real offset = Real{a[axis]} - b[axis];
      start_squared_ += offset * offset;
      speed_squared_ += Real{velocity[axis]} * velocity[axis];
      closing -= offset * velocity[axis];
    }
    if (closing > 0) nearest_time_ = closing / speed_squared_;
    for (size_t axis = 0; axis < a.size(); ++axis) {
      const Real offset = Real{a[axis]} - b[axis] + nearest_time_ * velocity[axis];
      nearest_squared_ += offset * offset;
    }
  }

  double start() const { return std::sqrt(static_cast<double>(start_squared_)); }

  // Whether it heads toward the origin by more than a rounding, if it may be `error` out of place.
  Truth IsClosing(double error) const {
    if (speed_squared_ == 0 || (start_squared_ == 0 && error == 0)) return Truth::kNo;
    if (start() <= error) return Truth::kMaybe;
    const auto cosine =
        static_cast<double>(nearest_time_ * std::sqrt(speed_squared_ / start_squared_));
    return IsNegative(1e-6 - cosine, kRelativeError + error / start());
  }

  double FirstTimeWithin(Real reach) const {
    if (reach < 0 || nearest_squared_ > reach * reach) return kNever;
    if (start_squared_ <= reach * reach) return 0;
    const Real early = std::sqrt((reach * reach - nearest_squared_) / speed_squared_);
    return static_cast<double>(std::max<Real>(0, nearest_time_ - early));
  }

 private:
  Real start_squared_ = 0;
  Real speed_squared_ = 0;
  Real nearest_time_ = 0;
  Real nearest_squared_ = 0;
};

// Spares the work on what is plainly far apart all along the first axis. The margin dwarfs the
// band, and the gaps whose squares underflow.
bool FarApart(double offset, double travel, double reach, double blur) {
  const double gap =
      std::max(std::min(offset, offset + travel), -std::max(offset, offset + travel));
  return gap > 1.01 * reach + 1e-6 * std::abs(offset) + 2 * blur + 1e-150;
}

// With `may_leave`, as for FirstImpact().
Finding FirstOfBalls(const Solid& a, const Solid& b, double duration, bool may_leave) {
  const double blur = a.blur + b.blur;
  const Point velocity = Minus(a.velocity, b.velocity);
  Finding found = {.lo = kNever, .hi = kNever};
  for (const Ball& one : a.balls) {
    for (const Ball& other : b.balls) {
      const double reach = one.radius + other.radius;
      if (FarApart(one.center[0] - other.center[0], velocity[0] * duration, reach, blur)) continue;
      const Flyby flyby(one.center, other.center, velocity);
      const double error = kRelativeError * reach + 1e-14 * flyby.start() + blur;
      const double lo = flyby.FirstTimeWithin(reach + error) * (1 - kRelativeError);
      const Truth counts = may_leave && lo == 0 ? flyby.IsClosing(blur) : Truth::kYes;
      if (counts == Truth::kNo || (may_leave && duration == 0)) continue;
      found.lo = std::min(found.lo, lo);
      if (counts == Truth::kMaybe) continue;
      found.hi = std::min(found.hi, flyby.FirstTimeWithin(reach - error) * (1 + kRelativeError));
      if (found.hi == 0) return {Truth::kYes};
    }
  }
  if (found.lo > duration) return {};
  return {found.hi <= duration ? Truth::kYes : Truth::kMaybe, found.lo,
          std::min(found.hi, duration)};
}

}  // namespace

Solid SolidOf(const Entity& entity, const Bodies& bodies, double blur) {
  Solid solid = {.origin = entity.position, .velocity = VelocityOf(entity), .blur = blur};
  if (entity.body.empty()) {
    solid.balls = {{entity.position, entity.radius}};
    solid.reach = entity.radius;
    return solid;
  }
  for (const Ball& ball : bodies.at(entity.body)) {
    solid.balls.push_back(
        {Plus(entity.position, Turn(entity.orientation, ball.center)), ball.radius});
    solid.reach = std::max(solid.reach, Length(ball.center) + ball.radius);
  }
  solid.blur += RoundingAt(entity.position) + kRelativeError * solid.reach;
  return solid;
}

Finding FirstTouch(const Solid& a, const Solid& b, double duration) {
  const double blur = a.blur + b.blur;
  const double travel = (a.velocity[0] - b.velocity[0]) * duration;
  if (FarApart(a.origin[0] - b.origin[0], travel, a.reach + b.reach, blur)) return {};

  if (blur == 0) {
    const double reach = a.reach + b.reach;
    if (SquaredDistance(a.origin, b.origin) <= reach * reach) return {Truth::kYes};
    if (duration == 0 || a.velocity == b.velocity) return {};
  }
  return FirstOfBalls(a, b, duration, false);
}

Finding FirstImpact(const Solid& a, const Solid& b, double duration) {
  const Finding touch = FirstTouch(a, b, duration);
  if (touch.truth == Truth::kNo || touch.lo > 0) return touch;
  return FirstOfBalls(a, b, duration, true);
}

Truth Overlaps(const Solid& a, const Solid& b) {
  const double blur = a.blur + b.blur;
  if (FarApart(a.origin[0] - b.origin[0], 0, a.reach + b.reach, blur)) return Truth::kNo;
  Truth truth = Truth::kNo;
  for (const Ball& one : a.balls) {
    for (const Ball& other : b.balls) {
      const double reach = one.radius + other.radius;
      const double gap = std::sqrt(SquaredDistance(one.center, other.center)) - reach;
      truth = std::max(truth, IsNegative(gap, kRelativeError * reach + blur));
      if (truth == Truth::kYes) return truth;
    }
  }
  return truth;
}

}  // namespace ambit::oracle
