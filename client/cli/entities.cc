#include "client/cli/entities.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/connection.h"
#include "client/cli/flags/axes_flags.h"
#include "client/cli/progress_bar.h"
#include "client/cli/tracks.h"
#include "core/base/checks.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

template <typename T>
T CellOf(const std::vector<T>& column, size_t row) {
  return column.empty() ? 0 : column[row];
}

template <typename T>
std::vector<T> Copied(std::span<const T> column) {
  return {column.begin(), column.end()};
}

// What a world will have once a file is loaded into it, but for the file's own bodies.
struct Destination {
  WorldSettings settings;
  std::vector<core::BodyDefinition> bodies;
  std::vector<core::TrackDefinition> tracks;
};

absl::StatusOr<Destination> Survey(const Client& client, const std::string& name,
                                   const EntityTable& table, const LoadOptions& options) {
  Destination world{.settings = options.settings};
  world.settings.dimensions = table.dimensions;
  if (const absl::StatusOr<WorldInfo> existing = FromSdk(client.GetWorldInfo(name));
      !absl::IsNotFound(existing.status())) {
    AMBIT_RETURN_IF_ERROR(existing.status());
    absl::StatusOr<std::vector<core::BodyDefinition>> bodies = FetchBodies(client, name);
    AMBIT_RETURN_IF_ERROR(bodies.status());
    world.bodies = *std::move(bodies);
    if (!table.vehicles.empty() || !options.tracks.empty()) {
      absl::StatusOr<std::vector<core::TrackDefinition>> tracks = FetchTracks(client, name);
      AMBIT_RETURN_IF_ERROR(tracks.status());
      world.tracks = *std::move(tracks);
    }
  }
  world.tracks.insert(world.tracks.end(), options.tracks.begin(), options.tracks.end());
  if (!world.tracks.empty() && std::ranges::max(world.settings.ground_axes) >= table.dimensions) {
    return absl::InvalidArgumentError(absl::StrCat("tracks lie on two ground axes, which these ",
                                                   table.dimensions, "D entities do not have"));
  }
  return world;
}

}  // namespace

// The server would refuse a tick with an unknown body or a bad track too, but only after a new
// world had been created for it.
absl::StatusOr<World> LoadEntities(const Client& client, const std::string& world_name,
                                   const EntityTable& table, const LoadOptions& options) {
  constexpr size_t kRowsPerReport = 16384;
  const absl::StatusOr<Destination> destination = Survey(client, world_name, table, options);
  AMBIT_RETURN_IF_ERROR(destination.status());
  AMBIT_RETURN_IF_ERROR(CheckBodiesExist(table, options.bodies, destination->bodies));
  const auto placer =
      VehiclePlacer::Make(destination->tracks, SpaceOfSettings(destination->settings));
  AMBIT_RETURN_IF_ERROR(placer.status());

  ProgressBar bar("Sending");
  Tick tick(table.dimensions);
  if (options.clock.frame) tick.SetFrame(*options.clock.frame);
  if (options.clock.time) {
    AMBIT_RETURN_IF_ERROR(FromSdk(tick.SetTime(*options.clock.time)));
  }
  AMBIT_RETURN_IF_ERROR(DefineBodies(options.bodies, tick));
  AMBIT_RETURN_IF_ERROR(DefineTracks(options.tracks, tick));
  for (size_t row = 0; row < table.size(); ++row) {
    // The last quarter of the bar is the wait for the reply.
    if (row % kRowsPerReport == 0) bar.Show(0.75 * row / table.size());
    AMBIT_RETURN_IF_ERROR(FromSdk(tick.Upsert(EntityAt(table, row))));
    AMBIT_RETURN_IF_ERROR(placer->Place(table, row, tick));
  }
  absl::StatusOr<World> world =
      FromSdk(client.CreateWorld(world_name, destination->settings, {.recover = false}));
  AMBIT_RETURN_IF_ERROR(world.status());
  AMBIT_RETURN_IF_ERROR(FromSdk(world->Run(tick, kPatientCall).status()));
  return world;
}

Entity EntityAt(const EntityTable& table, size_t row) {
  const core::Extras& extras = table.rows.extras;
  const std::span<const double> q = table.orientation(row);
  return {.id = table.rows.ids[row],
          .position = table.position(row),
          .radius = table.rows.radii[row],
          .tags = table.rows.tags[row],
          .velocity = table.velocity(row),
          .orientation = q.empty() ? Quaternion() : Quaternion::FromWxyz(q[0], q[1], q[2], q[3]),
          .body = std::string(table.body(row)),
          .group = CellOf(extras.groups, row),
          .phase = CellOf(extras.phases, row),
          .sight = CellOf(extras.sights, row),
          .visible_range = CellOf(extras.visible_ranges, row)};
}

absl::Status CheckBodiesExist(const EntityTable& table, std::span<const core::BodyDefinition> given,
                              std::span<const core::BodyDefinition> in_world) {
  std::set<std::string_view> names = {""};
  for (const auto bodies : {given, in_world}) {
    for (const core::BodyDefinition& body : bodies) names.insert(body.name);
  }
  for (size_t row = 0; row < table.size(); ++row) {
    if (names.contains(table.body(row))) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "entity ", table.rows.ids[row], " has the body ", core::Quoted(table.body(row)),
        given.empty() ? ", which is not defined; give its spheres with --bodies FILE.csv"
                      : ", which is not in the --bodies file"));
  }
  return absl::OkStatus();
}

absl::Status DefineBodies(std::span<const core::BodyDefinition> bodies, Tick& tick) {
  for (const core::BodyDefinition& body : bodies) {
    AMBIT_RETURN_IF_ERROR(FromSdk(tick.DefineBody({body.name, body.centers, body.radii})));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<core::BodyDefinition>> FetchBodies(const Client& client,
                                                              const std::string& world_name) {
  absl::StatusOr<std::vector<Body>> fetched = FromSdk(client.GetBodies(world_name));
  AMBIT_RETURN_IF_ERROR(fetched.status());
  std::vector<core::BodyDefinition> bodies;
  for (Body& body : *fetched) {
    bodies.push_back({std::move(body.name), std::move(body.centers), std::move(body.radii)});
  }
  return bodies;
}

Query AllEntities(int dimensions) {
  Query query(Everything());
  query.OrderById().WithPositions().WithRadii().WithTags().WithVelocities().WithBodies();
  query.WithGroups().WithPhases().WithSights().WithVisibleRanges();
  if (dimensions == 2 || dimensions == 3) query.WithOrientations();
  return query;
}

EntityTable ToTable(const Answer& answer, int dimensions) {
  EntityTable table{.dimensions = dimensions,
                    .rows = {.ids = Copied(answer.ids),
                             .positions = Copied(answer.positions),
                             .radii = Copied(answer.radii),
                             .tags = Copied(answer.tags),
                             .extras = {.velocities = Copied(answer.velocities),
                                        .bodies = Copied(answer.bodies),
                                        .groups = Copied(answer.groups),
                                        .phases = Copied(answer.phases),
                                        .sights = Copied(answer.sights),
                                        .visible_ranges = Copied(answer.visible_ranges)}}};
  std::vector<double>& orientations = table.rows.extras.orientations;
  for (const Quaternion& q : answer.orientations) {
    orientations.insert(orientations.end(), q.wxyz().begin(), q.wxyz().end());
  }
  table.vehicles.resize(answer.tracks.size());
  for (size_t row = 0; row < answer.tracks.size(); ++row) {
    if (answer.tracks[row].empty()) continue;
    const TrackPosition place = answer.place(row);
    table.vehicles[row] = {.track = answer.tracks[row],
                           .along = place.along,
                           .offset = place.offset,
                           .distance = place.distance,
                           .cross = place.cross};
  }
  return table;
}

}  // namespace ambit::cli
