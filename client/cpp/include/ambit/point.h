#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <type_traits>

namespace ambit {

using EntityId = uint64_t;

inline constexpr size_t kMaxDimensions = 16;

// A position, made from coordinates (`{x, y, z}`), from a range of them (an array or a span), or
// from a game's own vector type with members x, y and perhaps z. Whatever takes a Point checks it.
class Point {
 public:
  Point() = default;

  // NOLINTBEGIN(google-explicit-constructor)
  template <typename... Real>
    requires(sizeof...(Real) > 0 && sizeof...(Real) <= kMaxDimensions &&
             (std::is_arithmetic_v<Real> && ...))
  Point(Real... coordinates) {
    (Add(coordinates), ...);
  }

  template <std::ranges::range Range>
    requires std::is_arithmetic_v<std::ranges::range_value_t<Range>>
  Point(const Range& coordinates) {
    for (const auto coordinate : coordinates) Add(coordinate);
  }

  template <typename Vector>
    requires(!std::ranges::range<Vector> && requires(Vector v) { v.x + v.y; })
  Point(const Vector& vector) {
    Add(vector.x);
    Add(vector.y);
    if constexpr (requires { vector.z; }) Add(vector.z);
  }
  // NOLINTEND(google-explicit-constructor)

  // How many coordinates were given, even if that is too many to hold.
  size_t dimensions() const { return size_; }
  std::span<const double> coordinates() const {
    return {coordinates_.data(), std::min(size_, kMaxDimensions)};
  }

 private:
  template <typename Real>
  void Add(Real coordinate) {
    if (size_ < kMaxDimensions) coordinates_[size_] = static_cast<double>(coordinate);
    ++size_;
  }

  std::array<double, kMaxDimensions> coordinates_;
  size_t size_ = 0;
};

}  // namespace ambit
