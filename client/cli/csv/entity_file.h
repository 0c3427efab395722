// Entity files, which have a column for each field of core::Upserts and for a place on a track, and
// traces, which have a tick as well. An error names the line and the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/csv/file_context.h"
#include "core/body/rotation.h"
#include "core/schema/values.h"

namespace ambit::cli {

struct VehicleRow {
  std::string track;  // Empty for none.
  // The place that the entity's centre is followed from, which gives its stretch and its lap: in
  // either units, or both. With neither, the nearest stretch wins, within half a lap of distance 0.
  std::optional<double> along;
  double offset = 0;
  std::optional<int32_t> distance;
  double cross = 0;
};

struct EntityTable {
  int dimensions = 0;
  core::Upserts rows;                // Only a column of the extras may be left empty.
  std::vector<VehicleRow> vehicles;  // A row per entity, or empty.

  size_t size() const { return rows.ids.size(); }
  std::span<const double> position(size_t row) const {
    return Row(rows.positions, row, dimensions);
  }

  // Each is empty if its column is.
  std::span<const double> orientation(size_t row) const {
    return Row(rows.extras.orientations, row, core::kUnturned.size());
  }
  std::string_view body(size_t row) const {
    return rows.extras.bodies.empty() ? std::string_view() : rows.extras.bodies[row];
  }

  // The fields of some of the rows.
  core::Upserts Select(std::span<const size_t> chosen) const;

  // Null unless the entity is on a track.
  const VehicleRow* vehicle(size_t row) const {
    return vehicles.empty() || vehicles[row].track.empty() ? nullptr : &vehicles[row];
  }

 private:
  static std::span<const double> Row(std::span<const double> column, size_t row, size_t width) {
    return column.empty() ? column : column.subspan(row * width, width);
  }
};

// Every entity that exists at one tick.
struct TraceFrame {
  int64_t tick = 0;
  std::vector<size_t> rows;  // Of the table, ascending by id.
};

struct Trace {
  EntityTable table;               // In the order of the file, so ids repeat.
  std::vector<TraceFrame> frames;  // One for each tick that has a row, ascending.
};

// The columns that a 3D file may have for the fields of entities, such as "radius" and "vx".
std::vector<std::string> OptionalEntityColumns();

// Keeps the order of the file. The rows pass CheckWrites(), and their ids differ.
absl::StatusOr<EntityTable> ParseEntityFile(std::string bytes, FileContext& context);

// Rows may be in any order, and ticks need not be consecutive.
absl::StatusOr<Trace> ParseTraceFile(std::string bytes, FileContext& context);

// Text that ParseEntityFile() reads back exactly. It has only those extras that some entity uses.
std::string FormatEntityFile(const EntityTable& table);

}  // namespace ambit::cli
