// Entity files: id; x, y, z as far as needed, or x0 to x15; and optionally radius, tags, a
// velocity, body, and qw, qx, qy, qz.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/body/rotation.h"
#include "core/text/csv_reader.h"
#include "core/world/writes.h"

namespace ambit::core {

struct EntityTable {
  int dimensions = 0;
  Upserts rows;  // Only a column of the extras may be left empty.
  // For whoever wrote the file: each column that was ignored, but looks like one that is absent.
  std::vector<std::string> notes;

  size_t size() const { return rows.ids.size(); }
  std::span<const double> position(size_t row) const {
    return Row(rows.positions, row, dimensions);
  }

  // Each is empty if its column is.
  std::span<const double> velocity(size_t row) const {
    return Row(rows.extras.velocities, row, dimensions);
  }
  std::span<const double> orientation(size_t row) const {
    return Row(rows.extras.orientations, row, kUnturned.size());
  }
  std::string_view body(size_t row) const {
    return rows.extras.bodies.empty() ? std::string_view() : rows.extras.bodies[row];
  }

 private:
  static std::span<const double> Row(std::span<const double> column, size_t row, size_t width) {
    return column.empty() ? column : column.subspan(row * width, width);
  }
};

// Keeps the order of the file. The rows pass CheckWrites(), and their ids differ. An error names
// the line and the cause.
absl::StatusOr<EntityTable> ParseEntityFile(std::string bytes, Progress progress = nullptr);

// Text that ParseEntityFile() reads back exactly. It has only those extras that some entity uses.
std::string FormatEntityFile(const EntityTable& table);

}  // namespace ambit::core
