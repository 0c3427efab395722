// Entity files: id; x, y, z as far as needed, or x0 to x15; and optionally radius, tags, a
// velocity, body, an orientation, group, phase, sight, visible_range, and a track with a place on
// it.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/csv/entity_table.h"
#include "client/cli/csv/file_context.h"

namespace ambit::cli {

// Keeps the order of the file. The rows pass CheckWrites(), and their ids differ. An error names
// the line and the cause.
absl::StatusOr<EntityTable> ParseEntityFile(std::string bytes, FileContext& context);

// Text that ParseEntityFile() reads back exactly. It has only those extras that some entity uses.
std::string FormatEntityFile(const EntityTable& table);

}  // namespace ambit::cli
