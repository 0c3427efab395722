// What can be seen of a world through a window, as plain values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/buffer.h"
#include "core/picture/outline.h"
#include "core/picture/plane.h"
#include "core/schema/region.h"

namespace ambit::core {

// Small things are placed on a square grid, which has this many steps along the window's longer
// side, from its low corner.
inline constexpr double kGridSteps = 65'535;
inline constexpr double kStepsPerSpeckRadius = 4;

inline constexpr size_t kMostEntitiesShown = 131'072;

// An entity's style is 0 if it has no tags, and otherwise 1 more than its lowest tag's bit number.
// This is added if it is selected.
inline constexpr uint8_t kSelectedStyle = 128;

struct Layers {
  bool entities = false;
  bool cells = false;
  bool watches = false;  // Like tracks and the level, seen only on the ground axes.
  bool tracks = false;
  bool level = false;
};

struct SurveyRequest {
  Axes axes = kFirstAxes;
  Extent window;  // It has an area, and lies within kMaxMagnitude.
  Layers layers;
  // Past about this many, entities are thinned out. Those selected are counted apart.
  size_t most_entities = kMostEntitiesShown;
  std::optional<Region> selection;  // It has passed CheckRegion().
  // Each asks for a portrait: of the nearest entity shown that meets the disc, and of one by id.
  std::optional<Disc> pointer;
  std::optional<EntityId> pinned;
};

// A small entity whose centre is in the window, on the grid.
struct Speck {
  uint16_t x;
  uint16_t y;
  uint8_t radius;
  uint8_t style;
};

// A large entity.
struct Blot {
  Disc disc;
  uint8_t style;
};

// A cell of the tree on the grid, cut to the window.
struct GridCell {
  uint16_t left;
  uint16_t bottom;
  uint16_t right;
  uint16_t top;
  uint16_t height;  // 0 for a leaf.
};

struct Portrait {
  EntityId id = 0;
  std::vector<double> position;
  double radius = 0;
  uint64_t tags = 0;
  Disc bound;
};

struct TrackOutline {
  std::string name;
  std::vector<Xy> edges;  // Left, then right, at each of several places from its start to its end.
  Extent extent;
};

// One version of a world. Reusing the object reuses its memory.
struct Survey {
  uint64_t epoch = 0;
  uint64_t version = 0;
  // In the whole world.
  size_t entity_count = 0;
  size_t watch_count = 0;
  size_t track_count = 0;
  size_t obstacle_count = 0;
  std::optional<size_t> selected_count;  // Nothing if none was asked for, or it was too costly.

  size_t entities_in_window = 0;
  Buffer<Speck> specks;
  std::vector<Blot> blots;
  std::optional<Portrait> pointed;
  std::optional<Portrait> pinned;

  Buffer<GridCell> cells;
  size_t watches_shown = 0;
  std::vector<Outline> watches;
  std::vector<Outline> selection;
  std::vector<TrackOutline> tracks;

  // The level is drawn apart, by Surveyor::DrawTile(). Its stamp changes whenever it does.
  Extent level_extent;  // Empty if there is none to show.
  uint64_t level_stamp = 0;
};

}  // namespace ambit::core
