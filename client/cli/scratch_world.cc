#include "client/cli/scratch_world.h"

#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/connection.h"
#include "core/base/checks.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

std::string RandomName() {
  std::random_device random;
  return absl::StrCat("scratch-", absl::Hex(random()), absl::Hex(random()));
}

}  // namespace

void ScratchWorldFlags::AddTo(Usage& usage) {
  usage.flags.push_back({.name = "--server",
                         .value = &address_,
                         .value_name = "ADDR",
                         .help = "Use this server, in a new world that is deleted afterwards",
                         .given = &address_given_});
  usage.flags.push_back({.name = "--world",
                         .value = &name_,
                         .value_name = "NAME",
                         .help = "A name for that world, which must not be in use",
                         .given = &name_given_});
  access_.AddTo(usage);
  server_.AddTo(usage);
}

absl::Status ScratchWorldFlags::With(const WorldSettings& settings, const Work& work) const {
  absl::StatusOr<Connection> connection =
      address_given_ ? Connection::ToRunning(address_, server_, access_.Options())
                     : Connection::ToEmbedded(server_);
  AMBIT_RETURN_IF_ERROR(connection.status());
  const std::string name = name_given_ ? name_ : RandomName();
  const absl::Status lookup = FromSdk(connection->client.GetWorldInfo(name).status());
  if (!absl::IsNotFound(lookup)) {
    AMBIT_RETURN_IF_ERROR(lookup);
    return absl::AlreadyExistsError(
        absl::StrCat("--world: ", core::Quoted(name),
                     " exists, but this command needs a world of its own; leave the flag out"));
  }

  const StopSignals signals;
  absl::StatusOr<World> world =
      FromSdk(connection->client.CreateWorld(name, settings, {.recover = false}));
  AMBIT_RETURN_IF_ERROR(world.status());
  OpenWorld open{.connection = *std::move(connection), .world = *std::move(world)};
  absl::Status status = work(open, signals);
  status.Update(FromSdk(open.connection.client.DeleteWorld(name)));
  return status;
}

}  // namespace ambit::cli
