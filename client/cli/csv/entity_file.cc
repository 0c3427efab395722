#include "client/cli/csv/entity_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <functional>
#include <iterator>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/csv/axis_columns.h"
#include "client/cli/csv/csv_text.h"
#include "core/base/numbers.h"
#include "core/schema/checks.h"

namespace ambit::cli {
namespace {

using core::Field;
using core::Holds;
using EntityFields = core::schema::Upserts;

constexpr auto kVehicleColumns =
    std::to_array<std::string_view>({"track", "distance", "cross", "along", "offset"});

// Calls `visit(field, values)` for each field in the order of a file, where the body comes before
// the orientation.
template <typename Rows, typename Visit>
void ForEachFileField(Rows& rows, Visit visit) {
  core::ForEachField(
      [&](const Field& field, auto& values) {
        if (field.holds == Holds::kOrientation) visit(EntityFields::kBodies, rows.extras.bodies);
        if (field.number != EntityFields::kBodies.number) visit(field, values);
      },
      rows);
}

bool IsRequired(const Field& field) { return field.rows == core::Rows::kEach; }
bool IsExtra(const Field& field) { return field.number > EntityFields::kTags.number; }

// A field of one value is named by the schema. One of several values needs its names here.
std::vector<std::string> ColumnsOf(const Field& field, int dimensions) {
  if (field.holds == Holds::kOrientation) return {"qw", "qx", "qy", "qz"};
  if (!field.in_space()) return {field.one};
  return AxisNames(IsRequired(field) ? Quantity::kPosition : Quantity::kVelocity, dimensions);
}

// Whether some entity's value is not the default, bit for bit.
template <typename T>
bool IsUsed(const Field& field, const std::vector<T>& values) {
  if constexpr (std::is_same_v<T, double>) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i] != core::BlankValue<T>(field, i) || std::signbit(values[i])) return true;
    }
    return false;
  } else {
    return std::ranges::any_of(values, [](const T& value) { return value != T(); });
  }
}

bool IsEntityColumn(std::string_view name) {
  static const std::vector<std::string> kOptional = OptionalEntityColumns();
  return name == "id" || std::ranges::count(kOptional, name) > 0 ||
         std::ranges::count(kVehicleColumns, name) > 0 || IsAxisColumn(Quantity::kPosition, name) ||
         IsAxisColumn(Quantity::kVelocity, name);
}

bool IsTraceColumn(std::string_view name) { return name == "tick" || IsEntityColumn(name); }

// Gathers a table from the rows of `csv`, which must outlive it and receives any error.
class EntityReader {
 public:
  explicit EntityReader(CsvReader& csv) : csv_(csv) {
    ForEachFileField(table_.rows, [&](const Field& field, const auto& /*values*/) {
      columns_.push_back(FindColumns(field));
    });
    track_ = csv.Find("track");
    if (!track_) return;
    along_ = csv.Find("along");
    offset_ = csv.Find("offset");
    distance_ = csv.Find("distance");
    cross_ = csv.Find("cross");
  }

  // Adds the current row to the table, and returns its id.
  core::EntityId ReadRow() {
    auto columns = columns_.begin();
    ForEachFileField(table_.rows,
                     [&](const Field& field, auto& values) { Read(field, *columns++, values); });
    if (track_) table_.vehicles.push_back(ReadVehicle());
    return table_.rows.ids.back();
  }

  EntityTable Finish() && {
    // Only worlds of 2 and 3 dimensions may have the column at all.
    std::vector<double>& orientations = table_.rows.extras.orientations;
    if (!IsUsed(EntityFields::kOrientations, orientations)) orientations.clear();
    return std::move(table_);
  }

 private:
  // One for each of a field's values. Empty for an extra that the file does not have.
  using Columns = std::vector<OptionalColumn>;

  Columns FindColumns(const Field& field) {
    if (field.in_space()) {
      if (!IsRequired(field)) return FindVelocityColumns(csv_, table_.dimensions);
      const std::vector<size_t> axes = FindPositionColumns(csv_);
      table_.dimensions = static_cast<int>(axes.size());
      return {axes.begin(), axes.end()};
    }
    const std::vector<std::string> names = ColumnsOf(field, table_.dimensions);
    Columns columns;
    for (const std::string& name : names) columns.push_back(csv_.Find(name));
    const bool absent = std::ranges::none_of(columns, &OptionalColumn::has_value);
    if (absent && !IsRequired(field)) return IsExtra(field) ? Columns() : columns;
    columns[0] = csv_.Require(names[0]);
    return columns;
  }

  template <typename T>
  void Read(const Field& field, const Columns& columns, std::vector<T>& values) {
    if constexpr (std::is_same_v<T, double>) {
      if (field.holds == Holds::kOrientation) return ReadOrientation(columns, values);
    }
    for (const OptionalColumn column : columns) {
      values.push_back(IsRequired(field) || csv_.IsFilled(column) ? Cell<T>(field, *column)
                                                                  : core::BlankValue<T>(field, 0));
    }
  }

  template <typename T>
  T Cell(const Field& field, size_t column) {
    if constexpr (std::is_same_v<T, double>) {
      const double value = csv_.Real(
          column, field.holds == Holds::kLength ? core::Sign::kNonNegative : core::Sign::kAny);
      if (field.holds == Holds::kWeight)
        Check({.name = field.one, .holds = field.holds}, {&value, 1});
      return value;
    } else if constexpr (std::is_same_v<T, std::string>) {
      return csv_.Text(column, core::kMaxNameBytes);
    } else if constexpr (std::is_same_v<T, uint64_t>) {
      return csv_.Unsigned(column);
    } else {
      return static_cast<T>(
          csv_.Integer(column, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    }
  }

  void Check(const Field& field, std::span<const double> row) {
    const absl::Status status =
        core::CheckValues(field, row, table_.dimensions, {&table_.rows.ids.back(), 1});
    if (!status.ok()) csv_.Fail(std::string(status.message()));
  }

  void ReadOrientation(const Columns& columns, std::vector<double>& values) {
    if (columns.empty()) return;
    core::Orientation turn = core::kUnturned;
    if (std::ranges::any_of(columns, [this](OptionalColumn c) { return csv_.IsFilled(c); })) {
      // An empty qw beside other values could as well mean 1 as 0, so it is an error.
      turn[0] = csv_.Real(*columns[0], core::Sign::kAny);
      for (size_t i = 1; i < turn.size(); ++i) turn[i] = csv_.RealOrZero(columns[i]);
      Check({.name = "qw, qx, qy, qz", .holds = Holds::kOrientation}, turn);
    }
    values.insert(values.end(), turn.begin(), turn.end());
  }

  VehicleRow ReadVehicle() {
    VehicleRow vehicle{.track = csv_.Text(*track_, core::kMaxNameBytes)};
    if (csv_.IsFilled(along_)) vehicle.along = csv_.Real(*along_, core::Sign::kAny);
    vehicle.offset = csv_.RealOrZero(offset_);
    if (csv_.IsFilled(distance_)) vehicle.distance = csv_.Integer(*distance_, INT32_MIN, INT32_MAX);
    vehicle.cross = csv_.RealOrZero(cross_);
    if (csv_.IsFilled(offset_) && !vehicle.along) csv_.Fail("offset: needs an along beside it");
    if (csv_.IsFilled(cross_) && !vehicle.distance) csv_.Fail("cross: needs a distance beside it");
    if (vehicle.track.empty() && (vehicle.along || vehicle.distance)) {
      csv_.Fail("track: the cell is empty, but the row has a place");
    }
    return vehicle;
  }

  CsvReader& csv_;
  std::vector<Columns> columns_;  // By field.
  OptionalColumn track_;
  OptionalColumn along_;
  OptionalColumn offset_;
  OptionalColumn distance_;
  OptionalColumn cross_;
  EntityTable table_;
};

struct TraceRow {
  int64_t tick = 0;
  core::EntityId id = 0;
  size_t row = 0;
  size_t line = 0;
};

void AppendCell(double value, std::string& out) { core::AppendReal(value, out); }
void AppendCell(const std::string& value, std::string& out) { AppendTextCell(value, out); }
void AppendCell(std::integral auto value, std::string& out) { absl::StrAppend(&out, value); }

void AppendVehicle(const VehicleRow& vehicle, std::string& out) {
  AppendTextCell(vehicle.track, out);
  const auto append_place = [&out](std::optional<double> forward, double across) {
    if (forward) return core::AppendRealCells(std::array{*forward, across}, out);
    out += ",,";
  };
  append_place(vehicle.distance, vehicle.cross);
  append_place(vehicle.along, vehicle.offset);
}

}  // namespace

core::Upserts EntityTable::Select(std::span<const size_t> chosen) const {
  core::Upserts selected;
  core::ForEachField(
      [&](const Field& field, const auto& from, auto& to) {
        const size_t width = from.empty() ? 0 : field.Width(dimensions);
        for (const size_t row : chosen) {
          to.insert(to.end(), from.begin() + row * width, from.begin() + (row + 1) * width);
        }
      },
      rows, selected);
  return selected;
}

std::vector<std::string> OptionalEntityColumns() {
  std::vector<std::string> names;
  const core::Upserts none;
  ForEachFileField(none, [&](const Field& field, const auto& /*values*/) {
    if (!IsRequired(field)) std::ranges::move(ColumnsOf(field, 3), std::back_inserter(names));
  });
  return names;
}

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

absl::StatusOr<Trace> ParseTraceFile(std::string bytes, FileContext& context) {
  CsvReader csv(std::move(bytes), {IsTraceColumn, "tick,id,x,y"}, context);
  const size_t tick = csv.Require("tick");
  EntityReader entities(csv);
  std::vector<TraceRow> samples;
  while (csv.NextRow()) {
    samples.push_back({.tick = csv.Integer(tick, INT64_MIN, INT64_MAX),
                       .id = entities.ReadRow(),
                       .row = samples.size(),
                       .line = csv.line()});
  }
  AMBIT_RETURN_IF_ERROR(csv.status());

  std::ranges::sort(samples, {}, [](const TraceRow& s) { return std::tuple(s.tick, s.id, s.row); });
  std::vector<TraceFrame> frames;
  const TraceRow* last = nullptr;
  for (const TraceRow& sample : samples) {
    if (last == nullptr || last->tick != sample.tick) {
      frames.push_back({.tick = sample.tick});
    } else if (last->id == sample.id) {
      csv.FailAt(sample.line, absl::StrCat("id ", sample.id, " is already in tick ", sample.tick,
                                           ", on line ", last->line));
      return csv.status();
    }
    frames.back().rows.push_back(sample.row);
    last = &sample;
  }
  return Trace{std::move(entities).Finish(), std::move(frames)};
}

std::string FormatEntityFile(const EntityTable& table) {
  std::vector<std::string> names;
  // Each appends a comma after its cells of a row.
  std::vector<std::function<void(size_t row, std::string& out)>> writers;
  ForEachFileField(table.rows, [&](const Field& field, const auto& values) {
    if (IsExtra(field) && !IsUsed(field, values)) return;
    std::ranges::move(ColumnsOf(field, table.dimensions), std::back_inserter(names));
    writers.push_back(
        [&values, width = field.Width(table.dimensions)](size_t row, std::string& out) {
          for (const auto& value : std::span(values).subspan(row * width, width)) {
            AppendCell(value, out);
            out += ',';
          }
        });
  });
  if (!std::ranges::all_of(table.vehicles, &std::string::empty, &VehicleRow::track)) {
    names.insert(names.end(), kVehicleColumns.begin(), kVehicleColumns.end());
    writers.emplace_back([&table](size_t row, std::string& out) {
      AppendVehicle(table.vehicles[row], out);
      out += ',';
    });
  }
  std::string text = absl::StrJoin(names, ",") + "\n";
  for (size_t row = 0; row < table.size(); ++row) {
    for (const auto& write : writers) write(row, text);
    text.back() = '\n';
  }
  return text;
}

}  // namespace ambit::cli
