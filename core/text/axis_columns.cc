#include "core/text/axis_columns.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/text/quoting.h"

namespace ambit::core {
namespace {

constexpr std::string_view kLetters = "xyz";

std::string AxisName(Quantity quantity, size_t axis, bool numbered) {
  const bool position = quantity == Quantity::kPosition;
  return numbered ? absl::StrCat(position ? "x" : "v", axis)
                  : std::string(position ? "" : "v") + kLetters[axis];
}

bool IsNumbered(Quantity quantity, std::string_view name) {
  return name.size() > 1 && name[0] == AxisName(quantity, 0, /*numbered=*/true)[0] &&
         std::ranges::all_of(name.substr(1), absl::ascii_isdigit);
}

bool HasNumberedAxes(const CsvReader& csv) {
  const auto numbered = [](std::string_view name) { return IsNumbered(Quantity::kPosition, name); };
  return std::ranges::count(csv.names(), "x") == 0 && std::ranges::any_of(csv.names(), numbered);
}

// The name of an axis column that is not among those `found`; null if there is none.
template <typename Columns>
const std::string* FindStray(const CsvReader& csv, Quantity quantity, const Columns& found) {
  for (size_t column = 0; column < csv.names().size(); ++column) {
    const std::string& name = csv.names()[column];
    if (IsAxisColumn(quantity, name) && std::count(found.begin(), found.end(), column) == 0) {
      return &name;
    }
  }
  return nullptr;
}

void FailStray(CsvReader& csv, const std::string& name, const std::string& cause) {
  csv.Fail(absl::StrCat("the header has column ", Quoted(name), cause));
}

}  // namespace

bool IsAxisColumn(Quantity quantity, std::string_view name) {
  for (size_t axis = 0; axis < kLetters.size(); ++axis) {
    if (name == AxisName(quantity, axis, /*numbered=*/false)) return true;
  }
  return IsNumbered(quantity, name);
}

std::vector<size_t> FindPositionColumns(CsvReader& csv) {
  const bool numbered = HasNumberedAxes(csv);
  const size_t most = numbered ? kMaxDimensions : kLetters.size();
  std::vector<size_t> axes;
  const auto next_name = [&] { return AxisName(Quantity::kPosition, axes.size(), numbered); };
  axes.push_back(csv.Require(next_name()));
  while (axes.size() < most) {
    const OptionalColumn column = csv.Find(next_name());
    if (!column) break;
    axes.push_back(*column);
  }
  const std::string* stray = FindStray(csv, Quantity::kPosition, axes);
  if (stray == nullptr) return axes;
  if (IsNumbered(Quantity::kPosition, *stray) != numbered) {
    FailStray(csv, *stray, ", but coordinates are named either x, y, z or x0, x1, x2...");
  } else if (axes.size() == most) {
    FailStray(csv, *stray, absl::StrCat(", but a world has at most ", most, " dimensions"));
  } else {
    FailStray(csv, *stray, " but no " + Quoted(next_name()));
  }
  return axes;
}

std::vector<OptionalColumn> FindVelocityColumns(CsvReader& csv, size_t dimensions) {
  std::vector<OptionalColumn> axes;
  std::string names;
  for (size_t axis = 0; axis < dimensions; ++axis) {
    const std::string name = AxisName(Quantity::kVelocity, axis, HasNumberedAxes(csv));
    axes.push_back(csv.Find(name));
    absl::StrAppend(&names, axis > 0 ? ", " : "", name);
  }
  if (const std::string* stray = FindStray(csv, Quantity::kVelocity, axes)) {
    FailStray(csv, *stray, ", but the velocity that goes with its coordinates is " + names);
  }
  if (std::ranges::none_of(axes, [](auto column) { return column.has_value(); })) axes.clear();
  return axes;
}

std::string AxisHeader(Quantity quantity, int dimensions) {
  std::string header;
  for (int axis = 0; axis < dimensions; ++axis) {
    absl::StrAppend(&header, ",",
                    AxisName(quantity, axis, std::cmp_greater(dimensions, kLetters.size())));
  }
  return header;
}

}  // namespace ambit::core
