// Entity files: id; x, y, z as far as needed, or x0 to x15; and optionally radius and tags.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "core/text/csv_reader.h"
#include "core/world/writes.h"

namespace ambit::core {

struct EntityTable {
  int dimensions = 0;
  Upserts rows;  // No column is left empty to mean 0.

  size_t size() const { return rows.ids.size(); }
  std::span<const double> position(size_t row) const {
    return std::span(rows.positions).subspan(row * dimensions, dimensions);
  }
};

// Keeps the order of the file. The rows pass CheckWrites(), and their ids differ. An error names
// the line and the cause.
absl::StatusOr<EntityTable> ParseEntityFile(std::string bytes, Progress progress = nullptr);

// Text that ParseEntityFile() reads back exactly.
std::string FormatEntityFile(const EntityTable& table);

}  // namespace ambit::core
