#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "core/base/limits.h"

namespace ambit::core {

// Room for a point in any world.
using Coordinates = std::array<double, kMaxDimensions>;

// The engine whose axes a world has. `Axes` in proto/ambit/v1/ambit.proto states what each means.
enum class Convention : uint8_t { kUnnamed, kZUp, kUnity, kUnreal, kGodot };

inline constexpr std::array kConventionNames = {"none", "z-up", "unity", "unreal", "godot"};

constexpr const char* NameOf(Convention convention) {
  return kConventionNames[static_cast<size_t>(convention)];
}

constexpr std::array<int, 2> GroundAxesOf(Convention convention, int dimensions) {
  const bool y_is_up = convention == Convention::kUnity || convention == Convention::kGodot;
  return {0, y_is_up && dimensions == 3 ? 2 : 1};
}

// The axes of a world.
struct Space {
  int dimensions = 3;
  std::array<int, 2> ground = {0, 1};
  Convention convention = Convention::kUnnamed;

  // Whether the second ground axis is to the right of the first, seen from above, and not its left.
  constexpr bool mirrored() const {
    return convention == Convention::kUnreal || convention == Convention::kGodot;
  }

  // The first axis that is not on the ground. It exists only in 3 dimensions or more.
  constexpr int height_axis() const {
    int axis = 0;
    while (axis == ground[0] || axis == ground[1]) ++axis;
    return axis;
  }
};

// How many axes an array must hold, for what WithDimensions() gives.
template <typename Dimensions>
inline constexpr int kRoomFor = Dimensions::value;
template <>
inline constexpr int kRoomFor<int> = kMaxDimensions;

// Calls `body` with the number of dimensions: as a compile-time constant for 2 and 3, so that its
// loops over axes unroll, and otherwise as an int.
template <typename Body>
decltype(auto) WithDimensions(int dimensions, Body&& body) {
  if (dimensions == 3) return body(std::integral_constant<int, 3>());
  if (dimensions == 2) return body(std::integral_constant<int, 2>());
  return body(dimensions);
}

}  // namespace ambit::core
