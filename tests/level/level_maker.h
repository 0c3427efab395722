// Seeded levels. Most numbers are small and whole, so that touching, coplanar and on-edge cases are
// common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "tests/generators/random.h"
#include "tests/level/level_trial.h"

namespace ambit::test {

struct Venue {
  oracle::Settings settings;
  double offset = 0;  // Of everything, along each axis.
};

// In 2 and 3 dimensions, with every up axis, at the origin and a billion units away.
std::vector<Venue> EveryVenue();
std::ostream& operator<<(std::ostream& out, const Venue& venue);

// A floor at height 0 with z up, from the origin to `cells` on both axes, of two triangles a cell.
oracle::Geometry TiledFloor(uint32_t cells);
oracle::Geometry FlatField(uint32_t samples, double cell);

class LevelMaker {
 public:
  // Things stand within `reach` of the venue's offset along the ground.
  LevelMaker(const Venue& venue, uint64_t seed, int reach)
      : venue_(venue), random_(seed), reach_(reach) {}

  Random& random() { return random_; }
  int dimensions() const { return venue_.settings.dimensions; }

  oracle::Point Way(int most);
  oracle::Point Spot();
  oracle::Point Orientation();
  // Of a concave polygon that holds its origin.
  oracle::Point Corners();
  oracle::Body Body();
  uint64_t Mask() { return random_.Below(8); }
  uint32_t Phase() { return random_.Pick<uint32_t>({0, 0, 1, 2}); }

  oracle::Geometry Field(uint32_t columns, uint32_t rows, double cell);
  oracle::Geometry Geometry();
  oracle::Obstacle Obstacle(const std::string& geometry);
  // A rectangle of the named height field.
  core::Heights Heights(const std::string& name, const oracle::Geometry& field);

 private:
  oracle::Geometry Mesh();

  const Venue venue_;
  Random random_;
  const int reach_;
};

}  // namespace ambit::test
