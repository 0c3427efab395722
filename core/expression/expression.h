#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/dimensions.h"
#include "core/schema/region.h"

namespace ambit::core {

// Parses a region such as "sphere(0,0,0; 30) and not any_tag(4)"; docs/cli.md has the grammar.
// Every point, but one on the ground, must have a coordinate for each axis. An error starts with
// "column N: ", counted in characters from 1, and says what was expected there. Without
// `has_anchor`, a form that needs an anchor is such an error.
absl::StatusOr<Region> ParseExpression(std::string_view text, const Space& space,
                                       bool has_anchor = true);

}  // namespace ambit::core
