#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "core/schema/values.h"

namespace ambit::cli {

// The triangles that the default scene of a .gltf or a .glb places, as one mesh with no name.
// Skins, morph targets and animations are not applied. Only files within `folder` are opened.
absl::StatusOr<core::GeometryDefinition> ParseGltf(std::string bytes, const std::string& folder);

}  // namespace ambit::cli
