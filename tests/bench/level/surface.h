// A real level or terrain, as ambit and as its peers take it. y is up.
#pragma once

#include <cstdint>
#include <vector>

#include "ambit/level.h"
#include "tests/bench/scene.h"

namespace ambit::bench {

inline constexpr EntityId kSurfaceId = 1;  // No zone has such an entity.
inline constexpr float kEyeHeight = 1.7;

struct Surface {
  // Rounds the geometry to floats, so that every contender has the same.
  explicit Surface(Geometry mesh_or_field);

  // Requires a height field, and a place over it.
  double HeightAt(double x, double z) const;

  Geometry geometry;
  std::vector<Vec3> vertices;
  std::vector<uint32_t> triangles;
};

// Each is empty if the shared data is absent.
std::vector<Surface> SharedLevels();
std::vector<Surface> SharedTerrains();

// Says that a case cannot run without that data.
void SkipForData(const char* case_name);

// A height field, mirrored at its edges until it covers a square.
Surface Extended(const Surface& terrain, double side);

}  // namespace ambit::bench
