#include "client/cli/csv/body_file.h"

#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/csv/axis_columns.h"
#include "client/cli/csv/csv_reader.h"
#include "client/cli/csv/csv_text.h"
#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

bool IsBodyColumn(std::string_view name) {
  return name == "body" || name == "radius" || IsAxisColumn(Quantity::kPosition, name);
}

std::string Header(int dimensions) {
  return absl::StrCat("body,", absl::StrJoin(AxisNames(Quantity::kPosition, dimensions), ","),
                      ",radius");
}

}  // namespace

absl::StatusOr<std::vector<core::BodyDefinition>> ParseBodyFile(std::string bytes, int dimensions,
                                                                FileContext& context) {
  const std::string header = Header(dimensions);
  CsvReader csv(std::move(bytes), {IsBodyColumn, header}, context);
  const size_t name_column = csv.Require("body");
  const std::vector<size_t> axes = FindPositionColumns(csv);
  const size_t radius = csv.Require("radius");
  if (std::cmp_not_equal(axes.size(), dimensions)) {
    csv.Fail(absl::StrCat("the bodies are ", axes.size(), "D, but the world is ", dimensions,
                          "D; expected the columns ", header));
  }

  std::vector<core::BodyDefinition> bodies;
  absl::flat_hash_map<std::string, size_t> index_of_name;
  while (csv.NextRow()) {
    const std::string name = csv.Text(name_column, core::kMaxNameBytes);
    if (name.empty()) csv.Fail("body: the cell is empty; every row names its body");
    const auto [entry, is_new] = index_of_name.try_emplace(name, bodies.size());
    if (is_new) bodies.push_back({.name = name});
    core::BodyDefinition& body = bodies[entry->second];
    for (const size_t axis : axes) body.centers.push_back(csv.Real(axis, core::Sign::kAny));
    body.radii.push_back(csv.Real(radius, core::Sign::kNonNegative));
    if (body.radii.size() > core::kMaxBodySpheres) {
      csv.Fail(absl::StrCat("body ", core::Quoted(name), " has more than ", core::kMaxBodySpheres,
                            " spheres"));
    }
  }
  AMBIT_RETURN_IF_ERROR(csv.status());
  return bodies;
}

std::string FormatBodyFile(std::span<const core::BodyDefinition> bodies, int dimensions) {
  std::string text = Header(dimensions) + "\n";
  for (const core::BodyDefinition& body : bodies) {
    for (size_t sphere = 0; sphere < body.radii.size(); ++sphere) {
      AppendTextCell(body.name, text);
      core::AppendRealCells(std::span(body.centers).subspan(sphere * dimensions, dimensions), text);
      core::AppendReal(body.radii[sphere], text += ',');
      text += '\n';
    }
  }
  return text;
}

}  // namespace ambit::cli
