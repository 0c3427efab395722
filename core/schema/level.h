// Facts about edits of a level, and one obstacle's row of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/schema/values.h"

namespace ambit::core {

// Keeps an edit well within one part of a request or a reply.
inline constexpr size_t kObstaclesPerEdit = 4096;

// An obstacle, but for its id. In 2 dimensions the position's last value is 0.
struct ObstacleFields {
  // A bit for each column of Obstacles, by its number.
  using Set = uint32_t;
  static constexpr Set kAll = UINT32_MAX;

  // Takes a row of each column that is not empty, and returns which those are.
  Set Read(const Obstacles& from, size_t row, int dimensions);
  void AppendTo(Obstacles& to, EntityId id, Set columns, int dimensions) const;
  bool operator==(const ObstacleFields&) const = default;

  std::string geometry;
  std::array<double, 3> position = {};
  std::array<double, 4> orientation = {1, 0, 0, 0};
  double scale = 1;
  uint64_t tags = 0;
  uint32_t phase = 0;
};

// The upserts or the patch that one more row with these columns can join: those of the last edit if
// it has room and nothing that applies later, or else of a new one.
Obstacles& RoomForObstacle(std::vector<LevelEdit>& edits, bool upsert, ObstacleFields::Set columns);

// Of a geometry that has yet to be checked, too. A polygon's may be fewer.
size_t CountTriangles(const GeometryDefinition& geometry);

// Requires edits that have been checked.
inline size_t CountRows(const Heights& heights) { return heights.heights.size() / heights.columns; }
inline bool LiesWithin(const Heights& heights, size_t columns, size_t rows) {
  return size_t{heights.first_column} + heights.columns <= columns &&
         heights.first_row + CountRows(heights) <= rows;
}

// About how much memory the edits take.
size_t BytesOf(std::span<const LevelEdit> edits);

// Each goes by every field but the name.
uint64_t DigestOf(const GeometryDefinition& geometry);
bool SameShape(const GeometryDefinition& a, const GeometryDefinition& b);

}  // namespace ambit::core
