#include "core/track/definition.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

absl::Status CheckPoints(std::string_view field, const std::vector<double>& values) {
  if (values.size() % 2 != 0) {
    return FieldError(field, absl::StrCat("has ", values.size(), " values, but a point needs 2"));
  }
  if (values.size() / 2 > kMaxTrackPoints) {
    return FieldError(field, absl::StrCat("has ", values.size() / 2, " points, but the limit is ",
                                          kMaxTrackPoints));
  }
  return CheckReals(field, values, Sign::kAny);
}

absl::Status CheckLine(std::string_view field, const std::vector<double>& values, bool has_ends) {
  AMBIT_RETURN_IF_ERROR(CheckPoints(field, values));
  const size_t count = CountCorners(values, has_ends);
  if (count >= (has_ends ? 2U : 3U)) return absl::OkStatus();
  return FieldError(
      field,
      absl::StrCat("has ", count, " distinct ", count == 1 ? "point" : "points", ", but ",
                   has_ends ? "an open road needs at least 2" : "a circuit needs at least 3"));
}

absl::Status CheckCurves(const TrackDefinition& track) {
  if (!track.points.empty()) return FieldError("bezier", "cannot be given together with points");
  AMBIT_RETURN_IF_ERROR(CheckLine("bezier", track.bezier, track.has_ends()));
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
  AMBIT_RETURN_IF_ERROR(CheckReals(field, widths, Sign::kAny));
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
  if (count != 2) {
    return FieldError("parent_alongs", absl::StrCat("has ", count, " values, but needs 2"));
  }
  return CheckReals("parent_alongs", track.parent_alongs, Sign::kAny);
}

absl::Status CheckAcross(std::string_view field, const std::vector<double>& values,
                         std::string_view partner, size_t places) {
  if (values.empty()) return absl::OkStatus();
  if (places == 0) return FieldError(field, absl::StrCat("needs ", std::string(partner)));
  if (values.size() != 1 && values.size() != places) {
    return FieldError(field,
                      absl::StrCat("has ", values.size(), " values, but needs 1, or as many as ",
                                   std::string(partner), ", which has ", places));
  }
  return CheckReals(field, values, Sign::kAny);
}

}  // namespace

size_t CountCorners(const std::vector<double>& values, bool has_ends) {
  const auto same = [&](size_t a, size_t b) {
    return values[a] == values[b] && values[a + 1] == values[b + 1];
  };
  size_t count = 0;
  for (size_t i = 0; i < values.size(); i += 2) count += i > 0 && same(i, i - 2) ? 0 : 1;
  return count > 1 && !has_ends && same(0, values.size() - 2) ? count - 1 : count;
}

absl::Status CheckTrack(const TrackDefinition& track) {
  AMBIT_RETURN_IF_ERROR(CheckName("name", track.name, kMaxTrackNameBytes));
  AMBIT_RETURN_IF_ERROR(track.bezier.empty() ? CheckLine("points", track.points, track.has_ends())
                                             : CheckCurves(track));
  AMBIT_RETURN_IF_ERROR(CheckWidths("left", track.left, track));
  AMBIT_RETURN_IF_ERROR(CheckWidths("right", track.right, track));
  if (const std::string problem = RealProblem(track.spacing, Sign::kNonNegative);
      !problem.empty()) {
    return FieldError("spacing", problem);
  }
  if (!track.racing_line.empty()) {
    AMBIT_RETURN_IF_ERROR(CheckLine("racing_line", track.racing_line, track.has_ends()));
  }
  return CheckBranch(track);
}

absl::Status CheckPlaces(const Places& places) {
  if (!places.distances.empty() && !places.alongs.empty()) {
    return FieldError("alongs", "cannot be given together with distances");
  }
  AMBIT_RETURN_IF_ERROR(CheckReals("alongs", places.alongs, Sign::kAny));
  AMBIT_RETURN_IF_ERROR(
      CheckAcross("crosses", places.crosses, "distances", places.distances.size()));
  return CheckAcross("offsets", places.offsets, "alongs", places.alongs.size());
}

}  // namespace ambit::core
