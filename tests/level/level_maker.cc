#include "tests/level/level_maker.h"

#include <algorithm>
#include <array>

#include "tests/oracle/geometry.h"

namespace ambit::test {

std::vector<Venue> EveryVenue() {
  return {{{2, 0, {0, 1}}, 0},   {{2, 0, {1, 0}}, 1e9}, {{3, 0, {0, 1}}, 0},
          {{3, 0, {0, 2}}, 0},   {{3, 0, {2, 1}}, 0},   {{3, 0, {1, 0}}, -1e9},
          {{3, 0, {2, 0}}, 1e9}, {{3, 0, {1, 2}}, 1e9}};
}

std::ostream& operator<<(std::ostream& out, const Venue& venue) {
  return out << venue.settings.dimensions << "D_on_" << venue.settings.ground[0]
             << venue.settings.ground[1] << (venue.offset == 0 ? "" : "_far");
}

oracle::Geometry TiledFloor(uint32_t cells) {
  oracle::Geometry floor;
  for (uint32_t j = 0; j <= cells; ++j) {
    for (uint32_t i = 0; i <= cells; ++i) {
      floor.vertices.insert(floor.vertices.end(), {1.0 * i, 1.0 * j, 0});
      const uint32_t own = j * (cells + 1) + i;
      if (i == cells || j == cells) continue;
      floor.triangles.insert(floor.triangles.end(), {own, own + 1, own + cells + 2, own,
                                                     own + cells + 2, own + cells + 1});
    }
  }
  return floor;
}

oracle::Geometry FlatField(uint32_t samples, double cell) {
  return {.heights = oracle::Point(size_t{samples} * samples), .columns = samples, .cell = cell};
}

oracle::Point LevelMaker::Way(int most) {
  oracle::Point way(dimensions());
  const bool whole = !random_.OneIn(4);
  for (double& value : way) {
    value = random_.OneIn(4) ? 0 : whole ? random_.Whole(-most, most) : random_.Real(-most, most);
  }
  return way;
}

oracle::Point LevelMaker::Spot() {
  oracle::Point spot(dimensions());
  const bool whole = !random_.OneIn(4);
  for (int axis = 0; axis < dimensions(); ++axis) {
    const int most = axis == oracle::HeightAxis(venue_.settings.ground) ? 4 : reach_;
    spot[axis] = venue_.offset + (whole ? random_.Whole(-most, most) : random_.Real(-most, most));
  }
  return spot;
}

oracle::Point LevelMaker::Orientation() {
  oracle::Point turn = {1, 0, 0, 0};
  const size_t axis = dimensions() == 2 ? 3 : 1 + random_.Below(3);
  switch (random_.Below(6)) {
    case 0:
      turn[axis] = random_.Pick({-1, 1});
      break;
    case 1:
      turn[0] = 0;
      turn[axis] = 1;
      break;
    case 2:
      turn[axis] = random_.Real(-3, 3);
      break;
    case 3:
      for (size_t i = dimensions() == 2 ? 3 : 1; i < 4; ++i) turn[i] = random_.Real(-3, 3);
      break;
    default:
      break;
  }
  return turn;
}

oracle::Point LevelMaker::Corners() {
  using Pair = std::array<double, 2>;
  // A comb, with a corner in the middle of a side.
  std::vector<Pair> ring = {{-3, -1}, {0, -1}, {3, -1}, {3, 3},  {2, 3},  {2, 1}, {1, 1},
                            {1, 3},   {-1, 3}, {-1, 1}, {-2, 1}, {-2, 3}, {-3, 3}};
  if (!random_.OneIn(3)) {
    ring = {{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    for (Pair& corner : ring) {
      const double length = random_.Whole(1, 3);
      corner = {corner[0] * length, corner[1] * length};
    }
  }
  std::ranges::rotate(ring, ring.begin() + static_cast<int>(random_.Below(ring.size())));
  if (random_.OneIn(2)) std::ranges::reverse(ring);
  oracle::Point corners;
  for (const Pair& corner : ring) corners.insert(corners.end(), corner.begin(), corner.end());
  return corners;
}

oracle::Body LevelMaker::Body() {
  oracle::Body body(2 + random_.Below(4));
  for (oracle::Ball& ball : body) ball = {Way(1), random_.Pick({0.25, 0.5, 1.0})};
  return body;
}

oracle::Geometry LevelMaker::Field(uint32_t columns, uint32_t rows, double cell) {
  oracle::Geometry field = {.columns = columns, .cell = cell, .flipped = random_.OneIn(4)};
  for (uint32_t i = 0; i < columns * rows; ++i)
    field.heights.push_back(random_.OneIn(2) ? 0 : random_.Whole(-1, 2));
  return field;
}

oracle::Geometry LevelMaker::Mesh() {
  oracle::Geometry mesh = {.flipped = random_.OneIn(4)};
  const size_t corners = 4 + random_.Below(12);
  for (size_t i = 0; i < 3 * corners; ++i)
    mesh.vertices.push_back(random_.OneIn(4) ? 0 : random_.Whole(-3, 3));
  // One with no area, by a repeated corner. Three in a line would gain some by being turned.
  mesh.triangles = {0, 0, 0};
  for (size_t count = 1 + random_.Below(14); count > 0; --count) {
    std::array<uint32_t, 3> indexes;
    oracle::Facet facet;
    for (size_t i = 0; i < 3; ++i) {
      indexes[i] = random_.Below(corners);
      std::copy_n(&mesh.vertices[size_t{3} * indexes[i]], 3, facet[i].begin());
    }
    if (oracle::AreaVectorOf(facet) == oracle::Corner{}) continue;
    mesh.triangles.insert(mesh.triangles.end(), indexes.begin(), indexes.end());
  }
  return mesh;
}

oracle::Geometry LevelMaker::Geometry() {
  const size_t kind = random_.Below(dimensions() == 2 ? 2 : 4);
  if (kind == 3) return Field(2 + random_.Below(6), 2 + random_.Below(6), random_.Whole(1, 2));
  if (kind == 2) return Mesh();
  oracle::Geometry solid;
  if (kind == 1) solid.corners = Corners();
  if (kind == 1 && dimensions() == 3) solid.height = {random_.Whole(-2, 0), random_.Whole(1, 2)};
  for (int axis = 0; axis < dimensions() && kind == 0; ++axis)
    solid.half_extents.push_back(random_.Pick({0.5, 1.0, 1.0, 2.0, 3.0}));
  return solid;
}

oracle::Obstacle LevelMaker::Obstacle(const std::string& geometry) {
  oracle::Obstacle obstacle = {
      geometry, Spot(), Orientation(), random_.Pick({1.0, 1.0, 0.5, 1.5, 2.0}), Mask(), Phase()};
  // Where a turn rounds its corners, no line is to pass exactly through them.
  const oracle::Point& turn = obstacle.orientation;
  const bool rounds =
      std::ranges::any_of(turn, [](double each) { return each != std::trunc(each); });
  for (int axis = 0; axis < dimensions(); ++axis) {
    double& value = obstacle.position[axis];
    const bool is_pivot = turn[1 + axis] != 0 && std::ranges::count(turn, 0.0) == 2;
    value = std::round(value) + (rounds && !is_pivot ? random_.Real(0.1, 0.4) : 0);
  }
  return obstacle;
}

core::Heights LevelMaker::Heights(const std::string& name, const oracle::Geometry& field) {
  const size_t rows = field.heights.size() / field.columns;
  core::Heights heights = {name, static_cast<uint32_t>(random_.Below(field.columns)),
                           static_cast<uint32_t>(random_.Below(rows))};
  heights.columns = 1 + random_.Below(std::min<size_t>(field.columns - heights.first_column, 4));
  heights.heights.resize(heights.columns *
                         (1 + random_.Below(std::min<size_t>(rows - heights.first_row, 4))));
  for (double& height : heights.heights) height = random_.Whole(-3, 6);
  return heights;
}

}  // namespace ambit::test
