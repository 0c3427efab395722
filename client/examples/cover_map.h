// The map that cover.cc plays on, in metres with z up.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "example.h"

namespace example {

inline constexpr double kCell = 4;  // Between two samples of the terrain.
inline constexpr uint64_t kUnit = 1;

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;
};

// A unit, a tree, a building or the like.
struct Thing {
  uint64_t id = 0;
  Vec2 place;
  double radius = 0;
  uint64_t tags = 0;
};

struct Map {
  Vec2 size() const {
    const size_t rows = heights.size() / columns;
    return {kCell * (columns - 1), kCell * static_cast<double>(rows - 1)};
  }

  std::vector<double> heights;  // Row after row.
  uint32_t columns = 0;
  std::vector<Thing> things;
};

// `entities` is a CSV file whose first columns are id,x,y,z,radius,tags. `heights` is a 16-bit grey
// PNG with 92 steps to the metre, as in the game 0 A.D.
Map ReadMap(const std::string& entities, const std::string& heights);

// Rolling hills, with units and trees all over them.
Map GenerateMap();

}  // namespace example
