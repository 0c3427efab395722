#pragma once

#include <array>
#include <cstdint>

namespace ambit {

// The engine whose axes a world has. docs/concepts.md has the table.
enum class Axes : uint8_t {
  kUnspecified,  // Only `ground_axes` counts. Left of the first ground axis is the second.
  kZUp,          // Up +z, forward +x, right -y.
  kUnity,        // Up +y, forward +z, right +x.
  kUnreal,       // Up +z, forward +x, right +y.
  kGodot,        // Up +y, forward -z, right +x.
};

struct WorldSettings {
  int dimensions = 3;  // 1 to 16.
  // How many ticks before the latest to keep for rewinding, up to 1024. Each costs as much memory
  // as the world.
  int history = 0;
  // The axes that circles, sectors, polygons and tracks lie on. Leave it alone if `axes` is given.
  std::array<int, 2> ground_axes = {0, 1};
  // Fixes the ground, and which way is up, forward and right. Needs 2 or 3 dimensions.
  Axes axes = Axes::kUnspecified;
};

}  // namespace ambit
