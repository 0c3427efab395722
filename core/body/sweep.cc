// With g the gap between the centres, v the travel and R the sum of the radii, the fraction is the
// lesser root of a t^2 - 2 b t + c, where a = v.v, b = g.v and c = g.g - R^2. It is taken as
// c / (b + sqrt(b^2 - a c)), so only c and the discriminant can lose digits. When either does, both
// are found again at twice the precision.
#include "core/body/sweep.h"

#include <algorithm>
#include <cmath>

#include "core/body/vectors.h"

namespace ambit::core {
namespace {

// A difference below this share of its terms has lost too many digits.
constexpr double kCancelled = 1e-4;
// Bounds on the discriminant's error, as shares of its terms, in double and in Wide.
constexpr double kDoubleError = 1e-13;
constexpr double kWideError = 1e-30;
// Products below this may have underflowed.
constexpr double kTiny = 1e-290;

// A real as the sum of two doubles, good to about 32 digits.
struct Wide {
  static Wide Sum(double a, double b) {
    const double sum = a + b;
    const double from_b = sum - a;
    return {sum, (a - (sum - from_b)) + (b - from_b)};
  }

  Wide operator+(Wide other) const {
    const Wide sum = Sum(high, other.high);
    return Sum(sum.high, sum.low + (low + other.low));
  }
  Wide operator-(Wide other) const { return *this + Wide{-other.high, -other.low}; }
  Wide operator*(Wide other) const {
    const double product = high * other.high;
    return {product, std::fma(high, other.high, -product) + (high * other.low + low * other.high)};
  }
  // Exact, for a power of two.
  Wide Scaled(double factor) const { return {high * factor, low * factor}; }

  double high = 0;
  double low = 0;
};

// The power of two that brings a vector's length near 1.
double ScaleFor(const double* vector, int dimensions) {
  return std::scalbn(1.0, -std::ilogb(std::max(LargestMagnitude(vector, dimensions), kTiny)));
}

double PreciseRoot(const Ball& moving, const double* travel, const Ball& still, const double* gap,
                   int dimensions) {
  const double gap_scale = ScaleFor(gap, dimensions);
  const double travel_scale = ScaleFor(travel, dimensions);
  Wide a;
  Wide b;
  Wide c;
  for (int axis = 0; axis < dimensions; ++axis) {
    const Wide g = (Wide::Sum(still.center[axis], -moving.center[axis]) +
                    Wide::Sum(still.offset[axis], -moving.offset[axis]))
                       .Scaled(gap_scale);
    const Wide v{travel[axis] * travel_scale};
    a = a + v * v;
    b = b + g * v;
    c = c + g * g;
  }
  const Wide reach = Wide::Sum(moving.radius, still.radius).Scaled(gap_scale);
  c = c - reach * reach;
  const double discriminant = (b * b - a * c).high;
  if (b.high <= 0 || discriminant < -kWideError * b.high * b.high) return kNever;
  const double root = c.high / (b.high + std::sqrt(std::max(discriminant, 0.0)));
  return root <= 0 ? 0 : root * travel_scale / gap_scale;
}

}  // namespace

double Sweep(const Ball& moving, const double* travel, const Ball& still, int dimensions) {
  Coordinates gap;
  double a = 0;
  double b = 0;
  double sum = 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    gap[axis] = CenterGap(moving, still, axis);
    a += travel[axis] * travel[axis];
    b += gap[axis] * travel[axis];
    sum += gap[axis] * gap[axis];
  }
  const double reach = moving.radius + still.radius;
  const double c = sum - reach * reach;
  if (c <= 0) return 0;
  const double discriminant = b * b - a * c;
  if (b <= 0 || discriminant < -kDoubleError * a * sum - kTiny) return kNever;

  const bool sound = c > kCancelled * sum && discriminant > kCancelled * a * sum + kTiny;
  const double root = sound ? c / (b + std::sqrt(discriminant))
                            : PreciseRoot(moving, travel, still, gap.data(), dimensions);
  if (root <= 1) return root;
  // The exact rule decides a touch at the very end.
  const double end = SumOfSquares(dimensions, [&](int axis) { return gap[axis] - travel[axis]; });
  return end <= reach * reach ? 1 : kNever;
}

}  // namespace ambit::core
