#include "client/cli/tracks.h"

#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/connection.h"
#include "core/base/checks.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

// The SDK's type and the core's have the same members.
template <typename To, typename From>
To Converted(From track) {
  return {.name = std::move(track.name),
          .points = std::move(track.points),
          .bezier = std::move(track.bezier),
          .left = std::move(track.left),
          .right = std::move(track.right),
          .open = track.open,
          .spacing = track.spacing,
          .racing_line = std::move(track.racing_line),
          .parent = std::move(track.parent),
          .parent_alongs = std::move(track.parent_alongs)};
}

}  // namespace

absl::Status DefineTracks(std::span<const core::TrackDefinition> tracks, Tick& tick) {
  for (const bool branches : {false, true}) {
    for (const core::TrackDefinition& track : tracks) {
      if (track.parent.empty() == branches) continue;
      AMBIT_RETURN_IF_ERROR(FromSdk(tick.DefineTrack(Converted<Track>(track))));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<core::TrackDefinition>> FetchTracks(const Client& client,
                                                               const std::string& world_name) {
  absl::StatusOr<std::vector<TrackInfo>> fetched = FromSdk(client.GetTracks(world_name));
  AMBIT_RETURN_IF_ERROR(fetched.status());
  std::vector<core::TrackDefinition> tracks;
  for (TrackInfo& info : *fetched) {
    tracks.push_back(Converted<core::TrackDefinition>(std::move(info.track)));
  }
  return tracks;
}

absl::StatusOr<VehiclePlacer> VehiclePlacer::Make(std::span<const core::TrackDefinition> tracks,
                                                  const core::Space& space) {
  VehiclePlacer placer;
  placer.space_ = space;
  for (const bool branches : {false, true}) {
    for (const core::TrackDefinition& definition : tracks) {
      if (definition.parent.empty() == branches) continue;
      const std::string label = absl::StrCat("track ", core::Quoted(definition.name), ": ");
      const auto parent = placer.tracks_.find(definition.parent);
      if (branches && (parent == placer.tracks_.end() || parent->second.is_branch())) {
        return absl::InvalidArgumentError(absl::StrCat(label, "its parent ",
                                                       core::Quoted(definition.parent),
                                                       " is not defined, or is a branch"));
      }
      absl::StatusOr<core::Track> track =
          core::Track::Make(definition, branches ? &parent->second : nullptr, space.mirrored());
      AMBIT_RETURN_IF_ERROR(core::Prefixed(label, track.status()));
      placer.tracks_.insert_or_assign(definition.name, *std::move(track));
    }
  }
  return placer;
}

// No one write sets both a centre and a place. A vehicle was last either placed, which gave its
// centre, or moved, which gave its place. Doing the same again brings back every bit of both.
absl::Status VehiclePlacer::Place(const EntityTable& table, size_t row, Tick& tick) const {
  const VehicleRow* vehicle = table.vehicle(row);
  if (vehicle == nullptr) return absl::OkStatus();
  const EntityId id = table.rows.ids[row];
  const auto found = tracks_.find(vehicle->track);
  if (found == tracks_.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("entity ", id, " is on the track ", core::Quoted(vehicle->track),
                     ", which is not defined; give it with --tracks FILE.csv"));
  }
  if (!vehicle->along && !vehicle->distance) return FromSdk(tick.PutOnTrack(id, vehicle->track));

  const core::Track& track = found->second;
  const std::span<const double> position = table.position(row);
  const core::GroundPoint center = {position[space_.ground[0]], position[space_.ground[1]]};
  const core::TrackPlace from_along = track.AtAlong(vehicle->along.value_or(0), vehicle->offset);
  const bool along_gives_center = vehicle->along && from_along.point == center;
  const bool distance_gives_center =
      vehicle->distance && track.AtDistance(*vehicle->distance, vehicle->cross).point == center;
  const bool along_gives_all = along_gives_center && from_along.cross == vehicle->cross;
  const bool by_along = vehicle->along && (along_gives_all || !distance_gives_center);
  AMBIT_RETURN_IF_ERROR(
      FromSdk(tick.MoveOnTrack(id, vehicle->track,
                               by_along ? AtAlong(*vehicle->along, vehicle->offset)
                                        : AtDistance(*vehicle->distance, vehicle->cross))));
  if (along_gives_center || distance_gives_center) return absl::OkStatus();
  return FromSdk(tick.Move(id, position));
}

}  // namespace ambit::cli
