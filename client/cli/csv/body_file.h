// Bodies files: body, the coordinates and radius, with a row for each sphere.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/csv/file_context.h"
#include "core/schema/values.h"

namespace ambit::cli {

// Bodies, and the spheres of each, keep the order of the file; a body's rows need not be together.
// The result passes CheckWrites() in a world of `dimensions`. An error names the line and the
// cause.
absl::StatusOr<std::vector<core::BodyDefinition>> ParseBodyFile(std::string bytes, int dimensions,
                                                                FileContext& context);

// Text that ParseBodyFile() reads back exactly.
std::string FormatBodyFile(std::span<const core::BodyDefinition> bodies, int dimensions);

}  // namespace ambit::cli
