// Files of points on the ground, and of places on a track. An error names the line and the cause.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/csv/file_context.h"
#include "core/schema/track.h"

namespace ambit::cli {

// The two ground coordinates of each row.
absl::StatusOr<std::vector<double>> ParsePointFile(std::string bytes, FileContext& context);

// From the columns along and offset, or else distance and cross.
absl::StatusOr<core::Places> ParsePlaceFile(std::string bytes, FileContext& context);

}  // namespace ambit::cli
