#include "client/cli/flags/level_flags.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/csv/csv_header.h"
#include "client/cli/files.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/level/level_files.h"
#include "client/cli/status.h"
#include "core/schema/level.h"

namespace ambit::cli {
namespace {

// A lower id is the game's own.
constexpr core::EntityId kLeastFileId = UINT64_MAX - UINT32_MAX;

std::string GroundText(const std::array<int, 2>& axes) {
  return absl::StrCat(AxisName(Quantity::kPosition, axes[0], /*numbered=*/false), ",",
                      AxisName(Quantity::kPosition, axes[1], /*numbered=*/false));
}

absl::StatusOr<SavedLevel> LevelOfOne(absl::StatusOr<core::GeometryDefinition> geometry) {
  SavedLevel level;
  AMBIT_ASSIGN_OR_RETURN(level.edits.emplace_back().geometry, std::move(geometry));
  return level;
}

absl::StatusOr<SavedLevel> ReadSavedLevel(const std::string& path) {
  AMBIT_ASSIGN_OR_RETURN(const std::string bytes, ReadBytes(path));
  absl::StatusOr<SavedLevel> level = ParseSavedLevel(bytes);
  AMBIT_RETURN_IF_ERROR(core::Prefixed(InputName(path) + ": ", level.status()));
  return level;
}

}  // namespace

size_t LevelFromFiles::obstacles() const {
  size_t count = 0;
  for (const Part& part : parts_) {
    for (const core::LevelEdit& edit : part.level.edits) count += edit.upserts.ids.size();
  }
  return count;
}

absl::StatusOr<std::vector<core::LevelEdit>> LevelFromFiles::TakeEdits(
    const WorldSettings& settings) {
  std::vector<core::LevelEdit> edits;
  for (auto& [path, level, saved] : parts_) {
    if (level.dimensions != settings.dimensions) {
      return core::FieldError(InputName(path),
                              absl::StrCat("it has ", level.dimensions,
                                           " dimensions, but the world has ", settings.dimensions));
    }
    if (saved && level.ground_axes != settings.ground_axes) {
      return core::FieldError(
          InputName(path),
          absl::StrCat(
              "its ground is ", GroundText(level.ground_axes), ", but the world's is ",
              GroundText(settings.ground_axes),
              "; load it with the --axes or --ground-axes of the world that it came from"));
    }
    std::ranges::move(level.edits, std::back_inserter(edits));
  }
  return edits;
}

absl::Status LevelFromFiles::PlaceGeometries(std::span<const Obstacle> existing) {
  std::set<core::EntityId> ids;
  std::map<std::string, const core::GeometryDefinition*> geometries;
  for (const auto& [path, level, saved] : parts_) {
    if (!saved) continue;
    for (const core::LevelEdit& edit : level.edits) {
      for (const core::EntityId id : edit.upserts.ids) {
        if (ids.insert(id).second) continue;
        return core::FieldError(InputName(path),
                                absl::StrCat("the obstacle ", id, " is given twice"));
      }
      if (!edit.geometry) continue;
      const auto [known, is_new] = geometries.emplace(edit.geometry->name, &*edit.geometry);
      if (is_new || core::SameShape(*known->second, *edit.geometry)) continue;
      return core::FieldError(InputName(path), "the geometry " + core::QuotedName(known->first) +
                                                   " is given twice, with different shapes");
    }
  }
  std::map<std::string, core::EntityId> loaded;
  for (const Obstacle& obstacle : existing) {
    if (ids.insert(obstacle.id).second && obstacle.id >= kLeastFileId) {
      loaded[obstacle.geometry] = obstacle.id;
    }
  }
  core::EntityId free = UINT64_MAX;
  for (Part& part : parts_) {
    if (part.saved) continue;
    core::LevelEdit& edit = part.level.edits.front();
    std::string& name = edit.geometry->name;
    const std::string file_name = name;
    for (int copy = 2; !geometries.emplace(name, nullptr).second; ++copy) {
      name = absl::StrCat(file_name, " ", copy);
    }
    while (ids.contains(free)) --free;
    const core::EntityId id = loaded.contains(name) ? loaded[name] : free--;
    edit.upserts = {.ids = {id}, .geometries = {name}, .tags = {UINT64_MAX}};
  }
  return absl::OkStatus();
}

void LevelFlags::AddTo(Usage& usage) {
  const ValueParser add_level_path = [this](const std::string& path) {
    level_paths_.push_back(path);
    return absl::OkStatus();
  };
  usage.flags.insert(
      usage.flags.end(),
      {{.name = "--level",
        .value = add_level_path,
        .value_name = "FILE",
        .help =
            "Add an .obj, .gltf or .glb as one obstacle, or a dump's .level. Repeat it for more",
        .repeats = true},
       {.name = "--terrain",
        .value = &terrain_path_,
        .value_name = "FILE.png",
        .help = "Add a grey height map as one obstacle"},
       {.name = "--cell",
        .value = RealInto(cell_, core::Sign::kNonNegative),
        .value_name = "C",
        .help = "How far apart the terrain's samples are"},
       {.name = "--height-scale",
        .value = RealInto(height_scale_, core::Sign::kAny),
        .value_name = "S",
        .help = "A sample's height is its value times this"}});
}

const char* LevelFlags::given() const {
  if (!level_paths_.empty()) return "--level";
  if (terrain_path_) return "--terrain";
  if (cell_) return "--cell";
  return height_scale_ ? "--height-scale" : nullptr;
}

std::vector<std::string> LevelFlags::paths() const {
  std::vector<std::string> all = level_paths_;
  if (terrain_path_) all.push_back(*terrain_path_);
  return all;
}

absl::StatusOr<LevelFromFiles> LevelFlags::Read() const {
  if (terrain_path_.has_value() != cell_.has_value() ||
      terrain_path_.has_value() != height_scale_.has_value()) {
    return absl::InvalidArgumentError("give --terrain, --cell and --height-scale together");
  }
  AMBIT_RETURN_IF_ERROR(
      core::RefuseIf(cell_ && *cell_ < core::kMinScale, "--cell", "must be 1e-9 or more"));
  LevelFromFiles read;
  for (const std::string& path : level_paths_) {
    const bool saved = IsSavedLevel(path);
    if (!saved && !IsMeshFile(path)) {
      return core::FieldError("--level",
                              InputName(path) + " is not named .obj, .gltf, .glb or .level");
    }
    AMBIT_ASSIGN_OR_RETURN(SavedLevel level,
                           saved ? ReadSavedLevel(path) : LevelOfOne(ReadMeshFile(path)));
    read.parts_.push_back({path, std::move(level), saved});
  }
  if (terrain_path_) {
    AMBIT_ASSIGN_OR_RETURN(SavedLevel level,
                           LevelOfOne(ReadHeightMap(*terrain_path_, *cell_, *height_scale_)));
    read.parts_.push_back({*terrain_path_, std::move(level)});
  }
  return read;
}

}  // namespace ambit::cli
