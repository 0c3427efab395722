#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "ambit/v1/region.pb.h"
#include "core/base/dimensions.h"
#include "core/schema/region.h"

namespace ambit::server {

absl::Status DecodePlacement(std::string_view field, v1::Placement placement, core::Placement& out);

core::IdLists DecodeIdLists(const v1::IdLists& lists);

// Parses expressions, and bounds depth and size; values are left to the core. An error continues
// the path of the field that holds `region`: ".all_of[1].sphere.test: ..." or ": ...".
absl::Status DecodeRegion(const v1::Region& region, const core::Space& space, core::Region& out);

// Whether some part of the region is text.
bool HasExpression(const v1::Region& region);

}  // namespace ambit::server
