#pragma once

#include <array>
#include <cstdint>

namespace ambit::core {

// proto/ambit/v1/ambit.proto states what each member means.
struct WorldSettings {
  int dimensions = 3;
  uint32_t history = 0;
  std::array<int, 2> ground_axes = {0, 1};

  bool operator==(const WorldSettings&) const = default;
};

}  // namespace ambit::core
