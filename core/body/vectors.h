// Arithmetic on points, with axes summed in order.
#pragma once

#include <algorithm>
#include <cmath>

namespace ambit::core {

// A margin for bounds on values of about `magnitude`: far above their rounding errors, even where
// squares underflow, and far below the accuracy that is promised.
constexpr double Slack(double magnitude) { return 1e-12 * magnitude + 1e-150; }

inline double Dot(const double* a, const double* b, int dimensions) {
  double sum = 0;
  for (int axis = 0; axis < dimensions; ++axis) sum += a[axis] * b[axis];
  return sum;
}

// The sum of the squares of `term(axis)`.
template <typename Term>
double SumOfSquares(int dimensions, Term term) {
  double sum = 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    const double value = term(axis);
    sum += value * value;
  }
  return sum;
}

inline double LargestMagnitude(const double* vector, int dimensions) {
  double largest = 0;
  for (int axis = 0; axis < dimensions; ++axis) largest = std::max(largest, std::abs(vector[axis]));
  return largest;
}

// Writes the unit vector along `vector`, or the first axis if it is 0, and returns its length.
// Nothing underflows. `unit` may be `vector`.
inline double Normalize(const double* vector, int dimensions, double* unit) {
  const double largest = LargestMagnitude(vector, dimensions);
  if (largest == 0) {
    std::fill_n(unit, dimensions, 0);
    unit[0] = 1;
    return 0;
  }
  const int exponent = largest < 1e-100 ? std::ilogb(largest) : 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    unit[axis] = exponent == 0 ? vector[axis] : std::scalbn(vector[axis], -exponent);
  }
  const double length = std::sqrt(Dot(unit, unit, dimensions));
  for (int axis = 0; axis < dimensions; ++axis) unit[axis] /= length;
  return exponent == 0 ? length : std::scalbn(length, exponent);
}

}  // namespace ambit::core
