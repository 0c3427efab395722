#pragma once

#include <array>
#include <cstdint>

#include "core/base/dimensions.h"

namespace ambit::core {

// proto/ambit/v1/ambit.proto states what each member means.
struct WorldSettings {
  int dimensions = 3;
  uint32_t history = 0;
  std::array<int, 2> ground_axes = {0, 1};  // With a convention, those of GroundAxesOf().
  Convention convention = Convention::kUnnamed;

  Space space() const { return {dimensions, ground_axes, convention}; }
  bool operator==(const WorldSettings&) const = default;
};

}  // namespace ambit::core
