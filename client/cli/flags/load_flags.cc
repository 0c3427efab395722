#include "client/cli/flags/load_flags.h"

#include <set>
#include <utility>
#include <vector>

#include "client/cli/connection.h"
#include "client/cli/file_reader.h"
#include "core/base/checks.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

absl::StatusOr<std::vector<core::BodyDefinition>> ReadGivenBodies(const LoadFlags& flags,
                                                                  FileReader& reader,
                                                                  int dimensions) {
  if (!flags.bodies_given) return std::vector<core::BodyDefinition>();
  return reader.Bodies(flags.bodies_path, dimensions);
}

absl::StatusOr<std::vector<core::TrackDefinition>> ReadGivenTracks(const LoadFlags& flags,
                                                                   FileReader& reader) {
  std::vector<core::TrackDefinition> all;
  std::set<std::string> names;
  for (const std::string& path : flags.track_paths) {
    absl::StatusOr<std::vector<core::TrackDefinition>> tracks = reader.Tracks(path);
    AMBIT_RETURN_IF_ERROR(tracks.status());
    for (core::TrackDefinition& track : *tracks) {
      if (!names.insert(track.name).second) {
        return absl::InvalidArgumentError("--tracks: two files have a track " +
                                          core::Quoted(track.name));
      }
      all.push_back(std::move(track));
    }
  }
  return all;
}

}  // namespace

void LoadFlags::AddTo(Usage& usage, std::string bodies_help) {
  usage.flags.push_back({.name = "--bodies",
                         .value = &bodies_path,
                         .value_name = "FILE.csv",
                         .help = std::move(bodies_help),
                         .given = &bodies_given});
  const ValueParser add_track_path = [this](const std::string& path) {
    track_paths.push_back(path);
    return absl::OkStatus();
  };
  usage.flags.push_back(
      {.name = "--tracks",
       .value = add_track_path,
       .value_name = "FILE.csv",
       .help = "Define these tracks along with a file's entities. Repeat it for more",
       .repeats = true});
  AddWidthFlag(usage, files);
  AddColumnFlag(usage, files);
  axes.AddTo(usage);
}

absl::StatusOr<Loaded> LoadFlags::Load(const Client& client, const std::string& world_name,
                                       const std::string& path) const {
  FileReader reader(files);
  const absl::StatusOr<EntityTable> table = reader.Entities(path);
  AMBIT_RETURN_IF_ERROR(table.status());

  const absl::StatusOr<WorldInfo> existing = FromSdk(client.GetWorldInfo(world_name));
  if (!absl::IsNotFound(existing.status())) {
    AMBIT_RETURN_IF_ERROR(existing.status());
  }
  WorldSettings had = existing.ok() ? existing->settings : WorldSettings();
  had.dimensions = table->dimensions;
  had.history = static_cast<int>(history.value_or(had.history));
  const absl::StatusOr<WorldSettings> settings = axes.Apply(had);
  AMBIT_RETURN_IF_ERROR(settings.status());
  reader.context().ground = axes.GroundOfFiles(*settings);
  reader.context().flat = table->dimensions <= 2;

  auto bodies = ReadGivenBodies(*this, reader, table->dimensions);
  AMBIT_RETURN_IF_ERROR(bodies.status());
  auto tracks = ReadGivenTracks(*this, reader);
  AMBIT_RETURN_IF_ERROR(tracks.status());
  AMBIT_RETURN_IF_ERROR(reader.CheckFlagsWereUsed());
  absl::StatusOr<World> world = LoadEntities(client, world_name, *table,
                                             {.bodies = *std::move(bodies),
                                              .tracks = *std::move(tracks),
                                              .clock = clock,
                                              .settings = *settings});
  AMBIT_RETURN_IF_ERROR(world.status());
  return Loaded{*std::move(world), table->size()};
}

absl::StatusOr<std::vector<core::BodyDefinition>> LoadFlags::ReadBodiesAlone(int dimensions) const {
  FileReader reader(files);
  auto bodies = ReadGivenBodies(*this, reader, dimensions);
  AMBIT_RETURN_IF_ERROR(bodies.status());
  AMBIT_RETURN_IF_ERROR(reader.CheckFlagsWereUsed());
  return bodies;
}

}  // namespace ambit::cli
