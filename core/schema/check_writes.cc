#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/schema/checks.h"
#include "core/schema/track.h"

namespace ambit::core {
namespace {

absl::Status CheckLine(std::string_view field, const std::vector<double>& values, bool has_ends) {
  if (values.size() / 2 > kMaxTrackPoints) {
    return FieldError(field, absl::StrCat("has ", values.size() / 2, " points, but the limit is ",
                                          kMaxTrackPoints));
  }
  const size_t count = CountCorners(values, has_ends);
  if (count >= (has_ends ? 2U : 3U)) return absl::OkStatus();
  return FieldError(
      field,
      absl::StrCat("has ", count, " distinct ", count == 1 ? "point" : "points", ", but ",
                   has_ends ? "an open road needs at least 2" : "a circuit needs at least 3"));
}

absl::Status CheckCurves(const TrackDefinition& track) {
  if (!track.points.empty()) return FieldError("bezier", "cannot be given together with points");
  AMBIT_RETURN_IF_ERROR(CheckLine("bezier", track.bezier, HasEnds(track)));
  const size_t points = track.bezier.size() / 2;
  if (points % 3 == 1) return absl::OkStatus();
  return FieldError("bezier", absl::StrCat("has ", points, " points, but n curves need 3n + 1"));
}

absl::Status CheckWidths(std::string_view field, const std::vector<double>& widths,
                         const TrackDefinition& track) {
  const bool curves = !track.bezier.empty();
  const size_t count = curves ? track.bezier.size() / 6 + 1 : track.points.size() / 2;
  if (widths.size() != 1 && widths.size() != count) {
    return FieldError(field, absl::StrCat("has ", widths.size(), " widths, but needs 1, or ", count,
                                          " for each ", curves ? "end of a curve" : "point"));
  }
  const auto bad = std::ranges::find_if(widths, [](double width) { return width <= 0; });
  if (bad == widths.end()) return absl::OkStatus();
  return FieldError(field, absl::StrCat("a width must be above 0, not ", RealText(*bad), " (index ",
                                        bad - widths.begin(), ")"));
}

absl::Status CheckBranch(const TrackDefinition& track) {
  if (track.parent == track.name) return FieldError("parent", "is the track itself");
  const size_t count = track.parent_alongs.size();
  if (count == 0) return absl::OkStatus();
  if (track.parent.empty()) return FieldError("parent_alongs", "needs a parent");
  return RefuseIf(count != 2, "parent_alongs", absl::StrCat("has ", count, " values, but needs 2"));
}

absl::Status CheckAcross(std::string_view field, const std::vector<double>& values,
                         std::string_view partner, size_t places) {
  if (values.empty()) return absl::OkStatus();
  if (places == 0) return FieldError(field, absl::StrCat("needs ", std::string(partner)));
  if (values.size() == 1 || values.size() == places) return absl::OkStatus();
  return FieldError(field,
                    absl::StrCat("has ", values.size(), " values, but needs 1, or as many as ",
                                 std::string(partner), ", which has ", places));
}

}  // namespace

absl::Status CheckBody(const BodyDefinition& body, int dimensions) {
  AMBIT_RETURN_IF_ERROR(CheckName("name", body.name));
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
  return CheckFields(body, {dimensions, spheres});
}

absl::Status CheckTrack(const TrackDefinition& track) {
  AMBIT_RETURN_IF_ERROR(CheckName("name", track.name));
  AMBIT_RETURN_IF_ERROR(CheckFields(track, {}));
  AMBIT_RETURN_IF_ERROR(track.bezier.empty() ? CheckLine("points", track.points, HasEnds(track))
                                             : CheckCurves(track));
  AMBIT_RETURN_IF_ERROR(CheckWidths("left", track.left, track));
  AMBIT_RETURN_IF_ERROR(CheckWidths("right", track.right, track));
  if (!track.racing_line.empty()) {
    AMBIT_RETURN_IF_ERROR(CheckLine("racing_line", track.racing_line, HasEnds(track)));
  }
  return CheckBranch(track);
}

absl::Status CheckPlaces(const Places& places) {
  if (!places.distances.empty() && !places.alongs.empty()) {
    return FieldError("alongs", "cannot be given together with distances");
  }
  AMBIT_RETURN_IF_ERROR(CheckFields(places, {}));
  AMBIT_RETURN_IF_ERROR(
      CheckAcross("crosses", places.crosses, "distances", places.distances.size()));
  return CheckAcross("offsets", places.offsets, "alongs", places.alongs.size());
}

absl::Status CheckPlacings(const Placings& placings) {
  const Places& places = placings.places;
  const size_t count = CountPlaces(places);
  const ColumnUse use{.ids = placings.ids};
  AMBIT_RETURN_IF_ERROR(Prefixed("places.", CheckPlaces(places)));
  AMBIT_RETURN_IF_ERROR(RefuseIf(
      placings.track.empty() && (count > 0 || !placings.laps.empty()), "track",
      "is empty, which takes entities off their tracks, so there can be no places or laps"));
  if (count == 0) {
    const size_t laps = placings.laps.size();
    return laps <= 1 ? absl::OkStatus() : CheckSize(schema::Placings::kLaps, laps, use);
  }
  AMBIT_RETURN_IF_ERROR(CheckSize(
      {.name = places.alongs.empty() ? "places.distances" : "places.alongs"}, count, use));
  return RefuseIf(!placings.laps.empty(), "laps",
                  "cannot be given together with places, which include the lap");
}

absl::Status CheckTrail(const Trail& trail) {
  constexpr size_t kMostPoints = 64;
  if (trail.points.size() <= 2 * kMostPoints) return CheckFields(trail, {});
  return FieldError(
      "points", absl::StrCat("has ", trail.points.size(),
                             " values, but needs two for each of up to ", kMostPoints, " points"));
}

}  // namespace ambit::core
