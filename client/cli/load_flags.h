#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command.h"
#include "client/cli/entities.h"

namespace ambit::cli {

// The flags that go with an entity file, wherever it is loaded.
struct LoadFlags {
  void AddTo(Usage& usage, std::string bodies_help);

  // `options`, with the bodies and tracks read from their files.
  absl::StatusOr<LoadOptions> Read(int dimensions) const;

  std::string bodies_path;
  bool bodies_given = false;
  std::vector<std::string> track_paths;
  LoadOptions options;
};

}  // namespace ambit::cli
