#include "client/cli/csv/axis_columns.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/base/limits.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

bool HasNumberedAxes(const CsvReader& csv) {
  return !csv.header().Peek("x") &&
         std::ranges::any_of(csv.header().Names(), [](std::string_view name) {
           return IsNumberedAxisColumn(Quantity::kPosition, name);
         });
}

// The name of an axis column that is not among those `expected`; empty if there is none.
std::string_view FindStray(const CsvReader& csv, Quantity quantity,
                           const std::vector<std::string>& expected) {
  for (const std::string_view name : csv.header().Names()) {
    if (IsAxisColumn(quantity, name) && std::ranges::count(expected, name) == 0) return name;
  }
  return {};
}

void FailStray(CsvReader& csv, std::string_view name, const std::string& cause) {
  csv.Fail(absl::StrCat("the header has column ", core::Quoted(name), cause));
}

}  // namespace

std::vector<std::string> AxisNames(Quantity quantity, size_t dimensions, bool numbered) {
  std::vector<std::string> names;
  names.reserve(dimensions);
  for (size_t axis = 0; axis < dimensions; ++axis) {
    names.push_back(AxisName(quantity, axis, numbered || dimensions > kAxisLetters.size()));
  }
  return names;
}

std::vector<size_t> FindPositionColumns(CsvReader& csv) {
  const bool numbered = HasNumberedAxes(csv);
  const size_t most = numbered ? core::kMaxDimensions : kAxisLetters.size();
  std::vector<size_t> axes;
  const auto next_name = [&] { return AxisName(Quantity::kPosition, axes.size(), numbered); };
  axes.push_back(csv.Require(next_name()));
  while (axes.size() < most) {
    const OptionalColumn column = csv.Find(next_name());
    if (!column) break;
    axes.push_back(*column);
  }
  const std::string_view stray =
      FindStray(csv, Quantity::kPosition, AxisNames(Quantity::kPosition, axes.size(), numbered));
  if (stray.empty()) return axes;
  if (IsNumberedAxisColumn(Quantity::kPosition, stray) != numbered) {
    FailStray(csv, stray, ", but coordinates are named either x, y, z or x0, x1, x2...");
  } else if (axes.size() == most) {
    FailStray(csv, stray, absl::StrCat(", but a world has at most ", most, " dimensions"));
  } else {
    FailStray(
        csv, stray,
        absl::StrCat(" but no ", core::Quoted(next_name()), csv.header().Advice(next_name())));
  }
  return axes;
}

std::vector<OptionalColumn> FindVelocityColumns(CsvReader& csv, size_t dimensions) {
  const std::vector<std::string> names =
      AxisNames(Quantity::kVelocity, dimensions, HasNumberedAxes(csv));
  std::vector<OptionalColumn> axes;
  axes.reserve(dimensions);
  for (const std::string& name : names) axes.push_back(csv.Find(name));
  if (const std::string_view stray = FindStray(csv, Quantity::kVelocity, names); !stray.empty()) {
    FailStray(csv, stray,
              ", but the velocity that goes with its coordinates is " + absl::StrJoin(names, ", "));
  }
  if (std::ranges::none_of(axes, [](auto column) { return column.has_value(); })) axes.clear();
  return axes;
}

GroundColumns::GroundColumns(CsvReader& csv) : csv_(csv), header_line_(csv.line()) {
  FileContext& context = csv.context();
  const bool numbered = HasNumberedAxes(csv);
  const auto name = [&](int axis) { return AxisName(Quantity::kPosition, axis, numbered); };
  const auto peek = [&](int axis) { return csv.header().Peek(name(axis)); };
  bool names_world_axes = false;
  for (int axis = 2; axis < (numbered ? core::kMaxDimensions : 3); ++axis) {
    names_world_axes |= peek(axis).has_value();
  }
  if (names_world_axes && !context.ground) {
    if (!peek(0) || peek(1) || !peek(2)) {
      assumed_height_ = peek(2);
    } else if (context.flat) {
      context.ground = {0, 2};
    } else {
      csv.Fail(
          "the points are on x and z, but the world's ground is x and y; if y is up, give --axes "
          "or --ground-axes x,z");
    }
  }
  const std::array<int, 2> axes =
      names_world_axes && context.ground ? *context.ground : std::array{0, 1};
  columns_ = {csv.Require(name(axes[0])), csv.Require(name(axes[1]))};
}

void GroundColumns::Range::Add(double value) {
  low = std::min(low, value);
  high = std::max(high, value);
}

void GroundColumns::Read(std::vector<double>& points) {
  for (const size_t column : columns_) points.push_back(csv_.Real(column, core::Sign::kAny));
  if (!assumed_height_) return;
  seconds_.Add(points.back());
  if (const std::optional<double> height = csv_.RealIfAny(*assumed_height_)) heights_.Add(*height);
}

void GroundColumns::Finish() {
  if (seconds_.size() > heights_.size()) csv_.context().ground = {0, 1};
  if (heights_.size() <= seconds_.size()) return;
  csv_.FailAt(header_line_,
              "the points spread further in z than in y, so z may not be up; give --axes, or "
              "--ground-axes x,z or x,y");
}

}  // namespace ambit::cli
