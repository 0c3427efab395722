#include "ambit/c/client.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "client/c/src/field_reader.h"
#include "client/c/src/field_values.h"
#include "client/c/src/handles.h"

// NOLINTBEGIN(readability-identifier-naming)
struct ambit_client {
  ambit::Client client;
};

struct ambit_info {
  using LevelRow = std::variant<ambit::Geometry, ambit::Obstacle>;
  template <typename... Row>
  using RowsOf = std::variant<std::vector<Row>...>;

  RowsOf<ambit::ServerInfo, ambit::WorldInfo, ambit::Body, ambit::TrackInfo, LevelRow> rows;
};
// NOLINTEND(readability-identifier-naming)

namespace ambit::c {
namespace {

std::string NameOf(const char* text, const char* field) { return &Require(text, field); }

std::optional<TlsOptions> ReadTls(FieldReader& in) {
  TlsOptions tls{.ca_file = in.TextOrNone(AMBIT_TLS_CA_FILE),
                 .cert_file = in.TextOrNone(AMBIT_TLS_CERT_FILE),
                 .key_file = in.TextOrNone(AMBIT_TLS_KEY_FILE),
                 .server_name = in.TextOrNone(AMBIT_TLS_SERVER_NAME)};
  if (in.Flag(AMBIT_TLS) || tls != TlsOptions()) return tls;
  return std::nullopt;
}

WorldOptions ReadWorldOptions(FieldReader& in) {
  return {.grace = in.Milliseconds(AMBIT_GRACE_MS), .recover = in.Flag(AMBIT_RECOVER, true)};
}

WorldSettings ReadSettings(FieldReader& in) {
  WorldSettings settings;
  settings.dimensions = in.Maybe<int32_t>(AMBIT_DIMENSIONS).value_or(settings.dimensions);
  settings.history = in.Maybe<int32_t>(AMBIT_HISTORY).value_or(settings.history);
  settings.axes = static_cast<Axes>(in.Choice(AMBIT_AXES, AMBIT_AXES_GODOT));
  if (in.Has(AMBIT_GROUND_AXES)) {
    std::ranges::copy(in.Array<int32_t>(AMBIT_GROUND_AXES, 2), settings.ground_axes.begin());
  }
  return settings;
}

std::vector<ambit_info::LevelRow> RowsOf(Level level) {
  std::vector<ambit_info::LevelRow> rows(std::move_iterator(level.geometries.begin()),
                                         std::move_iterator(level.geometries.end()));
  rows.insert(rows.end(), level.obstacles.begin(), level.obstacles.end());
  return rows;
}

ambit_info Describe(const Client& client, int32_t kind, const char* world) {
  switch (kind) {
    case AMBIT_INFO_SERVER:
      return {std::vector{Take(client.GetServerInfo())}};
    case AMBIT_INFO_WORLDS:
      return {Take(client.ListWorlds())};
    case AMBIT_INFO_WORLD:
      return {std::vector{Take(client.GetWorldInfo(NameOf(world, "world")))}};
    case AMBIT_INFO_BODIES:
      return {Take(client.GetBodies(NameOf(world, "world")))};
    case AMBIT_INFO_TRACKS:
      return {Take(client.GetTracks(NameOf(world, "world")))};
    case AMBIT_INFO_TRACK_SUMMARIES:
      return {Take(client.GetWorldInfo(NameOf(world, "world"))).tracks};
    case AMBIT_INFO_LEVEL:
      return {RowsOf(Take(client.GetLevel(NameOf(world, "world"))))};
    default:
      RefuseKind(kind);
  }
}

// One of the fields that a row gives.
struct Keyed : ambit_field {
  Keyed(ambit_key name, const auto& value) : ambit_field(FieldOf(value)) { key = name; }
};

std::vector<Keyed> FieldsOf(const ServerInfo& server) {
  return {{AMBIT_SERVER_VERSION, server.version},
          {AMBIT_SIMD_TARGET, server.simd_target},
          {AMBIT_DISTANCE_KERNEL, server.distance_kernel},
          {AMBIT_THREADS, server.threads}};
}

std::vector<Keyed> FieldsOf(const WorldInfo& world) {
  return {{AMBIT_NAME, world.name},
          {AMBIT_DIMENSIONS, world.settings.dimensions},
          {AMBIT_HISTORY, world.settings.history},
          {AMBIT_AXES, static_cast<int>(world.settings.axes)},
          {AMBIT_GROUND_AXES, world.settings.ground_axes},
          {AMBIT_EPOCH, world.epoch},
          {AMBIT_VERSION, world.version},
          {AMBIT_ENTITIES, world.entities},
          {AMBIT_OBSTACLES, world.obstacles},
          {AMBIT_WATCHES, world.watches},
          {AMBIT_INSTANCE, world.instance}};
}

std::vector<Keyed> FieldsOf(const Body& body) {
  return {{AMBIT_NAME, body.name}, {AMBIT_CENTER, body.centers}, {AMBIT_RADIUS, body.radii}};
}

std::vector<Keyed> FieldsOf(const ambit_info::LevelRow& row) {
  if (const auto* own = std::get_if<Obstacle>(&row)) {
    return {{AMBIT_OBSTACLE, true},
            {AMBIT_ID, own->id},
            {AMBIT_GEOMETRY, own->geometry},
            {AMBIT_POSITION, own->position.coordinates()},
            {AMBIT_ORIENTATION, own->orientation.wxyz()},
            {AMBIT_SCALE, own->scale},
            {AMBIT_TAGS, own->tags},
            {AMBIT_PHASE, own->phase}};
  }
  const auto& own = std::get<Geometry>(row);
  return {{AMBIT_OBSTACLE, false},        {AMBIT_NAME, own.name},
          {AMBIT_VERTICES, own.vertices}, {AMBIT_TRIANGLES, own.triangles},
          {AMBIT_HEIGHTS, own.heights},   {AMBIT_COLUMNS, own.columns},
          {AMBIT_CELL, own.cell},         {AMBIT_HALF_EXTENTS, own.half_extents},
          {AMBIT_POINTS, own.corners},    {AMBIT_HEIGHT, own.height},
          {AMBIT_FLIPPED, own.flipped}};
}

std::vector<Keyed> FieldsOf(const TrackInfo& info) {
  return {{AMBIT_NAME, info.track.name},       {AMBIT_POINTS, info.track.points},
          {AMBIT_BEZIER, info.track.bezier},   {AMBIT_LEFT, info.track.left},
          {AMBIT_RIGHT, info.track.right},     {AMBIT_OPEN, info.track.open},
          {AMBIT_SPACING, info.track.spacing}, {AMBIT_RACING_LINE, info.track.racing_line},
          {AMBIT_PARENT, info.track.parent},   {AMBIT_PARENT_ALONGS, info.track.parent_alongs},
          {AMBIT_LENGTH, info.length},         {AMBIT_SEGMENTS, info.segments}};
}

}  // namespace
}  // namespace ambit::c

using namespace ambit::c;

ambit_code ambit_client_new(const char* address, const ambit_field* fields, size_t count,
                            ambit_client** client) {
  return Guard([&] {
    ambit_client*& made = Output(client, "client");
    FieldReader in(fields, count);
    ambit::ClientOptions options;
    options.timeout = in.Milliseconds(AMBIT_TIMEOUT_MS).value_or(options.timeout);
    options.wait_for_server = in.Flag(AMBIT_WAIT_FOR_SERVER);
    options.max_in_flight = in.Maybe<uint64_t>(AMBIT_MAX_IN_FLIGHT).value_or(options.max_in_flight);
    options.writer_patience =
        in.Milliseconds(AMBIT_WRITER_PATIENCE_MS).value_or(options.writer_patience);
    options.tls = ambit::c::ReadTls(in);
    options.token = in.TextOrNone(AMBIT_TOKEN);
    options.token_file = in.TextOrNone(AMBIT_TOKEN_FILE);
    options.shared_memory = in.Flag(AMBIT_SHARED_MEMORY, true);
    options.allow_insecure = in.Flag(AMBIT_ALLOW_INSECURE);
    in.Finish();
    made = new ambit_client{
        ambit::Client(address != nullptr ? address : ambit::kDefaultAddress, options)};
  });
}

void ambit_client_free(ambit_client* client) { delete client; }

ambit_code ambit_client_open_world(const ambit_client* client, const char* name,
                                   const ambit_field* fields, size_t count, ambit_world** world) {
  return Guard([&] {
    ambit_world*& made = Output(world, "world");
    FieldReader in(fields, count);
    const ambit::WorldOptions options = ReadWorldOptions(in);
    in.Finish();
    made = new ambit_world{
        Take(Require(client, "client").client.OpenWorld(NameOf(name, "name"), options))};
  });
}

ambit_code ambit_client_create_world(const ambit_client* client, const char* name,
                                     const ambit_field* fields, size_t count, ambit_world** world) {
  return Guard([&] {
    ambit_world*& made = Output(world, "world");
    FieldReader in(fields, count);
    const ambit::WorldSettings settings = ReadSettings(in);
    ambit::WorldOptions options = ReadWorldOptions(in);
    options.start_offline = in.Flag(AMBIT_START_OFFLINE);
    in.Finish();
    made = new ambit_world{Take(
        Require(client, "client").client.CreateWorld(NameOf(name, "name"), settings, options))};
  });
}

ambit_code ambit_client_delete_world(const ambit_client* client, const char* name) {
  return Guard([&] { Check(Require(client, "client").client.DeleteWorld(NameOf(name, "name"))); });
}

ambit_code ambit_client_subscribe(const ambit_client* client, const char* world,
                                  const ambit_field* fields, size_t count,
                                  ambit_subscription** subscription) {
  return Guard([&] {
    ambit_subscription*& made = Output(subscription, "subscription");
    FieldReader in(fields, count);
    ambit::SubscriptionOptions options{.positions = in.Flag(AMBIT_KEEP_POSITIONS),
                                       .recover = in.Flag(AMBIT_RECOVER, true)};
    in.ReadColumnsInto(options.fields);
    in.Finish();
    made = new ambit_subscription{
        Take(Require(client, "client").client.Subscribe(NameOf(world, "world"), options))};
  });
}

ambit_code ambit_client_describe(const ambit_client* client, int32_t kind, const char* world,
                                 ambit_info** info, size_t* rows) {
  return Guard([&] {
    ambit_info*& made = Output(info, "info");
    size_t& size = Output(rows, "rows");
    made = new ambit_info(Describe(Require(client, "client").client, kind, world));
    size = std::visit([](const auto& held) { return held.size(); }, made->rows);
  });
}

ambit_code ambit_info_get(const ambit_info* info, size_t row, ambit_key key, ambit_field* value) {
  return Give(key, value, [&] {
    return std::visit(
        [&](const auto& rows) -> ambit_field {
          if (row >= rows.size()) Refuse("row", std::to_string(row) + " is past the last");
          for (const ambit_field& field : FieldsOf(rows[row])) {
            if (field.key == key) return field;
          }
          RefuseKey(key);
        },
        Require(info, "info").rows);
  });
}

void ambit_info_free(ambit_info* info) { delete info; }
