#include "client/cli/loader.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/open_world.h"
#include "client/cli/progress_bar.h"
#include "client/cli/status.h"
#include "client/cpp/src/access.h"
#include "client/cpp/src/create_world.h"
#include "client/cpp/src/tick/tick_data.h"
#include "core/base/quoting.h"
#include "core/track/track.h"

namespace ambit::cli {
namespace {

using TracksByName = std::map<std::string, core::Track>;

absl::StatusOr<std::vector<core::TrackDefinition>> ReadTracks(std::span<const std::string> paths,
                                                              FileReader& reader) {
  std::vector<core::TrackDefinition> all;
  std::set<std::string> names;
  for (const std::string& path : paths) {
    AMBIT_ASSIGN_OR_RETURN(auto tracks, reader.Tracks(path));
    for (core::TrackDefinition& track : tracks) {
      if (!names.insert(track.name).second) {
        return absl::InvalidArgumentError("--tracks: two files have a track " +
                                          core::Quoted(track.name));
      }
      all.push_back(std::move(track));
    }
  }
  return all;
}

// Of two tracks with one name, the later wins. Fails if the server would refuse one.
absl::StatusOr<TracksByName> BuildTracks(std::span<const core::TrackDefinition> tracks,
                                         const core::Space& space) {
  if (!tracks.empty() && std::ranges::max(space.ground) >= space.dimensions) {
    return absl::InvalidArgumentError(absl::StrCat("tracks lie on two ground axes, which these ",
                                                   space.dimensions, "D entities do not have"));
  }
  TracksByName built;
  for (const bool branches : {false, true}) {
    for (const core::TrackDefinition& definition : tracks) {
      if (definition.parent.empty() == branches) continue;
      const std::string label = absl::StrCat("track ", core::Quoted(definition.name), ": ");
      const auto parent = built.find(definition.parent);
      if (branches && (parent == built.end() || parent->second.is_branch())) {
        return absl::InvalidArgumentError(absl::StrCat(label, "its parent ",
                                                       core::Quoted(definition.parent),
                                                       " is not defined, or is a branch"));
      }
      absl::StatusOr<core::Track> track =
          core::Track::Make(definition, branches ? &parent->second : nullptr, space.mirrored());
      AMBIT_RETURN_IF_ERROR(core::Prefixed(label, track.status()));
      built.insert_or_assign(definition.name, *std::move(track));
    }
  }
  return built;
}

// Follows the upsert of the row, and does nothing unless the row names a track.
//
// No one write sets both a centre and a place. A vehicle was last either placed, which gave its
// centre, or moved, which gave its place. Doing the same again brings back every bit of both.
absl::Status PlaceVehicle(const EntityTable& table, size_t row, const TracksByName& tracks,
                          const core::Space& space, Tick& tick) {
  const VehicleRow* vehicle = table.vehicle(row);
  if (vehicle == nullptr) return absl::OkStatus();
  const EntityId id = table.rows.ids[row];
  const auto found = tracks.find(vehicle->track);
  if (found == tracks.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("entity ", id, " is on the track ", core::Quoted(vehicle->track),
                     ", which is not defined; give it with --tracks FILE.csv"));
  }
  if (!vehicle->along && !vehicle->distance) return FromSdk(tick.PutOnTrack(id, vehicle->track));

  const core::Track& track = found->second;
  const std::span<const double> position = table.position(row);
  const core::GroundPoint center = {position[space.ground[0]], position[space.ground[1]]};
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

}  // namespace

void Loader::AddTo(Usage& usage, std::string bodies_help) {
  usage.flags.push_back({.name = "--bodies",
                         .value = &bodies_path,
                         .value_name = "FILE.csv",
                         .help = std::move(bodies_help)});
  const ValueParser add_track_path = [this](const std::string& path) {
    track_paths.push_back(path);
    return absl::OkStatus();
  };
  usage.flags.push_back(
      {.name = "--tracks",
       .value = add_track_path,
       .value_name = "FILE.csv",
       .help = "Define these tracks along with a file's entities. Repeat it for more",
       .repeats = true});
  level.AddTo(usage);
  files.AddWidthFlag(usage);
  files.AddColumnFlag(usage);
  axes.AddTo(usage);
}

void Loader::AddTickFlags(Usage& usage) {
  usage.flags.insert(usage.flags.end(),
                     {{.name = "--history",
                       .value = UnsignedInto(history, core::kMaxHistory),
                       .value_name = "K",
                       .help = "A new world keeps this many earlier ticks, for rewinding"},
                      {.name = "--frame",
                       .value = UnsignedInto(frame),
                       .value_name = "N",
                       .help = "The frame number of this tick, for --at-frame"},
                      {.name = "--time",
                       .value = RealInto(time, core::Sign::kAny),
                       .value_name = "T",
                       .help = "The game time of this tick, for --at-time"}});
}

absl::StatusOr<Loaded> Loader::Load(const Client& client, const std::string& world_name,
                                    const std::optional<std::string>& path) {
  constexpr size_t kRowsPerReport = 16384;
  AMBIT_ASSIGN_OR_RETURN(LevelFromFiles level_files, level.Read());
  AMBIT_ASSIGN_OR_RETURN(const EntityTable table, path ? files.Read(*path, ParseEntityFile)
                                                       : EntityTable{level_files.dimensions()});
  const absl::StatusOr<WorldInfo> existing = FromSdk(client.GetWorldInfo(world_name));
  if (!existing.ok() && !absl::IsNotFound(existing.status())) return existing.status();
  WorldSettings settings = existing.ok() ? existing->settings : WorldSettings();
  settings.dimensions = table.dimensions;
  settings.history = static_cast<int>(history.value_or(settings.history));
  AMBIT_ASSIGN_OR_RETURN(settings, axes.Apply(settings));
  Level standing;
  if (existing.ok() && existing->obstacles > 0 && !level_files.empty()) {
    AMBIT_ASSIGN_OR_RETURN(standing, FromSdk(client.GetLevel(world_name)));
  }
  AMBIT_RETURN_IF_ERROR(level_files.PlaceGeometries(standing.obstacles));
  const size_t obstacles = level_files.obstacles();
  AMBIT_ASSIGN_OR_RETURN(auto level_edits, level_files.TakeEdits(settings));
  files.context().ground = axes.GroundOfFiles(settings);
  files.context().flat = table.dimensions <= 2;
  AMBIT_ASSIGN_OR_RETURN(const auto bodies, files.Bodies(bodies_path, table.dimensions));
  AMBIT_ASSIGN_OR_RETURN(const auto tracks, ReadTracks(track_paths, files));
  AMBIT_RETURN_IF_ERROR(files.CheckFlagsWereUsed());

  // The server would refuse a tick with an unknown body or a bad track too, but only after a new
  // world had been created for it.
  std::vector<core::BodyDefinition> world_bodies;
  std::vector<core::TrackDefinition> world_tracks;
  if (existing.ok()) {
    AMBIT_ASSIGN_OR_RETURN(world_bodies, FetchBodies(client, world_name));
  }
  if (existing.ok() && (!table.vehicles.empty() || !tracks.empty())) {
    AMBIT_ASSIGN_OR_RETURN(world_tracks, FetchTracks(client, world_name));
  }
  world_tracks.insert(world_tracks.end(), tracks.begin(), tracks.end());
  AMBIT_RETURN_IF_ERROR(CheckBodiesExist(table, bodies, world_bodies));
  const core::Space space = SpaceOfSettings(settings);
  AMBIT_ASSIGN_OR_RETURN(const TracksByName built, BuildTracks(world_tracks, space));

  ProgressBar bar("Sending");
  Tick tick(table.dimensions);
  if (frame) tick.SetFrame(*frame);
  if (time) {
    AMBIT_RETURN_IF_ERROR(FromSdk(tick.SetTime(*time)));
  }
  AMBIT_RETURN_IF_ERROR(DefineBodies(bodies, tick));
  AMBIT_RETURN_IF_ERROR(DefineTracks(tracks, tick));
  for (core::LevelEdit& edit : level_edits) {
    AMBIT_RETURN_IF_ERROR(FromSdk(internal::EditLevel(tick, std::move(edit))));
  }
  AMBIT_RETURN_IF_ERROR(FromSdk(internal::UpsertAll(tick, table.rows)));
  for (size_t row = 0; row < table.size(); ++row) {
    // The last quarter of the bar is the wait for the reply.
    if (row % kRowsPerReport == 0) bar.Show(0.75 * row / table.size());
    AMBIT_RETURN_IF_ERROR(PlaceVehicle(table, row, built, space, tick));
  }
  AMBIT_ASSIGN_OR_RETURN(World world, FromSdk(internal::CreateWorld(
                                          internal::Access::Data(client), world_name, settings,
                                          {.recover = false}, internal::Abandoned::kKeep)));
  AMBIT_RETURN_IF_ERROR(FromSdk(world.Run(tick, kPatientCall).status()));
  return Loaded{std::move(world), table.size(), obstacles};
}

}  // namespace ambit::cli
