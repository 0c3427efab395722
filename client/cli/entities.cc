#include "client/cli/entities.h"

#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/connection.h"
#include "client/cli/progress_bar.h"
#include "core/base/checks.h"
#include "core/text/quoting.h"

namespace ambit::cli {
namespace {

Entity EntityAt(const core::EntityTable& table, size_t row) {
  const std::span<const double> q = table.orientation(row);
  return {.id = table.rows.ids[row],
          .position = table.position(row),
          .radius = table.rows.radii[row],
          .tags = table.rows.tags[row],
          .velocity = table.velocity(row),
          .orientation = q.empty() ? Quaternion() : Quaternion::FromWxyz(q[0], q[1], q[2], q[3]),
          .body = std::string(table.body(row))};
}

// The server would refuse the tick too, but only after a new world had been created for it.
absl::Status CheckBodiesExist(const core::EntityTable& table,
                              std::span<const core::BodyDefinition> given,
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

absl::StatusOr<World> PrepareWorld(const Client& client, const std::string& name,
                                   const core::EntityTable& table, const LoadOptions& options) {
  WorldSettings settings;
  std::vector<core::BodyDefinition> bodies;
  if (const absl::StatusOr<WorldInfo> existing = FromSdk(client.GetWorldInfo(name));
      !absl::IsNotFound(existing.status())) {
    AMBIT_RETURN_IF_ERROR(existing.status());
    settings = existing->settings;
    absl::StatusOr<std::vector<core::BodyDefinition>> fetched = FetchBodies(client, name);
    AMBIT_RETURN_IF_ERROR(fetched.status());
    bodies = *std::move(fetched);
  }
  AMBIT_RETURN_IF_ERROR(CheckBodiesExist(table, options.bodies, bodies));
  return FromSdk(client.CreateWorld(
      name, {.dimensions = table.dimensions,
             .history = static_cast<int>(options.history.value_or(settings.history)),
             .ground_axes = options.ground_axes.value_or(settings.ground_axes)}));
}

}  // namespace

absl::StatusOr<World> LoadEntities(const Client& client, const std::string& world_name,
                                   const core::EntityTable& table, const LoadOptions& options) {
  constexpr size_t kRowsPerReport = 16384;
  ProgressBar bar("Sending");
  Tick tick(table.dimensions);
  if (options.clock.frame) tick.SetFrame(*options.clock.frame);
  if (options.clock.time) {
    AMBIT_RETURN_IF_ERROR(FromSdk(tick.SetTime(*options.clock.time)));
  }
  AMBIT_RETURN_IF_ERROR(DefineBodies(options.bodies, tick));
  for (size_t row = 0; row < table.size(); ++row) {
    // The last quarter of the bar is the wait for the reply.
    if (row % kRowsPerReport == 0) bar.Show(0.75 * row / table.size());
    AMBIT_RETURN_IF_ERROR(FromSdk(tick.Upsert(EntityAt(table, row))));
  }
  absl::StatusOr<World> world = PrepareWorld(client, world_name, table, options);
  AMBIT_RETURN_IF_ERROR(world.status());
  AMBIT_RETURN_IF_ERROR(FromSdk(world->Run(tick, kPatientCall).status()));
  return world;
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
  if (dimensions == 2 || dimensions == 3) query.WithOrientations();
  return query;
}

core::EntityTable ToTable(const Answer& answer, int dimensions) {
  core::Extras extras{.velocities = {answer.velocities.begin(), answer.velocities.end()},
                      .bodies = {answer.bodies.begin(), answer.bodies.end()}};
  for (const Quaternion& q : answer.orientations) {
    extras.orientations.insert(extras.orientations.end(), q.wxyz().begin(), q.wxyz().end());
  }
  return {.dimensions = dimensions,
          .rows = {.ids = {answer.ids.begin(), answer.ids.end()},
                   .positions = {answer.positions.begin(), answer.positions.end()},
                   .radii = {answer.radii.begin(), answer.radii.end()},
                   .tags = {answer.tags.begin(), answer.tags.end()},
                   .extras = std::move(extras)}};
}

}  // namespace ambit::cli
