#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "core/schema/values.h"

namespace ambit::cli {

// The faces of a Wavefront OBJ, as a mesh with no name. An error names the line.
absl::StatusOr<core::GeometryDefinition> ParseObj(std::string bytes);

}  // namespace ambit::cli
