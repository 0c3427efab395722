#include "ambit/client.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "ambit/v1/ambit.grpc.pb.h"
#include "client/cpp/src/access.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/tick/encode_track.h"
#include "client/cpp/src/tick/write_checks.h"
#include "client/cpp/src/transport/connection.h"
#include "client/cpp/src/transport/unary_call.h"
#include "client/cpp/src/watch/subscriber.h"
#include "client/cpp/src/world_data.h"

namespace ambit {
namespace {

using internal::CallUnary;
using internal::Connection;
using internal::Stub;

template <typename Request>
Request Naming(const std::string& name) {
  Request request;
  request.set_name(name);
  return request;
}

std::vector<TrackInfo> DecodeTracks(const v1::WorldInfo& info) {
  std::vector<TrackInfo> tracks;
  for (const v1::TrackInfo& track : info.tracks()) tracks.push_back(internal::DecodeTrack(track));
  return tracks;
}

WorldInfo Decode(const v1::WorldInfo& info) {
  WorldSettings settings{.dimensions = static_cast<int>(info.dimensions()),
                         .history = static_cast<int>(info.history()),
                         .axes = static_cast<Axes>(info.axes())};
  if (info.ground_axes_size() == 2)
    std::ranges::copy(info.ground_axes(), settings.ground_axes.begin());
  return {.name = info.name(),
          .settings = settings,
          .epoch = info.epoch(),
          .version = info.version(),
          .entities = info.entities(),
          .tracks = DecodeTracks(info),
          .watches = info.watches(),
          .instance = info.instance()};
}

Status CheckOptions(const WorldOptions& options) {
  constexpr std::chrono::milliseconds kLongest = std::chrono::seconds(internal::kMaxGraceSeconds);
  if (!options.grace || (options.grace->count() >= 0 && *options.grace <= kLongest)) return {};
  return internal::Invalid("grace",
                           std::to_string(options.grace->count()) + " ms is not from 0 to a day");
}

// What the server would make of the settings, which the SDK relies on.
Result<WorldSettings> Admit(const std::string& name, WorldSettings settings) {
  AMBIT_TRY(internal::CheckName("name", name));
  if (settings.dimensions < 1 || std::cmp_greater(settings.dimensions, kMaxDimensions)) {
    return internal::Invalid("dimensions", "must be from 1 to " + std::to_string(kMaxDimensions));
  }
  if (settings.history < 0 || settings.history > internal::kMaxHistory) {
    return internal::Invalid("history", "must be at most " + std::to_string(internal::kMaxHistory));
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

v1::CreateWorldRequest internal::EncodeSettings(const std::string& name,
                                                const WorldSettings& settings) {
  auto request = Naming<v1::CreateWorldRequest>(name);
  request.set_dimensions(settings.dimensions);
  request.set_history(settings.history);
  request.set_axes(static_cast<v1::Axes>(settings.axes));
  if (settings.ground_axes != WorldSettings().ground_axes) {
    for (const int axis : settings.ground_axes) request.add_ground_axes(axis);
  }
  return request;
}

Client::Client(const std::string& address, const ClientOptions& options)
    : connection_(std::make_shared<const Connection>(address, options)) {}

Result<World> Client::CreateWorld(const std::string& name, const WorldSettings& settings,
                                  const WorldOptions& options) const {
  AMBIT_TRY(CheckOptions(options));
  const bool may_be_offline = options.recover && options.start_offline;
  const auto info =
      CallUnary(*connection_, &Stub::CreateWorld, internal::EncodeSettings(name, settings),
                {.may_wait = !may_be_offline});
  if (may_be_offline && info.status().code() == Code::kUnavailable) {
    const Result<WorldSettings> admitted = Admit(name, settings);
    AMBIT_TRY(admitted.status());
    return Open(connection_, {.name = name, .settings = *admitted}, options);
  }
  AMBIT_TRY(info.status());
  return Open(connection_, Decode(*info), options);
}

Result<World> Client::OpenWorld(const std::string& name, const WorldOptions& options) const {
  AMBIT_TRY(CheckOptions(options));
  const Result<WorldInfo> info = GetWorldInfo(name);
  AMBIT_TRY(info.status());
  return Open(connection_, *info, options);
}

Result<Subscription> Client::Subscribe(const std::string& world,
                                       const SubscriptionOptions& options) const {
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
  return CallUnary(*connection_, &Stub::DeleteWorld, Naming<v1::DeleteWorldRequest>(name)).status();
}

Result<WorldInfo> Client::GetWorldInfo(const std::string& name) const {
  const auto info = CallUnary(*connection_, &Stub::GetWorld, Naming<v1::GetWorldRequest>(name));
  AMBIT_TRY(info.status());
  return Decode(*info);
}

Result<std::vector<Body>> Client::GetBodies(const std::string& world) const {
  auto request = Naming<v1::GetWorldRequest>(world);
  request.set_bodies(true);
  const auto info = CallUnary(*connection_, &Stub::GetWorld, request);
  AMBIT_TRY(info.status());
  std::vector<Body> bodies;
  for (const v1::Body& body : info->bodies()) {
    bodies.push_back({.name = body.name(),
                      .centers = {body.centers().begin(), body.centers().end()},
                      .radii = {body.radii().begin(), body.radii().end()}});
  }
  return bodies;
}

Result<std::vector<TrackInfo>> Client::GetTracks(const std::string& world) const {
  auto request = Naming<v1::GetWorldRequest>(world);
  request.set_tracks(true);
  const auto info = CallUnary(*connection_, &Stub::GetWorld, request);
  AMBIT_TRY(info.status());
  return DecodeTracks(*info);
}

Result<std::vector<WorldInfo>> Client::ListWorlds() const {
  v1::ListWorldsRequest request;
  request.set_page_size(UINT32_MAX);
  std::vector<WorldInfo> worlds;
  do {
    const auto page = CallUnary(*connection_, &Stub::ListWorlds, request);
    AMBIT_TRY(page.status());
    for (const v1::WorldInfo& info : page->worlds()) worlds.push_back(Decode(info));
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty());
  return worlds;
}

Result<ServerInfo> Client::GetServerInfo() const {
  const auto info = CallUnary(*connection_, &Stub::GetServerInfo, v1::GetServerInfoRequest());
  AMBIT_TRY(info.status());
  return ServerInfo{.version = info->version(),
                    .simd_target = info->simd_target(),
                    .distance_kernel = info->distance_kernel(),
                    .threads = static_cast<int>(info->threads())};
}

}  // namespace ambit
