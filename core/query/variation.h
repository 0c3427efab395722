#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/region/region.h"

namespace ambit::core {

// Roughly where each question of a template looks. It affects only speed.
struct Site {
  // A template's column of points. Null for none: at the anchor if anchored, and otherwise unknown.
  const std::vector<double>* points = nullptr;
  bool anchored = false;
  // The most questions to group. Larger groups spread the cost of a descent, but find more that
  // each member must then rule out.
  uint32_t group_size = 40;
};

// How a template's region differs from one question to the next.
struct Variation {
  bool varies = false;
  Site site;
  // If only one shape differs, and it is a sphere, not turned, that whatever is selected must touch
  // or have its centre in: the sphere, and its step in the region's program.
  const Sphere* sole_sphere = nullptr;
  bool sole_sight = false;  // The same, for a Visible.
  uint32_t step = 0;
  // With either: the steps that hold all else that differs. Whatever is selected passes each.
  absl::InlinedVector<uint32_t, 4> filters;
};

// Whether a search may select other entities for one question than for the next.
bool Varies(const Region& region, int dimensions);

Variation FindVariation(const Region& region, int dimensions);

}  // namespace ambit::core
