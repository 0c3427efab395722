#include "ambit/client.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/answer_columns.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/columns.h"
#include "client/cpp/src/create_world.h"
#include "client/cpp/src/transport/connection.h"
#include "client/cpp/src/transport/unary_call.h"
#include "client/cpp/src/watch/subscriber.h"
#include "client/cpp/src/world_data.h"
#include "core/schema/checks.h"
#include "core/schema/level.h"

namespace ambit {
namespace {

using internal::CallUnary;
using internal::Connection;
using internal::CopyFields;

Result<wire::WorldInfo> GetWorld(const Connection& connection,
                                 const wire::GetWorldRequest& request) {
  return CallUnary<wire::WorldInfo>(connection, "GetWorld", request);
}

WorldInfo Decode(const wire::WorldInfo& info) {
  WorldInfo out{.name = info.name,
                .settings = {.dimensions = static_cast<int>(info.dimensions),
                             .history = static_cast<int>(info.history),
                             .axes = static_cast<Axes>(info.axes)},
                .epoch = info.epoch,
                .version = info.version,
                .entities = info.entities,
                .watches = info.watches,
                .instance = info.instance,
                .obstacles = info.obstacles};
  if (info.ground_axes.size() == 2)
    std::ranges::copy(info.ground_axes, out.settings.ground_axes.begin());
  for (const auto& [track, length, segments] : info.tracks) {
    out.tracks.push_back(
        {CopyFields<core::schema::TrackDefinition, Track>(track), length, segments});
  }
  return out;
}

Status CheckOptions(const WorldOptions& options) {
  constexpr std::chrono::milliseconds kLongest =
      std::chrono::seconds(static_cast<int>(core::kMaxGraceSeconds));
  if (!options.grace || (options.grace->count() >= 0 && *options.grace <= kLongest)) return {};
  return internal::Invalid("grace",
                           std::to_string(options.grace->count()) + " ms is not from 0 to a day");
}

// What the server would make of the settings, which the SDK relies on.
Result<WorldSettings> Admit(const std::string& name, WorldSettings settings) {
  AMBIT_TRY(internal::FromCore(core::CheckName("name", name)));
  if (settings.dimensions < 1 || std::cmp_greater(settings.dimensions, kMaxDimensions)) {
    return internal::Invalid("dimensions", "must be from 1 to " + std::to_string(kMaxDimensions));
  }
  if (settings.history < 0 || std::cmp_greater(settings.history, core::kMaxHistory)) {
    return internal::Invalid("history", "must be at most " + std::to_string(core::kMaxHistory));
  }
  if (settings.axes > Axes::kGodot) return internal::Invalid("axes", "is not one of Axes");
  if (settings.axes != Axes::kUnspecified) {
    if (settings.dimensions != 2 && settings.dimensions != 3) {
      return internal::Invalid("axes", "needs 2 or 3 dimensions");
    }
    const bool y_is_up = settings.axes == Axes::kUnity || settings.axes == Axes::kGodot;
    const std::array ground = {0, y_is_up ? settings.dimensions - 1 : 1};
    if (settings.ground_axes != ground && settings.ground_axes != WorldSettings().ground_axes) {
      return internal::Invalid("ground_axes", "are not those of `axes`");
    }
    settings.ground_axes = ground;
  }
  const auto [first, second] = settings.ground_axes;
  if (settings.ground_axes == WorldSettings().ground_axes ||
      (first != second && std::min(first, second) >= 0 &&
       std::max(first, second) < settings.dimensions)) {
    return settings;
  }
  return internal::Invalid(
      "ground_axes", "must be two different axes below " + std::to_string(settings.dimensions));
}

World Open(const std::shared_ptr<const Connection>& connection, WorldInfo info,
           const WorldOptions& options) {
  std::optional<double> grace;
  if (options.grace) grace = std::chrono::duration<double>(*options.grace).count();
  return internal::Access::Make<World>(
      std::make_unique<internal::WorldData>(connection, std::move(info), grace, options.recover));
}

}  // namespace

wire::CreateWorldRequest internal::EncodeSettings(const std::string& name,
                                                  const WorldSettings& settings) {
  wire::CreateWorldRequest request{.name = name,
                                   .dimensions = static_cast<uint32_t>(settings.dimensions),
                                   .history = static_cast<uint32_t>(settings.history),
                                   .axes = static_cast<wire::Axes>(settings.axes)};
  if (settings.ground_axes != WorldSettings().ground_axes)
    Append(settings.ground_axes, request.ground_axes);
  return request;
}

Client::Client(const std::string& address, const ClientOptions& options)
    : connection_(std::make_shared<const Connection>(address, options)) {}

Result<World> Client::CreateWorld(const std::string& name, const WorldSettings& settings,
                                  const WorldOptions& options) const {
  return internal::CreateWorld(connection_, name, settings, options, internal::Abandoned::kRemove);
}

Result<World> internal::CreateWorld(const std::shared_ptr<const Connection>& connection,
                                    const std::string& name, const WorldSettings& settings,
                                    const WorldOptions& options, Abandoned abandoned) {
  AMBIT_TRY(CheckOptions(options));
  const bool may_be_offline = options.recover && options.start_offline;
  wire::CreateWorldRequest request = EncodeSettings(name, settings);
  request.remove_abandoned = abandoned == Abandoned::kRemove;
  const auto info = CallUnary<wire::WorldInfo>(*connection, "CreateWorld", request,
                                               {.may_wait = !may_be_offline});
  if (may_be_offline && info.status().code() == Code::kUnavailable) {
    const Result<WorldSettings> admitted = Admit(name, settings);
    AMBIT_TRY(admitted.status());
    return Open(connection, {.name = name, .settings = *admitted}, options);
  }
  AMBIT_TRY(info.status());
  return Open(connection, Decode(*info), options);
}

Result<World> Client::OpenWorld(const std::string& name, const WorldOptions& options) const {
  AMBIT_TRY(CheckOptions(options));
  const Result<WorldInfo> info = GetWorldInfo(name);
  AMBIT_TRY(info.status());
  return Open(connection_, *info, options);
}

Result<Subscription> Client::Subscribe(const std::string& world,
                                       const SubscriptionOptions& options) const {
  const uint64_t numbers = internal::Access::Numbers(options.fields);
  if (internal::HasBadNumber(numbers))
    return internal::Invalid("fields", internal::kBadFieldNumber);
  const core::Fields fields = internal::FieldsNumbered(numbers);
  if (fields.distances || fields.contacts) {
    return internal::Invalid(fields.distances ? "fields.distances" : "fields.contacts",
                             "a subscriber can choose only an entity's own fields");
  }
  constexpr std::chrono::milliseconds kPollPeriod(20);
  const auto deadline = connection_->Deadline();
  Result<WorldInfo> info = GetWorldInfo(world);
  // A gateway that started before the server has also started before the world's writers.
  while (connection_->options.wait_for_server && info.status().code() == Code::kNotFound &&
         internal::Clock::now() < deadline) {
    std::this_thread::sleep_for(kPollPeriod);
    info = GetWorldInfo(world);
  }
  AMBIT_TRY(info.status());
  return internal::Access::Make<Subscription>(
      std::make_unique<internal::Subscriber>(connection_, *info, options));
}

Status Client::DeleteWorld(const std::string& name) const {
  const wire::DeleteWorldRequest request{name};
  return CallUnary<wire::DeleteWorldReply>(*connection_, "DeleteWorld", request).status();
}

Result<WorldInfo> Client::GetWorldInfo(const std::string& name) const {
  const auto info = GetWorld(*connection_, {.name = name});
  AMBIT_TRY(info.status());
  return Decode(*info);
}

Result<std::vector<Body>> Client::GetBodies(const std::string& world) const {
  const auto info = GetWorld(*connection_, {.name = world, .bodies = true});
  AMBIT_TRY(info.status());
  std::vector<Body> bodies;
  for (const core::BodyDefinition& body : info->bodies) {
    bodies.push_back(CopyFields<core::schema::BodyDefinition, Body>(body));
  }
  return bodies;
}

Result<std::vector<TrackInfo>> Client::GetTracks(const std::string& world) const {
  const auto info = GetWorld(*connection_, {.name = world, .tracks = true});
  AMBIT_TRY(info.status());
  return Decode(*info).tracks;
}

Result<Level> Client::GetLevel(const std::string& world) const {
  const auto info = GetWorld(*connection_, {.name = world, .level = true});
  AMBIT_TRY(info.status());
  const auto dimensions = static_cast<int>(info->dimensions);
  Level level;
  for (const core::LevelEdit& edit : info->level.edits) {
    AMBIT_TRY(internal::FromCore(core::CheckLevelEdit(edit, dimensions)));
    if (edit.geometry) {
      level.geometries.push_back(
          CopyFields<core::schema::GeometryDefinition, Geometry>(*edit.geometry));
    }
    for (size_t row = 0; row < edit.upserts.ids.size(); ++row) {
      core::ObstacleFields own;
      own.Read(edit.upserts, row, dimensions);
      const auto [w, x, y, z] = own.orientation;
      level.obstacles.push_back({edit.upserts.ids[row], own.geometry,
                                 std::span<const double>(own.position).first(dimensions),
                                 Quaternion::FromWxyz(w, x, y, z), own.scale, own.tags, own.phase});
    }
  }
  return level;
}

Result<std::vector<WorldInfo>> Client::ListWorlds() const {
  wire::ListWorldsRequest request{.page_size = UINT32_MAX};
  std::vector<WorldInfo> worlds;
  do {
    const auto page = CallUnary<wire::ListWorldsReply>(*connection_, "ListWorlds", request);
    AMBIT_TRY(page.status());
    for (const wire::WorldInfo& info : page->worlds) worlds.push_back(Decode(info));
    request.page_token = page->next_page_token;
  } while (!request.page_token.empty());
  return worlds;
}

Result<ServerInfo> Client::GetServerInfo() const {
  const auto info =
      CallUnary<wire::ServerInfo>(*connection_, "GetServerInfo", wire::GetServerInfoRequest());
  AMBIT_TRY(info.status());
  return CopyFields<wire::schema::ServerInfo, ServerInfo>(*info);
}

}  // namespace ambit
