#pragma once

#include <cstdint>
#include <vector>

#include "core/schema/region.h"

namespace ambit::core {

// Roughly where each question of a template looks. It affects only speed.
struct Site {
  // A template's column of points. Null for none: at the anchor if anchored, and otherwise unknown.
  const std::vector<double>* points = nullptr;
  bool anchored = false;
  // The most questions to group. Larger groups spread the cost of a descent, but find more that
  // each member must then rule out.
  uint32_t group_size = 40;
  // Whether many anchors are better grouped by the nodes that hold them than by place.
  bool by_node = false;
};

// How a template's region differs from one question to the next.
struct Variation {
  bool varies = false;
  Site site;
};

// Whether a search may select other entities for one question than for the next.
bool Varies(const Region& region, int dimensions);

Variation FindVariation(const Region& region, int dimensions);

}  // namespace ambit::core
