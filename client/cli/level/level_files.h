// Meshes and height maps from files. Each geometry is checked, and named as its file is, without
// the folder. An error names the file, the place in it and the cause.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "core/schema/values.h"

namespace ambit::cli {

// Each goes by the name's extension, in any letter case.
bool IsMeshFile(const std::string& path);
bool IsSavedLevel(const std::string& path);

// An .obj, a .gltf or a .glb, with its coordinates as they are. Nothing else is opened, but for a
// glTF's buffers within its own folder.
absl::StatusOr<core::GeometryDefinition> ReadMeshFile(const std::string& path);

// A grey PNG, whose first row is row 0. A sample's height is its value times `height_scale`.
absl::StatusOr<core::GeometryDefinition> ReadHeightMap(const std::string& path, double cell,
                                                       double height_scale);

}  // namespace ambit::cli
