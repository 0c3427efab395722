#include "client/cli/level/level_files.h"

#include <filesystem>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/cli/files.h"
#include "client/cli/level/gltf_file.h"
#include "client/cli/level/obj_file.h"
#include "client/cli/level/png_file.h"
#include "client/cli/status.h"
#include "core/base/quoting.h"
#include "core/schema/checks.h"

namespace ambit::cli {
namespace {

std::string ExtensionOf(const std::string& path) {
  return absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
}

absl::StatusOr<core::GeometryDefinition> NamedAndChecked(
    const std::string& path, absl::StatusOr<core::GeometryDefinition> geometry) {
  const std::string prefix = InputName(path) + ": ";
  AMBIT_RETURN_IF_ERROR(core::Prefixed(prefix, geometry.status()));
  geometry->name = core::Printable(std::filesystem::path(path).filename().string());
  AMBIT_RETURN_IF_ERROR(core::Prefixed(prefix, core::CheckGeometry(*geometry, 3)));
  return geometry;
}

}  // namespace

bool IsMeshFile(const std::string& path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".obj" || extension == ".gltf" || extension == ".glb";
}

bool IsSavedLevel(const std::string& path) { return ExtensionOf(path) == ".level"; }

absl::StatusOr<core::GeometryDefinition> ReadMeshFile(const std::string& path) {
  if (!IsMeshFile(path)) {
    return core::FieldError(InputName(path), "a mesh's name must end in .obj, .gltf or .glb");
  }
  AMBIT_ASSIGN_OR_RETURN(std::string bytes, ReadBytes(path));
  if (ExtensionOf(path) == ".obj") return NamedAndChecked(path, ParseObj(std::move(bytes)));
  const std::filesystem::path folder = (std::filesystem::path(".") / path).parent_path();
  return NamedAndChecked(path, ParseGltf(std::move(bytes), folder.string()));
}

absl::StatusOr<core::GeometryDefinition> ReadHeightMap(const std::string& path, double cell,
                                                       double height_scale) {
  AMBIT_ASSIGN_OR_RETURN(const std::string bytes, ReadBytes(path));
  return NamedAndChecked(path, ParseHeightMap(bytes, cell, height_scale));
}

}  // namespace ambit::cli
