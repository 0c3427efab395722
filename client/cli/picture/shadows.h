// What shapes cover of the ground when seen from above, as the corners of a polygon. Curves are cut
// into short sides. Each shape asks one question, has all its points and has passed CheckRegion().
// Its placement is ignored.
#pragma once

#include <vector>

#include "client/cli/picture/plane.h"
#include "core/base/dimensions.h"
#include "core/region/region.h"

namespace ambit::cli {

std::vector<Xy> ShadowOf(const core::Cone& cone, const core::Space& space);
std::vector<Xy> ShadowOf(const core::Capsule& capsule, const core::Space& space);
std::vector<Xy> ShadowOf(const core::OrientedBox& box, const core::Space& space);
std::vector<Xy> ShadowOf(const core::Sector& sector, const core::Space& space);
std::vector<Xy> ShadowOf(const core::Polygon& polygon, const core::Space& space);

}  // namespace ambit::cli
