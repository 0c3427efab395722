#include "client/cpp/src/tick/track_checks.h"

#include <algorithm>
#include <string>

#include "client/cpp/src/checks.h"
#include "core/base/limits.h"

namespace ambit::internal {
namespace {

// Ignores repeated points, and a circuit's last point if it is its first.
size_t DistinctPoints(std::span<const double> line, bool open) {
  const auto same = [line](size_t a, size_t b) {
    return line[a] == line[b] && line[a + 1] == line[b + 1];
  };
  size_t count = line.empty() ? 0 : 1;
  for (size_t at = 2; at < line.size(); at += 2) count += same(at, at - 2) ? 0 : 1;
  return !open && count > 1 && same(0, line.size() - 2) ? count - 1 : count;
}

Status CheckLine(std::string_view field, std::span<const double> line, bool open) {
  AMBIT_TRY(CheckGroundPoints(field, line));
  if (line.size() / 2 > core::kMaxTrackPoints) {
    return Invalid(field, "has more than " + std::to_string(core::kMaxTrackPoints) + " points");
  }
  const size_t distinct = DistinctPoints(line, open);
  if (distinct >= (open ? 2 : 3)) return {};
  return Invalid(field, "has " + std::to_string(distinct) + " distinct points, but " +
                            (open ? "a road needs at least 2" : "a circuit needs at least 3"));
}

Status CheckWidths(std::string_view field, std::span<const double> widths, size_t stations) {
  if (widths.size() != 1 && widths.size() != stations) {
    return Invalid(field, "has " + std::to_string(widths.size()) + " widths, but needs 1 or " +
                              std::to_string(stations));
  }
  AMBIT_TRY(CheckRadii(field, widths));
  const auto zero = std::ranges::find(widths, 0);
  if (zero == widths.end()) return {};
  return Invalid(field,
                 "a width must be above 0 (index " + std::to_string(zero - widths.begin()) + ")");
}

Status CheckBranch(const Track& track) {
  if (track.parent.empty()) {
    return track.parent_alongs.empty() ? Status() : Invalid("parent_alongs", "needs a parent");
  }
  AMBIT_TRY(CheckName("parent", track.parent));
  if (track.parent == track.name) return Invalid("parent", "is the track itself");
  if (!track.parent_alongs.empty() && track.parent_alongs.size() != 2) {
    return Invalid("parent_alongs",
                   "has " + std::to_string(track.parent_alongs.size()) + " values, but needs 2");
  }
  return CheckCoordinates("parent_alongs", track.parent_alongs);
}

}  // namespace

Status CheckTrackName(std::string_view field, std::string_view name, size_t dimensions) {
  return dimensions < 2 ? Invalid(field, "needs 2 dimensions or more") : CheckName(field, name);
}

Status CheckGroundPoints(std::string_view field, std::span<const double> values) {
  if (values.size() % 2 == 0) return CheckCoordinates(field, values);
  return Invalid(field, "has " + std::to_string(values.size()) + " values, but needs 2 a point");
}

Status CheckShared(std::string_view field, size_t size, size_t rows) {
  if (size <= 1 || size == rows) return {};
  return Invalid(
      field, "has " + std::to_string(size) + " values, but needs 0, 1 or " + std::to_string(rows));
}

Status CheckPlaces(const TrackPlaces& places, std::span<const EntityId> ids) {
  const char* across = places.in_world_units ? "offset" : "cross";
  AMBIT_TRY(CheckShared(across, places.across.size(), CountOf(places)));
  if (places.in_world_units) AMBIT_TRY(CheckCoordinates("along", places.alongs, ids));
  return CheckCoordinates(across, places.across,
                          ids.first(places.across.size() == ids.size() ? ids.size() : 0));
}

Status CheckTrack(const Track& track, size_t dimensions) {
  AMBIT_TRY(CheckTrackName("name", track.name, dimensions));
  const bool open = track.open || !track.parent.empty();
  size_t stations = track.points.size() / 2;
  if (track.bezier.empty()) {
    AMBIT_TRY(CheckLine("points", track.points, open));
  } else {
    if (!track.points.empty()) return Invalid("bezier", "does not go with points");
    AMBIT_TRY(CheckLine("bezier", track.bezier, open));
    const size_t controls = track.bezier.size() / 2;
    if (controls % 3 != 1) {
      return Invalid("bezier", "has " + std::to_string(controls) + " points, but needs 3n + 1");
    }
    stations = controls / 3 + 1;
  }
  AMBIT_TRY(CheckWidths("left", track.left, stations));
  AMBIT_TRY(CheckWidths("right", track.right, stations));
  AMBIT_TRY(CheckRadii("spacing", {&track.spacing, 1}));
  if (!track.racing_line.empty()) AMBIT_TRY(CheckLine("racing_line", track.racing_line, open));
  return CheckBranch(track);
}

}  // namespace ambit::internal
