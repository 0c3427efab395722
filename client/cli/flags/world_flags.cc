#include "client/cli/flags/world_flags.h"

#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/entities.h"
#include "client/cli/files.h"
#include "core/base/checks.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

// Drops those of `bodies` that the world has already. A question must not change what a running
// game's entities are, so one that the world has with other spheres is an error.
absl::Status KeepNewBodies(const Client& client, const std::string& world,
                           std::vector<core::BodyDefinition>& bodies) {
  if (bodies.empty()) return absl::OkStatus();
  const auto live = FetchBodies(client, world);
  AMBIT_RETURN_IF_ERROR(live.status());
  std::map<std::string_view, const core::BodyDefinition*> by_name;
  for (const core::BodyDefinition& body : *live) by_name.emplace(body.name, &body);
  for (const core::BodyDefinition& body : bodies) {
    const auto found = by_name.find(body.name);
    if (found == by_name.end()) continue;
    if (found->second->centers == body.centers && found->second->radii == body.radii) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        "--bodies: the world ", core::Quoted(world), " has the body ", core::Quoted(body.name),
        " with other spheres; to replace it, use 'ambit load --bodies'"));
  }
  std::erase_if(bodies, [&](const auto& body) { return by_name.contains(body.name); });
  return absl::OkStatus();
}

}  // namespace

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
  access.AddTo(usage);
}

void WorldFlags::AddTo(Usage& usage) {
  remote_.AddTo(usage);
  usage.flags.push_back({.name = "--entities",
                         .value = &entities_,
                         .value_name = "FILE.csv",
                         .help = "Instead of --server, load this file into an embedded server",
                         .given = &entities_given_});
  load_.AddTo(
      usage,
      "Read the bodies that entities name. With --server, this adds those that the world lacks");
  server_.AddTo(usage);
}

absl::Status WorldFlags::CheckOutput(const std::string& flag, const std::string& path) const {
  std::vector<std::string> inputs = {entities_, load_.bodies_path};
  inputs.insert(inputs.end(), load_.track_paths.begin(), load_.track_paths.end());
  return CheckOutputPath(flag, path, inputs);
}

absl::StatusOr<OpenWorld> WorldFlags::Open() const {
  if (entities_given_ && remote_.address_given) {
    return absl::InvalidArgumentError("give --server or --entities, not both");
  }
  if (!entities_given_ && load_.axes.given() != nullptr) {
    return absl::InvalidArgumentError(
        absl::StrCat(load_.axes.given(), " goes with --entities; a server's world has its own"));
  }
  if (!entities_given_ && !load_.track_paths.empty()) {
    return absl::InvalidArgumentError(
        "--tracks goes with --entities; to give a server's world tracks, use 'ambit load "
        "--tracks'");
  }
  return entities_given_ ? OpenFile() : OpenRemote();
}

absl::StatusOr<OpenWorld> WorldFlags::OpenRemote() const {
  absl::StatusOr<Connection> connection =
      Connection::ToRunning(remote_.address, server_, remote_.access.Options());
  AMBIT_RETURN_IF_ERROR(connection.status());
  absl::StatusOr<World> world =
      FromSdk(connection->client.OpenWorld(remote_.world, {.recover = false}));
  AMBIT_RETURN_IF_ERROR(world.status());
  auto bodies = load_.ReadBodiesAlone(world->dimensions());
  AMBIT_RETURN_IF_ERROR(bodies.status());
  AMBIT_RETURN_IF_ERROR(KeepNewBodies(connection->client, remote_.world, *bodies));
  return OpenWorld{*std::move(connection), *std::move(world), *std::move(bodies)};
}

absl::StatusOr<OpenWorld> WorldFlags::OpenFile() const {
  absl::StatusOr<Connection> connection = Connection::ToEmbedded(server_);
  AMBIT_RETURN_IF_ERROR(connection.status());
  absl::StatusOr<Loaded> loaded = load_.Load(connection->client, remote_.world, entities_);
  AMBIT_RETURN_IF_ERROR(loaded.status());
  return OpenWorld{.connection = *std::move(connection), .world = std::move(loaded->world)};
}

}  // namespace ambit::cli
