#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/dimensions.h"
#include "core/picture/plane.h"
#include "core/schema/region.h"

namespace ambit::core {

// A shape as seen from above.
struct Outline {
  enum class Kind : uint8_t { kCircle, kRectangle, kPolygon };

  Kind kind = Kind::kCircle;
  Extent extent;
  bool excluded = false;
  std::vector<Xy> corners;  // Of a polygon.
};

// What a picture needs of a question's anchor.
struct Viewpoint {
  Xy center;
  Rotation rotation;
  double sight = 0;
};

// The shapes of a region that asks one question. A shape is excluded if it is under an odd number
// of nots. These have no outline: a track range, the shapes that choose the viewers of a seen_by,
// and a solid that turns with a tilted anchor.
std::vector<Outline> OutlinesOf(const Region& region, const Space& space,
                                const Viewpoint& anchor = {});
// Appends the outlines that OutlinesOf() would give for one question of a template.
void AppendOutlines(const Region& region, const Space& space, size_t question,
                    const Viewpoint& anchor, std::vector<Outline>& outlines);

// The part of the plane worth showing: the entities and outlines, less the few so far out or so
// large that they would shrink the rest to a dot. It always has an area. It takes in as much of
// the `level` as leaves them easy to see, and all of it if there is nothing else.
Extent ChooseView(std::span<const Disc> entities, std::span<const Outline> outlines,
                  const Extent& level = {});

}  // namespace ambit::core
