// Entities as a file holds them.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/body/rotation.h"
#include "core/world/writes.h"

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
  std::span<const double> velocity(size_t row) const {
    return Row(rows.extras.velocities, row, dimensions);
  }
  std::span<const double> orientation(size_t row) const {
    return Row(rows.extras.orientations, row, core::kUnturned.size());
  }
  std::string_view body(size_t row) const {
    return rows.extras.bodies.empty() ? std::string_view() : rows.extras.bodies[row];
  }

  // Null unless the entity is on a track.
  const VehicleRow* vehicle(size_t row) const {
    return vehicles.empty() || vehicles[row].track.empty() ? nullptr : &vehicles[row];
  }

 private:
  static std::span<const double> Row(std::span<const double> column, size_t row, size_t width) {
    return column.empty() ? column : column.subspan(row * width, width);
  }
};

// Whether `column` is anything but `usual` repeated, bit for bit.
inline bool IsUsed(std::span<const double> column, std::span<const double> usual) {
  for (size_t i = 0; i < column.size(); ++i) {
    if (column[i] != usual[i % usual.size()] || std::signbit(column[i])) return true;
  }
  return false;
}

}  // namespace ambit::cli
