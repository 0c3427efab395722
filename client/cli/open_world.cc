#include "client/cli/open_world.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/status.h"
#include "client/cpp/src/columns.h"
#include "core/base/quoting.h"
#include "core/schema/level.h"

namespace ambit::cli {
namespace {

// The SDK's track and the core's have the same members.
template <typename To, typename From>
To ConvertedTrack(const From& from) {
  To to;
  core::schema::TrackDefinition::ForEach(
      [](const core::Field&, auto& out, const auto& in) { out = in; }, to, from);
  return to;
}

template <typename T>
void CopyColumn(std::span<const T> from, std::vector<T>& to) {
  to.assign(from.begin(), from.end());
}

void CopyColumn(std::span<const Quaternion> from, std::vector<double>& to) {
  for (const Quaternion& turn : from) to.insert(to.end(), turn.wxyz().begin(), turn.wxyz().end());
}

}  // namespace

absl::StatusOr<OpenWorld> OpenWorld::Of(absl::StatusOr<Connection> connection,
                                        const std::string& name) {
  AMBIT_RETURN_IF_ERROR(connection.status());
  AMBIT_ASSIGN_OR_RETURN(World world,
                         FromSdk(connection->client.OpenWorld(name, {.recover = false})));
  return OpenWorld{.connection = *std::move(connection), .world = std::move(world)};
}

absl::StatusOr<Answered> OpenWorld::Ask(const std::vector<Query>& queries) {
  Tick tick = world.NewTick();
  AMBIT_RETURN_IF_ERROR(DefineBodies(std::exchange(bodies_to_define, {}), tick));
  AMBIT_RETURN_IF_ERROR(DefineTracks(std::exchange(tracks_to_define, {}), tick));
  std::vector<QueryTicket> tickets;
  for (const Query& query : queries) {
    AMBIT_ASSIGN_OR_RETURN(const QueryTicket ticket, FromSdk(tick.Ask(query)));
    tickets.push_back(ticket);
  }
  AMBIT_ASSIGN_OR_RETURN(const Reply reply, FromSdk(world.Run(tick, kPatientCall)));

  Answered answered{.reply = reply};
  for (const QueryTicket ticket : tickets) {
    const Answers answers = answered.reply[ticket];
    AMBIT_RETURN_IF_ERROR(FromSdk(answers.status()));
    answered.answers.reserve(std::max(tickets.size(), answers.size()));
    for (size_t question = 0; question < answers.size(); ++question) {
      AMBIT_RETURN_IF_ERROR(FromSdk(answered.answers.emplace_back(answers[question]).status));
    }
  }
  return answered;
}

absl::StatusOr<WorldInfo> OpenWorld::Info() const {
  return FromSdk(connection.client.GetWorldInfo(world.name()));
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
  AMBIT_ASSIGN_OR_RETURN(std::vector<Body> fetched, FromSdk(client.GetBodies(world_name)));
  std::vector<core::BodyDefinition> bodies;
  bodies.reserve(fetched.size());
  for (Body& body : fetched) {
    bodies.push_back({std::move(body.name), std::move(body.centers), std::move(body.radii)});
  }
  return bodies;
}

absl::Status DefineTracks(std::span<const core::TrackDefinition> tracks, Tick& tick) {
  for (const bool branches : {false, true}) {
    for (const core::TrackDefinition& track : tracks) {
      if (track.parent.empty() == branches) continue;
      AMBIT_RETURN_IF_ERROR(FromSdk(tick.DefineTrack(ConvertedTrack<Track>(track))));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<core::TrackDefinition>> FetchTracks(const Client& client,
                                                               const std::string& world_name) {
  AMBIT_ASSIGN_OR_RETURN(std::vector<TrackInfo> fetched, FromSdk(client.GetTracks(world_name)));
  std::vector<core::TrackDefinition> tracks;
  tracks.reserve(fetched.size());
  for (const TrackInfo& info : fetched) {
    tracks.push_back(ConvertedTrack<core::TrackDefinition>(info.track));
  }
  return tracks;
}

absl::StatusOr<SavedLevel> FetchSavedLevel(const OpenWorld& open) {
  AMBIT_ASSIGN_OR_RETURN(const Level level,
                         FromSdk(open.connection.client.GetLevel(open.world.name())));
  SavedLevel saved{open.world.dimensions(), open.world.settings().ground_axes};
  for (const Geometry& geometry : level.geometries) {
    saved.edits.emplace_back().geometry =
        internal::CopyFields<core::schema::GeometryDefinition, core::GeometryDefinition>(geometry);
  }
  for (const Obstacle& obstacle : level.obstacles) {
    constexpr auto kAll = core::ObstacleFields::kAll;
    core::ObstacleFields fields{.geometry = obstacle.geometry,
                                .scale = obstacle.scale,
                                .tags = obstacle.tags,
                                .phase = obstacle.phase};
    std::ranges::copy(obstacle.position.coordinates(), fields.position.begin());
    std::ranges::copy(obstacle.orientation.wxyz(), fields.orientation.begin());
    fields.AppendTo(core::RoomForObstacle(saved.edits, /*upsert=*/true, kAll), obstacle.id, kAll,
                    saved.dimensions);
  }
  return saved;
}

Query AllEntities(int dimensions) {
  Query query(Everything());
  core::schema::Upserts::ForEach([&](const core::Field& field) {
    if (field.holds == core::Holds::kOrientation && dimensions != 2 && dimensions != 3) return;
    if (field.asked_by != 0) query.WithField(field.asked_by);
  });
  return query.OrderById();
}

EntityTable ToTable(const Answer& answer, int dimensions) {
  EntityTable table{.dimensions = dimensions};
  CopyColumn(answer.ids, table.rows.ids);
  CopyColumn(answer.positions, table.rows.positions);
  CopyColumn(answer.radii, table.rows.radii);
  CopyColumn(answer.tags, table.rows.tags);
  core::ForEachField([](const core::Field&, auto& to, auto from) { CopyColumn(from, to); },
                     table.rows.extras, answer);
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
