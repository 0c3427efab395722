// The layers of a survey.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/stop_token.h"
#include "core/distance/kernel.h"
#include "core/picture/outline.h"
#include "core/picture/plane.h"
#include "core/picture/survey.h"
#include "core/track/track.h"
#include "core/tree/tree.h"
#include "core/world/scene.h"

namespace ambit::core {

class WatchEngine;

// Surveys entities, and keeps the working memory from one time to the next.
class EntityLayer {
 public:
  explicit EntityLayer(Kernel kernel) : kernel_(kernel) {}

  // Fills the survey's entities, portraits and selected count. `stop` can end only the selection.
  void Draw(const Scene& scene, const SurveyRequest& request, StopToken& stop, Survey& survey);

  // About `most` entities, from all over the world.
  std::vector<Disc> Sample(const Scene& scene, const Axes& axes, size_t most);

 private:
  std::optional<size_t> MarkSelected(const Scene& scene, const Region& region, StopToken& stop);
  // Returns the entity that is pointed at, or kNone.
  Slot Plot(const Scene& scene, const SurveyRequest& request, Survey& survey) const;

  Kernel kernel_;
  Buffer<Slot> found_;
  Buffer<bool> selected_;  // By row, or empty.
};

// Appends the tree's cells that meet the window, from the top down to those too small to tell
// apart.
void DrawCells(const Tree& tree, const SurveyRequest& request, Buffer<GridCell>& cells);

// Appends the outlines of the watches that meet the window on the ground, and returns the number of
// those watches. Its work is bounded, so of very many it shows only some.
size_t DrawWatches(const WatchEngine& engine, const Snapshot& world, const Extent& window,
                   std::vector<Outline>& outlines);

// The edges of each track, which are the coarser the more tracks there are.
std::vector<TrackOutline> DrawTracks(std::span<const Track> tracks);

}  // namespace ambit::core
