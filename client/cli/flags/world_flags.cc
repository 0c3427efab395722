#include "client/cli/flags/world_flags.h"

#include <map>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/files.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/status.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

// Drops those of `bodies` that the world has already. A question must not change what a running
// game's entities are, so one that the world has with other spheres is an error.
absl::Status KeepNewBodies(const Client& client, const std::string& world,
                           std::vector<core::BodyDefinition>& bodies) {
  if (bodies.empty()) return absl::OkStatus();
  AMBIT_ASSIGN_OR_RETURN(const auto live, FetchBodies(client, world));
  std::map<std::string_view, const core::BodyDefinition*> by_name;
  for (const core::BodyDefinition& body : live) by_name.emplace(body.name, &body);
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

std::string RandomName() {
  std::random_device random;
  return absl::StrCat("scratch-", absl::Hex(random()), absl::Hex(random()));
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
                         .help = "Instead of --server, load this file into an embedded server"});
  load_.AddTo(
      usage,
      "Read the bodies that entities name. With --server, this adds those that the world lacks");
  server_.AddTo(usage);
}

absl::Status WorldFlags::CheckOutput(const std::string& flag, const std::string& path) const {
  std::vector<std::string> inputs = {entities_.value_or(""), load_.bodies_path.value_or("")};
  inputs.insert(inputs.end(), load_.track_paths.begin(), load_.track_paths.end());
  const std::vector<std::string> levels = load_.level.paths();
  inputs.insert(inputs.end(), levels.begin(), levels.end());
  return CheckOutputPath(flag, path, inputs);
}

absl::StatusOr<OpenWorld> WorldFlags::Open() {
  if (entities_ && remote_.address_given) {
    return absl::InvalidArgumentError("give --server or --entities, not both");
  }
  const char* level_flag = load_.level.given();
  if (level_flag != nullptr && remote_.address_given) {
    return absl::InvalidArgumentError(absl::StrCat(
        level_flag,
        " cannot go with --server; to give a server's world a level, use 'ambit load'"));
  }
  if (entities_ || level_flag != nullptr) return OpenFile();
  if (load_.axes.given() != nullptr) {
    return absl::InvalidArgumentError(absl::StrCat(
        load_.axes.given(), " goes with --entities or a level; a server's world has its own"));
  }
  if (!load_.track_paths.empty()) {
    return absl::InvalidArgumentError(
        "--tracks goes with --entities; to give a server's world tracks, use 'ambit load "
        "--tracks'");
  }
  return OpenRemote();
}

absl::StatusOr<OpenWorld> WorldFlags::OpenRemote() {
  AMBIT_ASSIGN_OR_RETURN(
      OpenWorld open,
      OpenWorld::Of(Connection::ToRunning(remote_.address, server_, remote_.access.Options()),
                    remote_.world));
  AMBIT_ASSIGN_OR_RETURN(open.bodies_to_define,
                         load_.files.Bodies(load_.bodies_path, open.world.dimensions()));
  AMBIT_RETURN_IF_ERROR(load_.files.CheckFlagsWereUsed());
  AMBIT_RETURN_IF_ERROR(
      KeepNewBodies(open.connection.client, remote_.world, open.bodies_to_define));
  return open;
}

absl::StatusOr<OpenWorld> WorldFlags::OpenFile() {
  AMBIT_ASSIGN_OR_RETURN(Connection connection, Connection::ToEmbedded(server_));
  AMBIT_ASSIGN_OR_RETURN(Loaded loaded, load_.Load(connection.client, remote_.world, entities_));
  return OpenWorld{.connection = std::move(connection), .world = std::move(loaded.world)};
}

void MomentFlags::AddTo(Usage& usage) {
  usage.flags.push_back({.name = "--at-version",
                         .value = UnsignedInto(version_),
                         .value_name = "N",
                         .help = "Rewind a world that keeps history to this version"});
  usage.flags.push_back({.name = "--at-frame",
                         .value = UnsignedInto(frame_),
                         .value_name = "N",
                         .help = "Rewind to the last tick that gave this frame number"});
  usage.flags.push_back({.name = "--at-time",
                         .value = RealInto(time_, core::Sign::kAny),
                         .value_name = "T",
                         .help = "Rewind to this game time, which may lie between two ticks"});
  usage.flags.push_back({.name = "--ahead",
                         .value = RealInto(ahead_, core::Sign::kNonNegative),
                         .value_name = "SECONDS",
                         .help = "Ask as if every entity had moved on at its velocity"});
}

absl::Status MomentFlags::Check() const {
  if (version_.has_value() + frame_.has_value() + time_.has_value() <= 1) return absl::OkStatus();
  return absl::InvalidArgumentError("give only one of --at-version, --at-frame and --at-time");
}

Query MomentFlags::Apply(Query query) const {
  if (version_) query.AtVersion(*version_);
  if (frame_) query.AtFrame(*frame_);
  if (time_) query.AtTime(*time_);
  if (ahead_) query.Ahead(*ahead_);
  return query;
}

void ScratchWorldFlags::AddTo(Usage& usage) {
  usage.flags.push_back({.name = "--server",
                         .value = &address_,
                         .value_name = "ADDR",
                         .help = "Use this server, in a new world that is deleted afterwards"});
  usage.flags.push_back({.name = "--world",
                         .value = &name_,
                         .value_name = "NAME",
                         .help = "A name for that world, which must not be in use"});
  access_.AddTo(usage);
  server_.AddTo(usage);
}

absl::Status ScratchWorldFlags::With(const WorldSettings& settings, const Work& work) const {
  AMBIT_ASSIGN_OR_RETURN(Connection connection,
                         address_ ? Connection::ToRunning(*address_, server_, access_.Options())
                                  : Connection::ToEmbedded(server_));
  const std::string name = name_ ? *name_ : RandomName();
  const absl::Status lookup = FromSdk(connection.client.GetWorldInfo(name).status());
  if (!absl::IsNotFound(lookup)) {
    AMBIT_RETURN_IF_ERROR(lookup);
    return absl::AlreadyExistsError(
        absl::StrCat("--world: ", core::Quoted(name),
                     " exists, but this command needs a world of its own; leave the flag out"));
  }

  const StopSignals signals;
  AMBIT_ASSIGN_OR_RETURN(
      World world, FromSdk(connection.client.CreateWorld(name, settings, {.recover = false})));
  OpenWorld open{.connection = std::move(connection), .world = std::move(world)};
  absl::Status status = work(open, signals);
  status.Update(FromSdk(open.connection.client.DeleteWorld(name)));
  return status;
}

}  // namespace ambit::cli
