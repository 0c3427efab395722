#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "core/schema/values.h"

namespace ambit::cli {

// A grey PNG of any depth, as a height field with no name. Values are taken as they are stored,
// with no gamma.
absl::StatusOr<core::GeometryDefinition> ParseHeightMap(std::string_view bytes, double cell,
                                                        double height_scale);

}  // namespace ambit::cli
