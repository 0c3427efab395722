#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/command.h"
#include "client/cli/entities.h"

namespace ambit::cli {

// The flags that go with an entity file, wherever it is loaded.
struct LoadFlags {
  void AddTo(Usage& usage, std::string bodies_help);

  // `options`, with the bodies read from their file.
  absl::StatusOr<LoadOptions> Read(int dimensions) const;

  std::string bodies_path;
  bool bodies_given = false;
  LoadOptions options;
};

}  // namespace ambit::cli
