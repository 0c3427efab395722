// Track files: coordinates, left and right, with a row for each point. More
// columns let one file hold all of a world's tracks; docs/cli.md lists them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/csv/file_context.h"
#include "core/schema/track.h"

namespace ambit::cli {

// What a track has unless its file says.
struct TrackDefaults {
  std::string name;
  bool open = false;
};

// Parents come before branches; otherwise tracks keep the order of the file. An error names the
// line and the cause.
absl::StatusOr<std::vector<core::TrackDefinition>> ParseTrackFile(std::string bytes,
                                                                  const TrackDefaults& defaults,
                                                                  FileContext& context);

// Text that ParseTrackFile() reads back exactly. Requires tracks that pass CheckTrack().
std::string FormatTrackFile(std::span<const core::TrackDefinition> tracks);

}  // namespace ambit::cli
