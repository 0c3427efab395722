#pragma once

#include "absl/status/status.h"
#include "core/region/region.h"

namespace ambit::core {

// Requires IsShape(region). An error starts with the path from the shape, such as "cone.range".
absl::Status CheckShape(const Region& region, const RegionUse& use);

// An error starts with "track_range".
absl::Status CheckTrackRange(const TrackRange& range, const RegionUse& use);

}  // namespace ambit::core
