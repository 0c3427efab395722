#include "client/cli/level/saved_level.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "core/base/quoting.h"
#include "core/schema/checks.h"
#include "proto/wire/messages.h"
#include "proto/wire/reader.h"
#include "proto/wire/writer.h"

namespace ambit::cli {
namespace {

constexpr std::string_view kLevelFormat = "ambit level 1";

absl::Status CheckSavedEdit(const core::LevelEdit& edit, int dimensions,
                            std::set<std::string_view>& geometries) {
  AMBIT_RETURN_IF_ERROR(core::CheckLevelEdit(edit, dimensions));
  constexpr std::string_view kNotSaved = "a file has only geometries and upserts";
  AMBIT_RETURN_IF_ERROR(core::RefuseIf(edit.heights.has_value(), "heights", kNotSaved));
  AMBIT_RETURN_IF_ERROR(core::RefuseIf(!edit.removes.empty(), "removes", kNotSaved));
  AMBIT_RETURN_IF_ERROR(core::RefuseIf(!edit.patch.ids.empty(), "patch", kNotSaved));
  AMBIT_RETURN_IF_ERROR(
      core::RefuseIf(!edit.remove_geometries.empty(), "remove_geometries", kNotSaved));
  if (edit.geometry) geometries.insert(edit.geometry->name);
  for (const std::string& name : edit.upserts.geometries) {
    if (geometries.contains(name)) continue;
    return core::FieldError("upserts.geometries", core::QuotedName(name) + " is not defined");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SavedLevel> ParseSavedLevel(std::string_view bytes) {
  // An empty edit is two bytes in a file, and hundreds in memory.
  const size_t most_memory = 64 * bytes.size() + (size_t{1} << 20);
  wire::Reader reader(std::span(&bytes, 1),
                      {.admit = [=](size_t memory) { return memory <= most_memory; }});
  wire::LevelFile file;
  const bool whole = reader.Read(file) && !reader.refused() && file.level;
  if (file.format != kLevelFormat) {
    return absl::InvalidArgumentError(
        file.format.starts_with("ambit level ")
            ? "this version of ambit cannot read the format " + core::Quoted(file.format)
            : "it is not a file that 'ambit dump --write-level' wrote");
  }
  if (!whole) return absl::InvalidArgumentError("the file is cut off or damaged");

  const auto is_axis = [](uint32_t axis) { return axis < core::kMaxDimensions; };
  AMBIT_RETURN_IF_ERROR(core::RefuseIf(file.dimensions != 2 && file.dimensions != 3, "dimensions",
                                       "a level needs 2 or 3"));
  AMBIT_RETURN_IF_ERROR(core::RefuseIf(
      file.ground_axes.size() != 2 || !std::ranges::all_of(file.ground_axes, is_axis),
      "ground_axes", "must be two axes"));
  SavedLevel level{.dimensions = static_cast<int>(file.dimensions),
                   .edits = std::move(file.level->edits)};
  std::ranges::copy(file.ground_axes, level.ground_axes.begin());
  std::set<std::string_view> geometries;
  AMBIT_RETURN_IF_ERROR(core::CheckEach("level.edits", level.edits, [&](const auto& edit) {
    return CheckSavedEdit(edit, level.dimensions, geometries);
  }));
  return level;
}

std::string FormatSavedLevel(SavedLevel level) {
  wire::Writer writer;
  writer.PutFields(
      wire::LevelFile{.format = std::string(kLevelFormat),
                      .dimensions = static_cast<uint32_t>(level.dimensions),
                      .ground_axes = {level.ground_axes.begin(), level.ground_axes.end()},
                      .level = wire::LevelEdits{std::move(level.edits)}});
  return std::string(writer.view());
}

}  // namespace ambit::cli
