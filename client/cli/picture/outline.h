#pragma once

#include <cstdint>
#include <vector>

#include "client/cli/picture/plane.h"
#include "core/base/dimensions.h"
#include "core/region/region.h"

namespace ambit::cli {

// A shape as seen from above.
struct Outline {
  enum class Kind : uint8_t { kCircle, kRectangle, kPolygon };

  Kind kind = Kind::kCircle;
  Extent extent;
  bool excluded = false;
  std::vector<Xy> corners;  // Of a polygon.
};

// The shapes of a region that asks one question and has no anchor. A shape is excluded if it is
// under an odd number of nots.
std::vector<Outline> OutlinesOf(const core::Region& region, const core::Space& space);

}  // namespace ambit::cli
