#include "client/cli/world_flags.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/entities.h"
#include "client/cli/files.h"
#include "core/base/checks.h"
#include "core/text/quoting.h"

namespace ambit::cli {

void RemoteWorldFlags::AddTo(Usage& usage) {
  usage.flags.push_back({.name = "--server",
                         .value = &address,
                         .value_name = "ADDR",
                         .help = "A running server: host:port or unix:PATH",
                         .variable = "AMBIT_SERVER",
                         .given = &address_given});
  usage.flags.push_back({.name = "--world",
                         .value = &world,
                         .value_name = "NAME",
                         .help = "The world on that server",
                         .variable = "AMBIT_WORLD"});
}

void WorldFlags::AddTo(Usage& usage) {
  remote_.AddTo(usage);
  usage.flags.push_back({.name = "--entities",
                         .value = &entities_,
                         .value_name = "FILE.csv",
                         .help = "Instead of --server, load this file into an embedded server",
                         .given = &entities_given_});
  load_.AddTo(usage, remote_bodies_ == RemoteBodies::kDefine
                         ? "Bodies that entities name. With --server, this defines them in that "
                           "world, replacing any of the same name"
                         : "With --server, write the world's bodies to this file. With --entities, "
                           "read the bodies that they name");
  server_.AddTo(usage);
}

std::optional<std::string> WorldFlags::save_bodies_to() const {
  const bool saves =
      remote_bodies_ == RemoteBodies::kSave && load_.bodies_given && !entities_given_;
  return saves ? std::optional(load_.bodies_path) : std::nullopt;
}

absl::StatusOr<OpenWorld> WorldFlags::Open() const {
  if (entities_given_ && remote_.address_given) {
    return absl::InvalidArgumentError("give --server or --entities, not both");
  }
  if (!entities_given_ && load_.options.ground_axes) {
    return absl::InvalidArgumentError(
        "--ground-axes goes with --entities; a server's world has its own");
  }
  return entities_given_ ? OpenFile() : OpenRemote();
}

absl::StatusOr<OpenWorld> WorldFlags::OpenRemote() const {
  absl::StatusOr<Connection> connection = Connection::To(remote_.address);
  AMBIT_RETURN_IF_ERROR(connection.status());
  const std::string& kernel = connection->info.distance_kernel;
  if (server_.distance_given && server_.distance != kernel) {
    return absl::FailedPreconditionError(absl::StrCat("--distance is ", server_.distance,
                                                      ", but the server was started with ",
                                                      core::Printable(kernel)));
  }
  absl::StatusOr<World> world = FromSdk(connection->client.OpenWorld(remote_.world));
  AMBIT_RETURN_IF_ERROR(world.status());
  absl::StatusOr<LoadOptions> load =
      save_bodies_to() ? LoadOptions() : load_.Read(world->dimensions());
  AMBIT_RETURN_IF_ERROR(load.status());
  return OpenWorld{*std::move(connection), *std::move(world), std::move(load->bodies)};
}

absl::StatusOr<OpenWorld> WorldFlags::OpenFile() const {
  const absl::StatusOr<core::EntityTable> table = ReadEntityFile(entities_);
  AMBIT_RETURN_IF_ERROR(table.status());
  const absl::StatusOr<LoadOptions> load = load_.Read(table->dimensions);
  AMBIT_RETURN_IF_ERROR(load.status());
  absl::StatusOr<Connection> connection = Connection::ToEmbedded(server_);
  AMBIT_RETURN_IF_ERROR(connection.status());
  absl::StatusOr<World> world = LoadEntities(connection->client, remote_.world, *table, *load);
  AMBIT_RETURN_IF_ERROR(world.status());
  return OpenWorld{.connection = *std::move(connection), .world = *std::move(world)};
}

}  // namespace ambit::cli
