#include "client/cli/csv/entity_file.h"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "client/cli/csv/axis_columns.h"
#include "client/cli/csv/csv_text.h"
#include "client/cli/csv/entity_reader.h"
#include "core/base/numbers.h"

namespace ambit::cli {
namespace {

// Some neighbouring columns. The names and the cells each come after a comma.
struct Columns {
  std::string names;
  std::function<void(size_t row, std::string& out)> append_cells;
};

void AppendVehicle(const VehicleRow& vehicle, std::string& out) {
  AppendTextCell(vehicle.track, out += ',');
  const auto append_place = [&out](std::optional<double> forward, double across) {
    if (forward) return core::AppendRealCells(std::array{*forward, across}, out);
    out += ",,";
  };
  append_place(vehicle.distance, vehicle.cross);
  append_place(vehicle.along, vehicle.offset);
}

// The optional columns that some entity uses.
std::vector<Columns> UsedColumns(const EntityTable& table) {
  constexpr std::array kZero = {0.0};
  const core::Extras& extras = table.rows.extras;
  std::vector<Columns> used;
  const auto add_whole_numbers = [&](const char* name, const auto& column) {
    if (std::ranges::all_of(column, std::logical_not())) return;
    used.push_back({name, [&column](size_t row, std::string& out) {
                      core::AppendUnsigned(column[row], out += ',');
                    }});
  };
  const auto add_reals = [&](std::string names, std::span<const double> column,
                             std::span<const double> usual) {
    if (!IsUsed(column, usual)) return;
    const size_t width = column.size() / table.size();
    used.push_back({std::move(names), [=](size_t row, std::string& out) {
                      core::AppendRealCells(column.subspan(row * width, width), out);
                    }});
  };
  add_reals(AxisHeader(Quantity::kVelocity, table.dimensions), extras.velocities, kZero);
  if (!std::ranges::all_of(extras.bodies, &std::string::empty)) {
    used.push_back({",body", [&table](size_t row, std::string& out) {
                      AppendTextCell(table.body(row), out += ',');
                    }});
  }
  add_reals(",qw,qx,qy,qz", extras.orientations, core::kUnturned);
  add_whole_numbers(",group", extras.groups);
  add_whole_numbers(",phase", extras.phases);
  add_reals(",sight", extras.sights, kZero);
  add_reals(",visible_range", extras.visible_ranges, kZero);
  if (!std::ranges::all_of(table.vehicles, &std::string::empty, &VehicleRow::track)) {
    used.push_back({",track,distance,cross,along,offset", [&table](size_t row, std::string& out) {
                      AppendVehicle(table.vehicles[row], out);
                    }});
  }
  return used;
}

}  // namespace

absl::StatusOr<EntityTable> ParseEntityFile(std::string bytes, FileContext& context) {
  CsvReader csv(std::move(bytes), {IsEntityColumn, "id,x,y,z"}, context);
  EntityReader entities(csv);
  absl::flat_hash_map<core::EntityId, size_t> line_of_id;
  while (csv.NextRow()) {
    if (const auto [first, is_new] = line_of_id.emplace(entities.ReadRow(), csv.line()); !is_new) {
      csv.Fail(absl::StrCat("id ", first->first, " is already on line ", first->second));
    }
  }
  AMBIT_RETURN_IF_ERROR(csv.status());
  return std::move(entities).Finish();
}

std::string FormatEntityFile(const EntityTable& table) {
  const std::vector<Columns> used = UsedColumns(table);
  std::string text =
      absl::StrCat("id", AxisHeader(Quantity::kPosition, table.dimensions), ",radius,tags");
  for (const Columns& columns : used) text += columns.names;
  text += '\n';
  for (size_t row = 0; row < table.size(); ++row) {
    core::AppendUnsigned(table.rows.ids[row], text);
    core::AppendRealCells(table.position(row), text);
    core::AppendReal(table.rows.radii[row], text += ',');
    core::AppendUnsigned(table.rows.tags[row], text += ',');
    for (const Columns& columns : used) columns.append_cells(row, text);
    text += '\n';
  }
  return text;
}

}  // namespace ambit::cli
