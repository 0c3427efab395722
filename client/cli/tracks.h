// Tracks and vehicles, to and from a server.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/csv/entity_table.h"
#include "core/base/dimensions.h"
#include "core/track/track.h"

namespace ambit::cli {

absl::Status DefineTracks(std::span<const core::TrackDefinition> tracks, Tick& tick);
absl::StatusOr<std::vector<core::TrackDefinition>> FetchTracks(const Client& client,
                                                               const std::string& world_name);

// Puts the vehicles of an entity file on their tracks.
class VehiclePlacer {
 public:
  // Of two tracks with one name, the later wins. Fails if the server would refuse one.
  static absl::StatusOr<VehiclePlacer> Make(std::span<const core::TrackDefinition> tracks,
                                            const core::Space& space);

  // Follows the upsert of the row. Does nothing unless the row names a track.
  absl::Status Place(const EntityTable& table, size_t row, Tick& tick) const;

 private:
  std::map<std::string, core::Track, std::less<>> tracks_;
  core::Space space_;
};

}  // namespace ambit::cli
