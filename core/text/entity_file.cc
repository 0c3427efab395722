#include "core/text/entity_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/body/rotation.h"
#include "core/text/axis_columns.h"
#include "core/text/csv_text.h"
#include "core/text/lookalikes.h"
#include "core/text/numbers.h"
#include "core/text/quoting.h"

namespace ambit::core {
namespace {

using OptionalColumn = std::optional<size_t>;

constexpr std::array<std::string_view, 4> kOrientationNames = {"qw", "qx", "qy", "qz"};

bool IsEntityColumn(std::string_view name) {
  return name == "id" || name == "radius" || name == "tags" || name == "body" ||
         IsAxisColumn(Quantity::kPosition, name) || IsAxisColumn(Quantity::kVelocity, name) ||
         std::ranges::count(kOrientationNames, name) > 0;
}

std::vector<std::string> NoteLookalikes(const std::vector<std::string>& names) {
  std::vector<std::string> notes;
  for (const std::string_view known :
       {"y", "z", "radius", "tags", "vx", "vy", "vz", "body", "qw", "qx", "qy", "qz"}) {
    if (std::ranges::count(names, known) > 0) continue;
    for (const std::string& name : names) {
      if (IsEntityColumn(name) || !LooksLikeColumn(name, known)) continue;
      notes.push_back(
          absl::StrCat("column ", Quoted(name), " is ignored; did you mean ", Quoted(known), "?"));
    }
  }
  return notes;
}

bool IsFilled(const CsvReader& csv, OptionalColumn column) {
  return column && !csv.IsEmpty(*column);
}

double RealOrZero(CsvReader& csv, OptionalColumn column, Sign sign) {
  return IsFilled(csv, column) ? csv.Real(*column, sign) : 0;
}

// Empty if the file has no orientations.
std::vector<OptionalColumn> FindOrientationColumns(CsvReader& csv) {
  std::vector<OptionalColumn> columns;
  columns.reserve(kOrientationNames.size());
  for (const std::string_view name : kOrientationNames) columns.push_back(csv.Find(name));
  if (std::ranges::none_of(columns, [](OptionalColumn c) { return c.has_value(); })) return {};
  columns[0] = csv.Require(kOrientationNames[0]);
  return columns;
}

Orientation ReadOrientation(CsvReader& csv, std::span<const OptionalColumn> columns, int dimensions,
                            EntityId id) {
  if (std::ranges::none_of(columns, [&](OptionalColumn c) { return IsFilled(csv, c); })) {
    return kUnturned;
  }
  // An empty qw beside other values could as well mean 1 as 0, so it is an error.
  Orientation orientation = {csv.Real(*columns[0], Sign::kAny)};
  for (size_t i = 1; i < columns.size(); ++i) {
    orientation[i] = RealOrZero(csv, columns[i], Sign::kAny);
  }
  const absl::Status status =
      CheckOrientations("qw, qx, qy, qz", orientation, dimensions, {&id, 1});
  if (!status.ok()) csv.Fail(std::string(status.message()));
  return orientation;
}

// Whether `column` is anything but `usual` repeated, bit for bit.
bool IsUsed(std::span<const double> column, std::span<const double> usual) {
  for (size_t i = 0; i < column.size(); ++i) {
    if (column[i] != usual[i % usual.size()] || std::signbit(column[i])) return true;
  }
  return false;
}

bool HasOrientations(const Extras& extras) { return IsUsed(extras.orientations, kUnturned); }

}  // namespace

absl::StatusOr<EntityTable> ParseEntityFile(std::string bytes, Progress progress) {
  CsvReader csv(std::move(bytes), {IsEntityColumn, "id,x,y,z"}, std::move(progress));
  const size_t id = csv.Require("id");
  const std::vector<size_t> axes = FindPositionColumns(csv);
  const int dimensions = static_cast<int>(axes.size());
  const OptionalColumn radius = csv.Find("radius");
  const OptionalColumn tags = csv.Find("tags");
  const std::vector<OptionalColumn> velocity = FindVelocityColumns(csv, dimensions);
  const OptionalColumn body = csv.Find("body");
  const std::vector<OptionalColumn> orientation = FindOrientationColumns(csv);

  Upserts rows;
  Extras& extras = rows.extras;
  absl::flat_hash_map<EntityId, size_t> line_of_id;
  while (csv.NextRow()) {
    rows.ids.push_back(csv.Unsigned(id));
    for (const size_t axis : axes) rows.positions.push_back(csv.Real(axis, Sign::kAny));
    rows.radii.push_back(RealOrZero(csv, radius, Sign::kNonNegative));
    rows.tags.push_back(IsFilled(csv, tags) ? csv.Unsigned(*tags) : 0);
    for (const OptionalColumn axis : velocity) {
      extras.velocities.push_back(RealOrZero(csv, axis, Sign::kAny));
    }
    if (body) extras.bodies.push_back(csv.Text(*body, kMaxBodyNameBytes));
    if (!orientation.empty()) {
      const Orientation turn = ReadOrientation(csv, orientation, dimensions, rows.ids.back());
      extras.orientations.insert(extras.orientations.end(), turn.begin(), turn.end());
    }
    if (const auto [first, is_new] = line_of_id.emplace(rows.ids.back(), csv.line()); !is_new) {
      csv.Fail(absl::StrCat("id ", first->first, " is already on line ", first->second));
    }
  }
  AMBIT_RETURN_IF_ERROR(csv.status());
  // Only worlds of 2 and 3 dimensions may have the column at all.
  if (!HasOrientations(extras)) extras.orientations.clear();
  return EntityTable{dimensions, std::move(rows), NoteLookalikes(csv.names())};
}

std::string FormatEntityFile(const EntityTable& table) {
  const Extras& extras = table.rows.extras;
  const bool velocities = IsUsed(extras.velocities, std::array{0.0});
  const bool bodies = !std::ranges::all_of(extras.bodies, &std::string::empty);
  const bool orientations = HasOrientations(extras);
  std::string text =
      absl::StrCat("id", AxisHeader(Quantity::kPosition, table.dimensions), ",radius,tags",
                   velocities ? AxisHeader(Quantity::kVelocity, table.dimensions) : "",
                   bodies ? ",body" : "", orientations ? ",qw,qx,qy,qz" : "", "\n");
  for (size_t row = 0; row < table.size(); ++row) {
    AppendUnsigned(table.rows.ids[row], text);
    AppendRealCells(table.position(row), text);
    AppendReal(table.rows.radii[row], text += ',');
    AppendUnsigned(table.rows.tags[row], text += ',');
    if (velocities) AppendRealCells(table.velocity(row), text);
    if (bodies) AppendTextCell(table.body(row), text += ',');
    if (orientations) AppendRealCells(table.orientation(row), text);
    text += '\n';
  }
  return text;
}

}  // namespace ambit::core
