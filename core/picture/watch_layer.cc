#include "core/picture/watch_layer.h"

#include <algorithm>
#include <span>

#include "core/picture/selection.h"
#include "core/picture/thinning.h"
#include "core/watch/watch_engine.h"

namespace ambit::core {
namespace {

constexpr size_t kMostWatchesExamined = 16'384;
// The most that are shown of the watches anchored in the window, and again of the rest.
constexpr size_t kMostWatchesShown = 1000;
// In the weights of regions, and the corners of outlines.
constexpr size_t kMostOutlineWork = 32'768;

Xy AnchorPoint(const Watch& watch, const Snapshot& world) {
  const Tree& tree = world.tree();
  Coordinates center;
  tree.ReadCenter(tree.slot(watch.anchor), center.data());
  return Flatten(std::span(center).first(tree.dimensions()), world.space().ground);
}

Viewpoint ViewpointOf(const Watch& watch, const Snapshot& world) {
  if (!watch.anchored) return {};
  Viewpoint viewpoint{.center = AnchorPoint(watch, world),
                      .sight = world.extras().sight(watch.anchor)};
  if (world.extras().has_orientations()) {
    viewpoint.rotation = RotationOf(world.extras().orientation(watch.anchor));
  }
  return viewpoint;
}

}  // namespace

size_t DrawWatches(const WatchEngine& engine, const Snapshot& world, const Extent& window,
                   std::vector<Outline>& outlines) {
  // Those anchored in the window are nearly sure to show, so they have first claim on the work.
  std::vector<WatchId> inside;
  std::vector<WatchId> rest;
  const std::span<const Watch> watches = engine.all();
  const size_t stride = watches.size() / kMostWatchesExamined + 1;
  for (size_t id = 0; id < watches.size(); id += stride) {
    const Watch& watch = watches[id];
    if (!watch.live || (watch.anchored && watch.anchor == kNone)) continue;
    (watch.anchored && window.Contains(AnchorPoint(watch, world)) ? inside : rest).push_back(id);
  }

  size_t shown = 0;
  size_t work = 0;
  // Returns whether the watch meets the window.
  const auto draw = [&](const Watch& watch) {
    const size_t begin = outlines.size();
    const Region& region = watch.settings->region;
    AppendOutlines(region, world.space(), watch.question, ViewpointOf(watch, world), outlines);
    work += WeightOf(region);
    bool meets = false;
    for (const Outline& outline : std::span(outlines).subspan(begin)) {
      work += outline.corners.size();
      meets = meets || window.Meets(outline.extent);
    }
    if (!meets) outlines.resize(begin);
    return meets;
  };

  const Thinning thinning(inside.size(), kMostWatchesShown);
  for (const WatchId id : inside) {
    if (work < kMostOutlineWork && thinning.Keeps(id) && draw(watches[id])) ++shown;
  }
  const size_t most = shown + kMostWatchesShown;
  for (const WatchId id : rest) {
    if (work >= kMostOutlineWork || shown == most) break;
    if (thinning.Keeps(id) && draw(watches[id])) ++shown;
  }
  return shown;
}

}  // namespace ambit::core
