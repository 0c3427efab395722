#include "tests/generators/terrain.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ambit::test {
namespace {

using oracle::Point;

double Snapped(const Terrain& terrain, double value) {
  return terrain.layout == Layout::kLattice ? std::round(value) : value;
}

}  // namespace

Point Terrain::Position(Random& random, size_t entities) const {
  const double side = spacing * std::pow(entities, 1.0 / std::min(dimensions, 3));
  Point point = Offset(random, 1);
  for (int axis = 0; axis < dimensions; ++axis) {
    if (axis < 3) point[axis] = Snapped(*this, random.Real(0, side));
    if (layout == Layout::kFarAway) point[axis] += 1e9;
    if (layout == Layout::kPiles) point[axis] = axis < 2 ? 1.7 * spacing * random.Whole(0, 2) : 1;
    point[axis] += origin;
  }
  return point;
}

double Terrain::Radius(Random& random) const {
  if (layout == Layout::kLattice || layout == Layout::kPiles) return random.Whole(0, 2);
  if (layout != Layout::kMixedRadii) return Length(random, 0.6);
  // On a line every ray would graze every point, which tells nothing.
  if (dimensions > 1 && random.OneIn(8)) return 0;
  if (random.OneIn(2)) return Length(random, 0.8);
  return std::pow(10.0, random.Real(-3, random.OneIn(6) ? 1.5 : 0.5));
}

double Terrain::Length(Random& random, double spacings) const {
  return Snapped(*this, random.Real(0, spacings * spacing));
}

Point Terrain::Offset(Random& random, double spacings) const {
  Point point(dimensions);
  for (int axis = 0; axis < dimensions; ++axis) {
    double reach = spacings * spacing;
    if (flat && axis == 2) reach = 0.02 * spacing;
    // Further axes together add little distance. On a lattice, few of their values round to 1.
    if (axis >= 3) reach = layout == Layout::kLattice ? 0.55 : 0.8 / std::sqrt(dimensions - 3);
    point[axis] = Snapped(*this, random.Real(-reach, reach));
  }
  return point;
}

Point Terrain::Orientation(Random& random) const {
  if (!turns()) return {};
  Point orientation(4);
  const int upright = dimensions == 2 ? 3 : 1 + height_axis;
  const double length = random.Pick({1.0, 1.0, 1.0, 1e-200, 1e12});
  for (int i = 0; i < 4; ++i) {
    const bool level = dimensions == 2 || flat || layout == Layout::kLattice;
    if (level && i != 0 && i != upright) continue;
    orientation[i] = length * Snapped(*this, random.Real(-1, 1));
  }
  if (oracle::Point(4) == orientation) orientation[0] = 1;
  return orientation;
}

oracle::Body Terrain::Body(Random& random, size_t balls) const {
  oracle::Body body(balls);
  const double thickness = balls > 10 && layout != Layout::kLattice ? 0.15 : 0.4;
  for (oracle::Ball& ball : body) ball = {Offset(random, 0.5), Length(random, thickness)};
  return body;
}

void Terrain::GiveVisibility(Random& random, oracle::Entity& entity) const {
  entity.priority = Priority(random);
  if (!sighted) return;
  entity.group = RandomGroup(random);
  entity.phase = RandomPhase(random);
  entity.sight = random.OneIn(5) ? 0 : Length(random, random.OneIn(30) ? 5 : 1.8);
  entity.visible_range = random.OneIn(8) ? Length(random, random.OneIn(6) ? 12 : 3) : 0;
  if (!replicated) return;
  entity.concealment = random.OneIn(3) ? Length(random, random.OneIn(6) ? 6 : 1.2) : 0;
  entity.detection = random.OneIn(3) ? Length(random, random.OneIn(10) ? 6 : 0.8) : 0;
}

oracle::Patch Terrain::VisibilityPatch(Random& random, oracle::Id id) const {
  oracle::Entity model;
  GiveVisibility(random, model);
  const size_t kinds = replicated ? 7 : 4;
  const size_t fields = random.OneIn(3) ? 1 + random.Below((size_t{1} << kinds) - 1)
                                        : size_t{1} << random.Below(kinds);
  oracle::Patch patch{id};
  if ((fields & 1) != 0) patch.group = model.group;
  if ((fields & 2) != 0) patch.phase = model.phase;
  if ((fields & 4) != 0) patch.sight = model.sight;
  if ((fields & 8) != 0) patch.visible_range = random.OneIn(2) ? 0 : Length(random, 6);
  if ((fields & 16) != 0) patch.concealment = random.OneIn(2) ? 0 : Length(random, 2);
  if ((fields & 32) != 0) patch.detection = random.OneIn(2) ? 0 : Length(random, 2);
  if ((fields & 64) != 0) patch.priority = model.priority;
  return patch;
}

// On a lattice, whole ones make ties.
double Terrain::Priority(Random& random) const {
  if (priority_decades == 0 || !random.OneIn(3)) return 1;
  if (!random.OneIn(8)) return random.Pick({0.5, 2.0, 2.0, 3.0, 4.0});
  return std::pow(10.0, Snapped(*this, random.Real(-priority_decades, priority_decades)));
}

oracle::Visible Terrain::Visible(Random& form) const {
  return {.on_ground = replicated && dimensions > 1 && form.OneIn(2)};
}

oracle::SeenBy Terrain::SeenBy(oracle::Region viewers, Random& form, Random& values) const {
  oracle::SeenBy fog = {{std::move(viewers)}, Visible(form).on_ground};
  if (replicated && form.OneIn(2)) fog.shares_tag = RandomSharedMask(form.OneIn(2) ? form : values);
  return fog;
}

uint64_t RandomGroup(Random& random) { return random.Pick<uint64_t>({0, 1, 2, 7, 1ULL << 63 | 1}); }
uint32_t RandomPhase(Random& random) { return random.Pick({0U, 0U, 1U, 1U, 2U, 1U << 31 | 1}); }

uint64_t RandomSharedMask(Random& random) {
  return random.OneIn(20) ? 0 : random.Pick<uint64_t>({1, 3, 6, 1ULL << 63 | 4, ~uint64_t{0}});
}

}  // namespace ambit::test
