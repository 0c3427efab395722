#include "client/cli/load_flags.h"

#include <set>
#include <utility>
#include <vector>

#include "client/cli/files.h"
#include "client/cli/flag_values.h"
#include "core/base/checks.h"
#include "core/text/quoting.h"

namespace ambit::cli {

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
  usage.flags.push_back({.name = "--ground-axes",
                         .value = AxesInto(options.ground_axes),
                         .value_name = "A,B",
                         .help = "The ground of a world made from a file: x,z if y is up"});
}

absl::StatusOr<LoadOptions> LoadFlags::Read(int dimensions) const {
  LoadOptions result = options;
  if (bodies_given) {
    absl::StatusOr<std::vector<core::BodyDefinition>> bodies =
        ReadBodyFile(bodies_path, dimensions);
    AMBIT_RETURN_IF_ERROR(bodies.status());
    result.bodies = *std::move(bodies);
  }
  std::set<std::string> names;
  for (const std::string& path : track_paths) {
    absl::StatusOr<std::vector<core::TrackDefinition>> tracks = ReadTrackFile(path);
    AMBIT_RETURN_IF_ERROR(tracks.status());
    for (core::TrackDefinition& track : *tracks) {
      if (!names.insert(track.name).second) {
        return absl::InvalidArgumentError("--tracks: two files have a track " +
                                          core::Quoted(track.name));
      }
      result.tracks.push_back(std::move(track));
    }
  }
  return result;
}

}  // namespace ambit::cli
