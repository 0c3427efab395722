#include "core/world/writes.h"

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/body/rotation.h"

namespace ambit::core {
namespace {

absl::Status CheckPositions(std::string_view field, const std::vector<double>& positions,
                            const std::vector<EntityId>& ids, int dimensions) {
  AMBIT_RETURN_IF_ERROR(CheckColumnSize(field, positions.size(), ids.size(), dimensions));
  return CheckReals(field, positions, Sign::kAny, ids);
}

absl::Status CheckOptional(std::string_view field, size_t size, const std::vector<EntityId>& ids) {
  return size == 0 ? absl::OkStatus() : CheckColumnSize(field, size, ids.size());
}

absl::Status CheckRadii(std::string_view field, const std::vector<double>& radii,
                        const std::vector<EntityId>& ids) {
  AMBIT_RETURN_IF_ERROR(CheckOptional(field, radii.size(), ids));
  return CheckReals(field, radii, Sign::kNonNegative, ids);
}

absl::Status CheckExtras(const Extras& extras, const std::vector<EntityId>& ids, int dimensions) {
  if (!extras.velocities.empty()) {
    AMBIT_RETURN_IF_ERROR(CheckPositions("velocities", extras.velocities, ids, dimensions));
  }
  if (!extras.orientations.empty()) {
    AMBIT_RETURN_IF_ERROR(
        CheckColumnSize("orientations", extras.orientations.size(), ids.size(), 4));
    AMBIT_RETURN_IF_ERROR(CheckOrientations("orientations", extras.orientations, dimensions, ids));
  }
  return CheckOptional("bodies", extras.bodies.size(), ids);
}

absl::Status CheckBody(const BodyDefinition& body, int dimensions) {
  if (body.name.empty() || body.name.size() > kMaxBodyNameBytes) {
    return FieldError("name", absl::StrCat("has ", body.name.size(), " bytes, but needs 1 to ",
                                           kMaxBodyNameBytes));
  }
  const size_t spheres = body.radii.size();
  if (spheres == 0 || spheres > kMaxBodySpheres) {
    return FieldError("radii", absl::StrCat("the body ", QuotedName(body.name), " has ", spheres,
                                            " spheres, but needs 1 to ", kMaxBodySpheres));
  }
  if (body.centers.size() != spheres * dimensions) {
    return FieldError("centers", absl::StrCat("has ", body.centers.size(), " values, but ", spheres,
                                              " spheres in ", dimensions, " dimensions need ",
                                              spheres * dimensions));
  }
  AMBIT_RETURN_IF_ERROR(CheckReals("centers", body.centers, Sign::kAny));
  return CheckReals("radii", body.radii, Sign::kNonNegative);
}

absl::Status CheckPatch(const Patch& patch, int dimensions) {
  AMBIT_RETURN_IF_ERROR(CheckExtras(patch.extras, patch.ids, dimensions));
  AMBIT_RETURN_IF_ERROR(CheckRadii("radii", patch.radii, patch.ids));
  AMBIT_RETURN_IF_ERROR(CheckOptional("tags", patch.tags.size(), patch.ids));
  AMBIT_RETURN_IF_ERROR(CheckOptional("clear_tags", patch.clear_tags.size(), patch.ids));
  return CheckOptional("set_tags", patch.set_tags.size(), patch.ids);
}

}  // namespace

size_t Writes::rows() const {
  size_t rows = removes.size() + upserts.ids.size() + moves.ids.size() + teleports.size() +
                remove_bodies.size();
  for (const BodyDefinition& body : bodies) rows += body.radii.size();
  for (const Patch& patch : patches) rows += patch.ids.size();
  return rows;
}

void Writes::Clear() {
  bodies.clear();
  removes.clear();
  upserts.ids.clear();
  upserts.positions.clear();
  upserts.radii.clear();
  upserts.tags.clear();
  upserts.extras.velocities.clear();
  upserts.extras.orientations.clear();
  upserts.extras.bodies.clear();
  patches.clear();
  moves.ids.clear();
  moves.positions.clear();
  teleports.clear();
  remove_bodies.clear();
  clock = {};
}

absl::Status CheckWrites(const Writes& writes, int dimensions) {
  if (const std::string problem = RealProblem(writes.clock.time.value_or(0), Sign::kAny);
      !problem.empty()) {
    return FieldError("time", problem);
  }
  for (size_t i = 0; i < writes.bodies.size(); ++i) {
    const absl::Status status = CheckBody(writes.bodies[i], dimensions);
    if (!status.ok()) return Prefixed(absl::StrCat("bodies[", i, "]."), status);
  }
  const Upserts& upserts = writes.upserts;
  AMBIT_RETURN_IF_ERROR(Prefixed("upserts.", CheckExtras(upserts.extras, upserts.ids, dimensions)));
  AMBIT_RETURN_IF_ERROR(
      CheckPositions("upserts.positions", upserts.positions, upserts.ids, dimensions));
  AMBIT_RETURN_IF_ERROR(CheckRadii("upserts.radii", upserts.radii, upserts.ids));
  AMBIT_RETURN_IF_ERROR(CheckOptional("upserts.tags", upserts.tags.size(), upserts.ids));
  for (size_t i = 0; i < writes.patches.size(); ++i) {
    const absl::Status status = CheckPatch(writes.patches[i], dimensions);
    if (!status.ok()) return Prefixed(absl::StrCat("patches[", i, "]."), status);
  }
  return CheckPositions("moves.positions", writes.moves.positions, writes.moves.ids, dimensions);
}

void UnknownIds::Clear() {
  removes.clear();
  patches.clear();
  moves.clear();
}

}  // namespace ambit::core
