#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/schema/checks.h"
#include "core/schema/outline.h"

namespace ambit::core {
namespace {

absl::Status CheckCount(const char* field, size_t count, size_t most, const char* unit) {
  if (count <= most) return absl::OkStatus();
  return FieldError(field, absl::StrCat("has ", count, " ", unit, ", but the limit is ", most));
}

absl::Status CheckMesh(const GeometryDefinition& mesh) {
  const std::vector<uint32_t>& indexes = mesh.triangles;
  const size_t vertices = mesh.vertices.size() / 3;
  if (indexes.empty() || indexes.size() % 3 != 0) {
    return FieldError("triangles", absl::StrCat("has ", indexes.size(),
                                                " indexes, but needs 3 for each of 1 or more"));
  }
  AMBIT_RETURN_IF_ERROR(CheckCount("vertices", vertices, kMaxMeshVertices, "points"));
  AMBIT_RETURN_IF_ERROR(
      CheckCount("triangles", indexes.size() / 3, kMaxMeshTriangles, "triangles"));
  const auto bad = std::ranges::find_if(indexes, [&](uint32_t index) { return index >= vertices; });
  if (bad == indexes.end()) return absl::OkStatus();
  return FieldError("triangles",
                    absl::StrCat("triangle ", (bad - indexes.begin()) / 3, " has the index ", *bad,
                                 ", but there are ", vertices, " vertices"));
}

// `least` is of both rows and columns.
absl::Status CheckSamples(size_t samples, size_t columns, size_t least) {
  if (columns < least) return FieldError("columns", absl::StrCat("must be ", least, " or more"));
  AMBIT_RETURN_IF_ERROR(CheckCount("heights", samples, kMaxHeightSamples, "samples"));
  if (samples % columns == 0 && samples / columns >= least) return absl::OkStatus();
  return FieldError("heights", absl::StrCat("has ", samples, " values, but needs ", least,
                                            " or more whole rows of ", columns));
}

absl::Status CheckHeightField(const GeometryDefinition& field) {
  AMBIT_RETURN_IF_ERROR(CheckSamples(field.heights.size(), field.columns, 2));
  AMBIT_RETURN_IF_ERROR(RefuseIf(field.cell < kMinScale, "cell", "must be 1e-9 or more"));
  const size_t cells = std::max<size_t>(field.columns, field.heights.size() / field.columns) - 1;
  return RefuseIf(field.cell * static_cast<double>(cells) > kMaxMagnitude, "cell",
                  "would put a sample above 1e15 in magnitude");
}

absl::Status CheckPrism(const GeometryDefinition& polygon, int dimensions) {
  std::vector<OutlinePoint> outline;
  ReadOutline(polygon.corners, outline);
  const std::string problem = OutlineProblem(outline);
  AMBIT_RETURN_IF_ERROR(RefuseIf(!problem.empty(), "corners", problem));
  return RefuseIf(dimensions == 3 && polygon.height.empty(), "height",
                  "a polygon needs one in 3 dimensions");
}

absl::Status CheckHasLevel(const char* field, int dimensions) {
  if (dimensions == 2 || dimensions == 3) return absl::OkStatus();
  return FieldError(
      field, absl::StrCat("a level needs 2 or 3 dimensions, but the world has ", dimensions));
}

}  // namespace

absl::Status CheckGeometry(const GeometryDefinition& geometry, int dimensions) {
  AMBIT_RETURN_IF_ERROR(CheckHasLevel("name", dimensions));
  AMBIT_RETURN_IF_ERROR(CheckName("name", geometry.name));
  const bool mesh = !geometry.vertices.empty() || !geometry.triangles.empty();
  const bool field = !geometry.heights.empty() || geometry.columns != 0 || geometry.cell != 0;
  const bool box = !geometry.half_extents.empty();
  const bool polygon = !geometry.corners.empty() || !geometry.height.empty();
  if (mesh + field + box + polygon != 1) {
    return FieldError("name", absl::StrCat("the geometry ", QuotedName(geometry.name),
                                           " must be one of a mesh, a height field, a box and a "
                                           "polygon"));
  }
  AMBIT_RETURN_IF_ERROR(RefuseIf((mesh || field) && dimensions != 3, mesh ? "vertices" : "heights",
                                 "a geometry in 2 dimensions is a box or a polygon"));
  AMBIT_RETURN_IF_ERROR(CheckFields(geometry, {dimensions}));
  if (mesh) return CheckMesh(geometry);
  if (field) return CheckHeightField(geometry);
  AMBIT_RETURN_IF_ERROR(RefuseIf(geometry.flipped, "flipped", "a solid always faces outward"));
  return polygon ? CheckPrism(geometry, dimensions) : absl::OkStatus();
}

absl::Status CheckHeightsEdit(const Heights& heights) {
  AMBIT_RETURN_IF_ERROR(CheckName("geometry", heights.geometry));
  AMBIT_RETURN_IF_ERROR(CheckSamples(heights.heights.size(), heights.columns, 1));
  return CheckFields(heights, {});
}

absl::Status CheckObstacles(const Obstacles& obstacles, bool whole, int dimensions) {
  const std::vector<EntityId>& ids = obstacles.ids;
  AMBIT_RETURN_IF_ERROR(CheckFields(obstacles, {.dimensions = dimensions, .ids = ids}));
  if (ids.empty()) return absl::OkStatus();
  AMBIT_RETURN_IF_ERROR(CheckHasLevel("ids", dimensions));
  AMBIT_RETURN_IF_ERROR(
      RefuseIf(whole && obstacles.geometries.empty(), "geometries", "each obstacle needs one"));
  for (const std::string& name : obstacles.geometries) {
    AMBIT_RETURN_IF_ERROR(CheckName("geometries", name));
  }
  for (size_t row = 0; row < obstacles.scales.size(); ++row) {
    const double scale = obstacles.scales[row];
    if (scale >= kMinScale && scale <= 1e9) continue;
    return FieldError(
        "scales", absl::StrCat(RealText(scale), " is not from 1e-9 to 1e9 (id ", ids[row], ")"));
  }
  return absl::OkStatus();
}

absl::Status CheckLevelEdit(const LevelEdit& edit, int dimensions) {
  if (edit.geometry) {
    AMBIT_RETURN_IF_ERROR(Prefixed("geometry.", CheckGeometry(*edit.geometry, dimensions)));
  }
  if (edit.heights) {
    AMBIT_RETURN_IF_ERROR(Prefixed("heights.", CheckHeightsEdit(*edit.heights)));
  }
  AMBIT_RETURN_IF_ERROR(Prefixed("upserts.", CheckObstacles(edit.upserts, true, dimensions)));
  return Prefixed("patch.", CheckObstacles(edit.patch, false, dimensions));
}

}  // namespace ambit::core
