// The exact arithmetic is that of Shewchuk (1997): a real is a sum of doubles that do not overlap.
#include "core/level/determinants.h"

#include <array>
#include <cmath>

namespace ambit::core {
namespace {

// Bounds the error of either determinant in double, as a share of the sum of its terms' magnitudes.
constexpr double kDeterminantError = 0x1p-49;

// A rounded result, and what the rounding lost.
using TwoTerms = std::array<double, 2>;

TwoTerms ExactSum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

TwoTerms ExactProduct(double a, double b) { return {a * b, std::fma(a, b, -(a * b))}; }

// A sum of products of differences.
class Expansion {
 public:
  // Adds `scale` times the product of the factors.
  void Add(double scale, const TwoTerms& factor, const auto&... others) {
    for (const double part : factor) {
      if (part == 0 || scale == 0) continue;
      for (const double product : ExactProduct(scale, part)) Add(product, others...);
    }
  }

  void Add(double value) {
    if (value == 0) return;
    int kept = 0;
    for (int i = 0; i < size_; ++i) {
      const auto [sum, lost] = ExactSum(value, terms_[i]);
      if (lost != 0) terms_[kept++] = lost;
      value = sum;
    }
    if (value != 0) terms_[kept++] = value;
    size_ = kept;
  }

  double Rounded() const {
    double sum = 0;
    for (int i = 0; i < size_; ++i) sum += terms_[i];
    return sum;
  }

 private:
  // Six products of three differences, each product of three doubles being four.
  std::array<double, 6 * 8 * 4> terms_;  // Smallest first.
  int size_ = 0;
};

}  // namespace

double SignedVolume(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& point,
                    double tolerance) {
  const Vec3 u = b - a;
  const Vec3 v = c - a;
  const Vec3 w = point - a;
  const double volume = Dot(Cross(u, v), w);
  const auto terms = [&](int i, int j) { return std::abs(u[i] * v[j]) + std::abs(u[j] * v[i]); };
  const double magnitude = Dot({terms(1, 2), terms(2, 0), terms(0, 1)}, Abs(w));
  if (kDeterminantError * magnitude <= tolerance * std::abs(volume)) return volume;

  const auto from_a = [&a](const Vec3& to, int axis) { return ExactSum(to[axis], -a[axis]); };
  Expansion exact;
  for (int axis = 0; axis < 3; ++axis) {
    const int i = (axis + 1) % 3;
    const int j = (axis + 2) % 3;
    exact.Add(1, from_a(b, i), from_a(c, j), from_a(point, axis));
    exact.Add(-1, from_a(b, j), from_a(c, i), from_a(point, axis));
  }
  return exact.Rounded();
}

double SignedArea(const Vec3& a, const Vec3& b, const Vec3& c, int axis, double tolerance) {
  const int i = (axis + 1) % 3;
  const int j = (axis + 2) % 3;
  const double first = (b[i] - a[i]) * (c[j] - a[j]);
  const double second = (b[j] - a[j]) * (c[i] - a[i]);
  const double area = first - second;
  if (kDeterminantError * (std::abs(first) + std::abs(second)) <= tolerance * std::abs(area)) {
    return area;
  }
  Expansion exact;
  exact.Add(1, ExactSum(b[i], -a[i]), ExactSum(c[j], -a[j]));
  exact.Add(-1, ExactSum(b[j], -a[j]), ExactSum(c[i], -a[i]));
  return exact.Rounded();
}

}  // namespace ambit::core
