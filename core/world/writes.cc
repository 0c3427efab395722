#include "core/world/writes.h"

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/body/rotation.h"

namespace ambit::core {
namespace {

template <typename Reals>
absl::Status CheckPositions(std::string_view field, const Reals& positions,
                            std::span<const EntityId> ids, int dimensions,
                            ThreadPool* pool = nullptr) {
  AMBIT_RETURN_IF_ERROR(CheckColumnSize(field, positions.size(), ids.size(), dimensions));
  return CheckReals(field, positions, Sign::kAny, ids, pool);
}

absl::Status CheckOptional(std::string_view field, size_t size, const std::vector<EntityId>& ids) {
  return size == 0 ? absl::OkStatus() : CheckColumnSize(field, size, ids.size());
}

absl::Status CheckLengths(std::string_view field, const std::vector<double>& lengths,
                          const std::vector<EntityId>& ids) {
  AMBIT_RETURN_IF_ERROR(CheckOptional(field, lengths.size(), ids));
  return CheckReals(field, lengths, Sign::kNonNegative, ids);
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
  AMBIT_RETURN_IF_ERROR(CheckOptional("groups", extras.groups.size(), ids));
  AMBIT_RETURN_IF_ERROR(CheckOptional("phases", extras.phases.size(), ids));
  AMBIT_RETURN_IF_ERROR(CheckLengths("sights", extras.sights, ids));
  AMBIT_RETURN_IF_ERROR(CheckLengths("visible_ranges", extras.visible_ranges, ids));
  return CheckOptional("bodies", extras.bodies.size(), ids);
}

absl::Status CheckBody(const BodyDefinition& body, int dimensions) {
  AMBIT_RETURN_IF_ERROR(CheckName("name", body.name, kMaxBodyNameBytes));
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
  AMBIT_RETURN_IF_ERROR(CheckLengths("radii", patch.radii, patch.ids));
  if (!patch.heights.empty()) {
    AMBIT_RETURN_IF_ERROR(CheckPositions("heights", patch.heights, patch.ids, dimensions));
  }
  AMBIT_RETURN_IF_ERROR(CheckOptional("tags", patch.tags.size(), patch.ids));
  AMBIT_RETURN_IF_ERROR(CheckOptional("clear_tags", patch.clear_tags.size(), patch.ids));
  return CheckOptional("set_tags", patch.set_tags.size(), patch.ids);
}

absl::Status CheckPlacings(const Placings& placings) {
  const Places& places = placings.places;
  AMBIT_RETURN_IF_ERROR(Prefixed("places.", CheckPlaces(places)));
  AMBIT_RETURN_IF_ERROR(CheckOptional(places.alongs.empty() ? "places.distances" : "places.alongs",
                                      places.size(), placings.ids));
  if (placings.track.empty() && (places.size() > 0 || !placings.laps.empty())) {
    return FieldError(
        "track",
        "is empty, which takes entities off their tracks, so there can be no places or laps");
  }
  if (places.size() > 0 && !placings.laps.empty()) {
    return FieldError("laps", "cannot be given together with places, which include the lap");
  }
  return placings.laps.size() == 1 ? absl::OkStatus()
                                   : CheckOptional("laps", placings.laps.size(), placings.ids);
}

absl::Status CheckTrail(const Trail& trail) {
  constexpr size_t kMostPoints = 64;
  if (trail.points.size() % 2 != 0 || trail.points.size() > 2 * kMostPoints) {
    return FieldError("points", absl::StrCat("has ", trail.points.size(),
                                             " values, but needs two for each of up to ",
                                             kMostPoints, " points"));
  }
  return CheckReals("points", trail.points, Sign::kAny);
}

}  // namespace

size_t Writes::rows() const {
  size_t rows = removes.size() + upserts.ids.size() + moves.ids.size() + teleports.size() +
                remove_bodies.size() + remove_tracks.size() + remove_owners.size() + trails.size();
  for (const BodyDefinition& body : bodies) rows += body.radii.size();
  for (const Patch& patch : patches) rows += patch.ids.size();
  for (const Placings& placing : placings) rows += placing.ids.size();
  // Even a few points may be resampled into very many segments.
  return rows + tracks.size() * kMaxTrackSegments;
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
  upserts.extras.groups.clear();
  upserts.extras.phases.clear();
  upserts.extras.sights.clear();
  upserts.extras.visible_ranges.clear();
  patches.clear();
  moves.ids.clear();
  moves.positions.clear();
  moves.positions_f32.clear();
  teleports.clear();
  remove_bodies.clear();
  clock = {};
  tracks.clear();
  placings.clear();
  remove_tracks.clear();
  owner = 0;
  remove_owners.clear();
  trails.clear();
}

absl::Status CheckWrites(const Writes& writes, int dimensions, ThreadPool* pool) {
  if (const std::string problem = RealProblem(writes.clock.time.value_or(0), Sign::kAny);
      !problem.empty()) {
    return FieldError("time", problem);
  }
  for (size_t i = 0; i < writes.bodies.size(); ++i) {
    const absl::Status status = CheckBody(writes.bodies[i], dimensions);
    if (!status.ok()) return Prefixed(absl::StrCat("bodies[", i, "]."), status);
  }
  for (size_t i = 0; i < writes.tracks.size(); ++i) {
    const absl::Status status = CheckTrack(writes.tracks[i]);
    if (!status.ok()) return Prefixed(absl::StrCat("tracks[", i, "]."), status);
  }
  if (!writes.tracks.empty() && dimensions < 2) {
    return FieldError("tracks", "need a world of at least 2 dimensions");
  }
  for (size_t i = 0; i < writes.placings.size(); ++i) {
    const absl::Status status = CheckPlacings(writes.placings[i]);
    if (!status.ok()) return Prefixed(absl::StrCat("placings[", i, "]."), status);
  }
  for (size_t i = 0; i < writes.trails.size(); ++i) {
    const absl::Status status = CheckTrail(writes.trails[i]);
    if (!status.ok()) return Prefixed(absl::StrCat("trails[", i, "]."), status);
  }
  const Upserts& upserts = writes.upserts;
  AMBIT_RETURN_IF_ERROR(Prefixed("upserts.", CheckExtras(upserts.extras, upserts.ids, dimensions)));
  AMBIT_RETURN_IF_ERROR(
      CheckPositions("upserts.positions", upserts.positions, upserts.ids, dimensions));
  AMBIT_RETURN_IF_ERROR(CheckLengths("upserts.radii", upserts.radii, upserts.ids));
  AMBIT_RETURN_IF_ERROR(CheckOptional("upserts.tags", upserts.tags.size(), upserts.ids));
  for (size_t i = 0; i < writes.patches.size(); ++i) {
    const absl::Status status = CheckPatch(writes.patches[i], dimensions);
    if (!status.ok()) return Prefixed(absl::StrCat("patches[", i, "]."), status);
  }
  const Moves& moves = writes.moves;
  if (!moves.positions.empty() && !moves.positions_f32.empty()) {
    return FieldError("moves.positions", "is set, and so is moves.positions_f32");
  }
  return moves.WithPositions([&](const auto& positions) {
    return CheckPositions("moves.positions", positions, moves.ids, dimensions, pool);
  });
}

void UnknownIds::Clear() {
  removes.clear();
  patches.clear();
  moves.clear();
  placings.clear();
}

}  // namespace ambit::core
