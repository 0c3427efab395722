// Where collisions are tried. In any number of dimensions, entities are crowded enough to meet.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tests/generators/random.h"
#include "tests/oracle/entities.h"
#include "tests/oracle/regions.h"

namespace ambit::test {

enum class Layout : uint8_t {
  kScattered,
  kFarAway,  // 1e9 from the origin.
  kMixedRadii,
  kLattice,  // Whole numbers and quarter turns, so that ties abound.
  kPiles,    // On a few points.
};

// Draws values to suit a world.
struct Terrain {
  int dimensions = 3;
  Layout layout = Layout::kScattered;
  double spacing = 3;  // Between neighbours, roughly.
  int height_axis = 2;
  bool flat = false;     // Little happens along the third axis.
  bool sighted = false;  // Entities have groups, phases, sights and visible ranges.
  double origin = 0;     // Added to every coordinate.
  // The sighted also have concealment and detection. Questions and watches use tests of shared
  // tags, sight on the ground and budgets.
  bool replicated = false;
  double priority_decades = 0;  // By how many powers of ten a priority may differ from 1.

  bool turns() const { return dimensions == 2 || dimensions == 3; }

  // A position in a world of about so many entities.
  oracle::Point Position(Random& random, size_t entities) const;
  double Radius(Random& random) const;
  // Each is up to about so many spacings.
  double Length(Random& random, double spacings) const;
  oracle::Point Offset(Random& random, double spacings) const;
  // Not of unit length. Empty where there are no orientations.
  oracle::Point Orientation(Random& random) const;
  oracle::Body Body(Random& random, size_t balls) const;

  // If `sighted`, gives an entity a group, a phase and ranges. Any may get a priority.
  void GiveVisibility(Random& random, oracle::Entity& entity) const;
  // Changes one or more of those.
  oracle::Patch VisibilityPatch(Random& random, oracle::Id id) const;
  // Most often 1. It draws nothing if there are no `priority_decades`.
  double Priority(Random& random) const;

  // Tests of sight, with any options if `replicated`. What is drawn from `form` is alike in all the
  // questions of a template.
  oracle::Visible Visible(Random& form) const;
  oracle::SeenBy SeenBy(oracle::Region viewers, Random& form, Random& values) const;
};

// Each is one of a few, some of which differ only in their top bit.
uint64_t RandomGroup(Random& random);
uint32_t RandomPhase(Random& random);

// Bits within which to share a tag. Rarely there are none.
uint64_t RandomSharedMask(Random& random);

}  // namespace ambit::test
