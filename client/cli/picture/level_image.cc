#include "client/cli/picture/level_image.h"

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <utility>
#include <vector>

#include "client/cli/connection.h"
#include "client/cli/status.h"
#include "client/cpp/src/columns.h"
#include "core/level/editor.h"
#include "core/picture/level_raster.h"
#include "core/schema/level.h"

namespace ambit::cli {
namespace {

using Rgba = std::array<uint8_t, 4>;

// Warm and pale, so that entities and outlines stand out.
std::array<Rgba, 256> LevelPalette() {
  constexpr Rgba kDarkest = {0x94, 0x88, 0x74, 0xff};
  constexpr Rgba kLightest = {0xff, 0xfd, 0xf4, 0xff};
  std::array<Rgba, 256> palette{};
  for (int pixel = core::kDarkestGround; pixel <= core::kLightestGround; ++pixel) {
    // Level ground is about half way, and should be well on the light side.
    const double share = std::pow(static_cast<double>(pixel) / core::kLightestGround, 0.6);
    for (size_t channel = 0; channel < kDarkest.size(); ++channel) {
      palette[pixel][channel] =
          std::lround(std::lerp(kDarkest[channel], kLightest[channel], share));
    }
  }
  palette[core::kSolidPixel] = {0x9c, 0x8f, 0x7c, 0xff};
  palette[core::kWallPixel] = {0x4a, 0x40, 0x36, 0xff};  // kWallColor.
  return palette;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const core::Level>> FetchLevelToDraw(const Client& client,
                                                                    const std::string& world,
                                                                    const core::Space& space) {
  AMBIT_ASSIGN_OR_RETURN(const Level level, FromSdk(client.GetLevel(world)));
  if (level.obstacles.empty()) return std::make_shared<const core::Level>(space);
  std::vector<core::LevelEdit> edits;
  for (const Geometry& geometry : level.geometries) {
    edits.emplace_back().geometry =
        internal::CopyFields<core::schema::GeometryDefinition, core::GeometryDefinition>(geometry);
  }
  constexpr core::ObstacleFields::Set kAll = core::ObstacleFields::kAll;
  for (const Obstacle& obstacle : level.obstacles) {
    core::ObstacleFields fields{.geometry = obstacle.geometry, .scale = obstacle.scale};
    std::ranges::copy(obstacle.position.coordinates(), fields.position.begin());
    std::ranges::copy(obstacle.orientation.wxyz(), fields.orientation.begin());
    fields.AppendTo(core::RoomForObstacle(edits, /*upsert=*/true, kAll), obstacle.id, kAll,
                    space.dimensions);
  }
  // The server has applied its own limits.
  AMBIT_ASSIGN_OR_RETURN(
      core::EditedLevel edited,
      core::EditLevel(core::Level(space), edits, {.obstacles = SIZE_MAX, .triangles = SIZE_MAX}));
  return std::move(edited.level);
}

std::string LevelPng(std::span<const uint8_t> pixels, int columns, bool mirrored) {
  const std::array<Rgba, 256> palette = LevelPalette();
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(columns),
                  .height = static_cast<png_uint_32>(pixels.size() / columns),
                  .format = PNG_FORMAT_RGBA_COLORMAP,
                  .colormap_entries = palette.size()};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, /*convert_to_8_bit=*/0, pixels.data(),
                                mirrored ? columns : -columns, palette.data()) == 0) {
    throw std::bad_alloc();  // Nothing else can go wrong.
  }
  file.resize(size);
  return file;
}

}  // namespace ambit::cli
