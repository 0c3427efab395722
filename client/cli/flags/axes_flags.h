#pragma once

#include <array>
#include <optional>

#include "absl/status/statusor.h"
#include "ambit/world_settings.h"
#include "client/cli/command.h"
#include "core/base/dimensions.h"

namespace ambit::cli {

core::Space SpaceOfSettings(const WorldSettings& settings);

// --axes and --ground-axes.
class AxesFlags {
 public:
  void AddTo(Usage& usage);

  // The name of one that was given, or null.
  const char* given() const;

  // `settings`, with the flags that were given in place of its own. Fails if the ground axes given
  // are not those of the engine.
  absl::StatusOr<WorldSettings> Apply(WorldSettings settings) const;

  // The ground of a file with a third coordinate, for a world whose `settings` came from Apply().
  // Unset if neither the flags nor the world has chosen one.
  std::optional<std::array<int, 2>> GroundOfFiles(const WorldSettings& settings) const;

 private:
  std::optional<Axes> axes_;
  std::optional<std::array<int, 2>> ground_;
};

}  // namespace ambit::cli
