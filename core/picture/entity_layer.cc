#include "core/picture/entity_layer.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/picture/grid.h"
#include "core/picture/selection.h"
#include "core/picture/thinning.h"

namespace ambit::core {
namespace {

// Any more large entities are shown as the largest specks, if their centres are in the window.
constexpr size_t kMostBlots = 1024;
constexpr double kLargestSpeck = std::numeric_limits<uint8_t>::max();

// Everything behind and before the window.
Region BehindWindow(const SurveyRequest& request, int dimensions) {
  Box box{.lo = std::vector(dimensions, -kMaxMagnitude),
          .hi = std::vector(dimensions, kMaxMagnitude)};
  box.lo[request.axes[0]] = request.window.lo.x;
  box.hi[request.axes[0]] = request.window.hi.x;
  if (dimensions > 1) {
    box.lo[request.axes[1]] = request.window.lo.y;
    box.hi[request.axes[1]] = request.window.hi.y;
  }
  return {std::move(box)};
}

Row RowAt(const Tree& tree, Slot slot) { return tree.leaves().row(slot); }

Disc BoundAt(const Tree& tree, Slot slot, const Axes& axes) {
  Coordinates center;
  tree.ReadCenter(slot, center.data());
  return {Flatten(std::span(center).first(tree.dimensions()), axes), tree.radius(slot)};
}

uint8_t StyleOf(uint64_t tags, bool selected) {
  return (tags == 0 ? 0 : 1 + std::countr_zero(tags)) + (selected ? kSelectedStyle : 0);
}

std::optional<Portrait> PortraitOf(const Snapshot& world, Slot slot, const Axes& axes) {
  if (slot == kNone) return std::nullopt;
  const Tree& tree = world.tree();
  Portrait portrait{world.id(RowAt(tree, slot)), std::vector<double>(tree.dimensions()),
                    world.OwnRadius(slot), tree.leaves().tags(slot), BoundAt(tree, slot, axes)};
  tree.ReadCenter(slot, portrait.position.data());
  return portrait;
}

}  // namespace

void EntityLayer::Draw(const Scene& scene, const SurveyRequest& request, StopToken& stop,
                       Survey& survey) {
  selected_.clear();
  survey.selected_count =
      request.selection ? MarkSelected(scene, *request.selection, stop) : std::nullopt;

  found_.clear();
  if (request.layers.entities) {
    FindSelected(scene, BehindWindow(request, scene.dimensions()), kernel_, found_);
  }
  survey.entities_in_window = found_.size();

  const Snapshot& world = scene.snapshot();
  survey.pointed = PortraitOf(world, Plot(scene, request, survey), request.axes);
  survey.pinned =
      PortraitOf(world, request.pinned ? world.Find(*request.pinned) : kNone, request.axes);
}

std::vector<Disc> EntityLayer::Sample(const Scene& scene, const Axes& axes, size_t most) {
  FindSelected(scene, Region(), kernel_, found_);
  const Thinning thinning(found_.size(), most);
  std::vector<Disc> sample;
  for (const Slot slot : found_) {
    if (thinning.Keeps(RowAt(scene.tree(), slot))) {
      sample.push_back(BoundAt(scene.tree(), slot, axes));
    }
  }
  return sample;
}

std::optional<size_t> EntityLayer::MarkSelected(const Scene& scene, const Region& region,
                                                StopToken& stop) {
  if (!FindSelected(scene, region, kernel_, stop, found_)) return std::nullopt;
  selected_.assign(scene.snapshot().rows(), false);
  for (const Slot slot : found_) selected_[RowAt(scene.tree(), slot)] = true;
  return found_.size();
}

Slot EntityLayer::Plot(const Scene& scene, const SurveyRequest& request, Survey& survey) const {
  const Tree& tree = scene.tree();
  const auto is_selected = [this](Row row) { return !selected_.empty() && selected_[row]; };
  // Thinned apart, so that a few that are selected all show among a million.
  size_t selected_here = 0;
  if (!selected_.empty() && found_.size() > request.most_entities) {
    for (const Slot slot : found_) selected_here += selected_[RowAt(tree, slot)] ? 1 : 0;
  }
  const Thinning chosen(selected_here, request.most_entities);
  const Thinning others(found_.size() - selected_here, request.most_entities);

  const Extent window = request.window;
  const WindowGrid grid(window);
  const Axes axes = request.axes;
  Slot pointed = kNone;
  double nearest = Extent::kFar;
  survey.specks.clear();
  survey.blots.clear();
  for (const Slot slot : found_) {
    const Row row = RowAt(tree, slot);
    const bool selected = is_selected(row);
    if (!(selected ? chosen : others).Keeps(row)) continue;

    const Disc disc = BoundAt(tree, slot, axes);
    const uint8_t style = StyleOf(tree.leaves().tags(slot), selected);
    const double radius = grid.Steps(disc.radius) / kStepsPerSpeckRadius + 0.5;
    const bool centered = window.Contains(disc.center);
    if (radius > kLargestSpeck && survey.blots.size() < kMostBlots) {
      survey.blots.push_back({disc, style});
    } else if (centered) {
      survey.specks.push_back({grid.X(disc.center.x), grid.Y(disc.center.y),
                               static_cast<uint8_t>(std::min(radius, kLargestSpeck)), style});
    }

    if (!request.pointer || !centered) continue;
    const Xy gap = disc.center - request.pointer->center;
    const double squared = gap.x * gap.x + gap.y * gap.y;
    // One that fills the window is picked only by its centre.
    const bool vast = 2 * disc.radius > window.longer_side();
    const double reach = request.pointer->radius + (vast ? 0 : disc.radius);
    if (squared <= reach * reach && squared < nearest) {
      nearest = squared;
      pointed = slot;
    }
  }
  return pointed;
}

}  // namespace ambit::core
