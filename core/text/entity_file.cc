#include "core/text/entity_file.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/text/numbers.h"
#include "core/text/quoting.h"

namespace ambit::core {
namespace {

constexpr std::array<std::string_view, 3> kLetteredAxes = {"x", "y", "z"};

bool IsNumberedAxis(std::string_view name) {
  return name.size() > 1 && name[0] == 'x' &&
         std::ranges::all_of(name.substr(1), absl::ascii_isdigit);
}

bool IsAxis(std::string_view name) {
  return IsNumberedAxis(name) || std::ranges::count(kLetteredAxes, name) > 0;
}

bool IsEntityColumn(std::string_view name) {
  return name == "id" || name == "radius" || name == "tags" || IsAxis(name);
}

std::string AxisName(size_t axis, bool numbered) {
  return numbered ? absl::StrCat("x", axis) : std::string(kLetteredAxes[axis]);
}

// The column of each axis, in order.
std::vector<size_t> FindAxes(CsvReader& csv) {
  const bool numbered =
      std::ranges::count(csv.names(), "x") == 0 && std::ranges::any_of(csv.names(), IsNumberedAxis);
  const size_t most = numbered ? kMaxDimensions : kLetteredAxes.size();
  std::vector<size_t> axes = {csv.Require(AxisName(0, numbered))};
  while (axes.size() < most) {
    const std::optional<size_t> column = csv.Find(AxisName(axes.size(), numbered));
    if (!column) break;
    axes.push_back(*column);
  }
  // Ignoring a coordinate would change every answer.
  for (size_t column = 0; column < csv.names().size(); ++column) {
    const std::string& name = csv.names()[column];
    if (!IsAxis(name) || std::ranges::count(axes, column) > 0) continue;
    const std::string stray = "the header has column " + Quoted(name);
    if (IsNumberedAxis(name) != numbered) {
      csv.Fail(stray + ", but coordinates are named either x, y, z or x0, x1, x2...");
    } else if (axes.size() == most) {
      csv.Fail(absl::StrCat(stray, ", but a world has at most ", most, " dimensions"));
    } else {
      csv.Fail(absl::StrCat(stray, " but no ", Quoted(AxisName(axes.size(), numbered))));
    }
  }
  return axes;
}

}  // namespace

absl::StatusOr<EntityTable> ParseEntityFile(std::string bytes, Progress progress) {
  CsvReader csv(std::move(bytes), {IsEntityColumn, "id,x,y,z"}, std::move(progress));
  const size_t id = csv.Require("id");
  const std::vector<size_t> axes = FindAxes(csv);
  const std::optional<size_t> radius = csv.Find("radius");
  const std::optional<size_t> tags = csv.Find("tags");

  Upserts rows;
  absl::flat_hash_map<EntityId, size_t> line_of_id;
  while (csv.NextRow()) {
    rows.ids.push_back(csv.Unsigned(id));
    for (const size_t axis : axes) rows.positions.push_back(csv.Real(axis, Sign::kAny));
    rows.radii.push_back(radius && !csv.IsEmpty(*radius) ? csv.Real(*radius, Sign::kNonNegative)
                                                         : 0);
    rows.tags.push_back(tags && !csv.IsEmpty(*tags) ? csv.Unsigned(*tags) : 0);
    if (const auto [first, is_new] = line_of_id.emplace(rows.ids.back(), csv.line()); !is_new) {
      csv.Fail(absl::StrCat("id ", first->first, " is already on line ", first->second));
    }
  }
  AMBIT_RETURN_IF_ERROR(csv.status());
  return EntityTable{static_cast<int>(axes.size()), std::move(rows)};
}

std::string FormatEntityFile(const EntityTable& table) {
  const bool numbered = std::cmp_greater(table.dimensions, kLetteredAxes.size());
  std::string text = "id,";
  for (int axis = 0; axis < table.dimensions; ++axis) text += AxisName(axis, numbered) + ",";
  text += "radius,tags\n";
  for (size_t row = 0; row < table.size(); ++row) {
    AppendUnsigned(table.rows.ids[row], text);
    for (const double coordinate : table.position(row)) AppendReal(coordinate, text += ',');
    AppendReal(table.rows.radii[row], text += ',');
    AppendUnsigned(table.rows.tags[row], text += ',');
    text += '\n';
  }
  return text;
}

}  // namespace ambit::core
