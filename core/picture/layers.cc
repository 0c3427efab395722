#include "core/picture/layers.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <variant>

#include "core/query/filters/membership.h"
#include "core/query/filters/shared_sets.h"
#include "core/schema/region.h"
#include "core/watch/watch_engine.h"

namespace ambit::core {
namespace {

constexpr size_t kCurvedWeight = 8;
constexpr size_t kBodyWeight = 16;

// A search cannot be stopped, so it is used only if the region's weight times the number of
// entities is within this. That takes some milliseconds even if nothing can be pruned.
constexpr size_t kMostSearchWork = size_t{1} << 24;

constexpr size_t kTestsPerPoll = 16;

// Replaces `found` with the entities that a light region with no anchor selects.
void FindSelected(const Scene& scene, const Region& region, Kernel kernel, Buffer<Slot>& found,
                  StopToken* stop = nullptr) {
  SharedSets sets(stop);
  Membership membership;
  membership.Start(scene, region, sets);
  membership.Bind({0, kNone});
  found.clear();
  membership.Find({.kernel = kernel}, kNone, found);
}

// About how many times as much as a sphere the region costs to test.
size_t WeightOf(const Region& region) {
  const bool curved = (IsShape(region) || Is<TrackRange>(region)) && !Is<Sphere, Box>(region);
  size_t weight = curved ? kCurvedWeight : 1;
  if (const auto* polygon = std::get_if<Polygon>(&region.part)) weight += polygon->corners.size();
  for (const Region& operand : OperandsOf(region)) weight += WeightOf(operand);
  return weight;
}

// Replaces `found` with the entities that a region with no anchor selects. Unlike a query, it can
// be stopped part way, however heavy the region is; it then returns false.
bool FindUnlessStopped(const Scene& scene, const Region& region, Kernel kernel, StopToken& stop,
                       Buffer<Slot>& found) {
  const size_t weight = WeightOf(region) * (scene.has_bodies() ? kBodyWeight : 1);
  if (weight * scene.tree().size() <= kMostSearchWork) {
    FindSelected(scene, region, kernel, found, &stop);
    return !stop.stopped();
  }

  FindSelected(scene, Region(), kernel, found);
  SharedSets sets(&stop);
  Membership membership;
  membership.Start(scene, region, sets);
  membership.Bind({0, kNone});
  size_t kept = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    if (i % kTestsPerPoll == 0 && stop.Poll()) return false;
    if (membership.Selects(found[i])) found[kept++] = found[i];
  }
  found.resize(kept);
  return !stop.stopped();
}

// The grid of a survey's window.
class WindowGrid {
 public:
  explicit WindowGrid(const Extent& window)
      : lo_(window.lo), steps_per_unit_(kGridSteps / window.longer_side()) {}

  // Each requires a value within the window.
  uint16_t X(double x) const { return Round((x - lo_.x) * steps_per_unit_); }
  uint16_t Y(double y) const { return Round((y - lo_.y) * steps_per_unit_); }

  double Steps(double length) const { return length * steps_per_unit_; }

 private:
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround() is a call.
  static uint16_t Round(double steps) { return static_cast<uint16_t>(steps + 0.5); }

  Xy lo_;
  double steps_per_unit_;
};

// Keeps about `most` of `count` numbered things. It favours the same numbers whatever the count,
// so that a picture does not flicker.
class Thinning {
 public:
  Thinning(size_t count, size_t most)
      : bar_(count <= most ? kRange : kRange * uint64_t{most} / count) {}

  bool Keeps(uint32_t number) const { return uint32_t{number * kGoldenRatio} < bar_; }

 private:
  static constexpr uint64_t kRange = uint64_t{1} << 32;
  static constexpr uint32_t kGoldenRatio = 0x9E3779B1;

  uint64_t bar_;
};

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

constexpr size_t kMostCells = 4096;
// A cell is opened only if it is at least this share of the window.
constexpr double kLeastOpenedShare = 1.0 / 16;

constexpr size_t kMostWatchesExamined = 16'384;
// The most that are shown of the watches anchored in the window, and again of the rest.
constexpr size_t kMostWatchesShown = 1000;
// In the weights of regions, and the corners of outlines.
constexpr size_t kMostOutlineWork = 32'768;

Xy AnchorPoint(const Watch& watch, const Snapshot& world) {
  return BoundAt(world.tree(), world.tree().slot(watch.anchor), world.space().ground).center;
}

Viewpoint ViewpointOf(const Watch& watch, const Snapshot& world) {
  if (!watch.anchored) return {};
  return {AnchorPoint(watch, world), RotationOf(world.extras().orientation(watch.anchor)),
          world.extras().sight(watch.anchor)};
}

constexpr size_t kMostStretches = 4096;  // In all tracks together.
constexpr size_t kMostStretchesOfOne = 2048;
constexpr size_t kFewestStretchesOfOne = 4;

TrackOutline OutlineOfTrack(const Track& track, size_t stretches) {
  TrackOutline outline{.name = track.name()};
  for (size_t i = 0; i <= stretches; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(stretches);
    for (const double cross : {-1.0, 1.0}) {
      const auto [x, y] = track.AtAlongAndCross(track.start() + share * track.span(), cross).point;
      outline.edges.push_back({x, y});
      outline.extent.Add({{x, y}, {x, y}});
    }
  }
  return outline;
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
  if (!FindUnlessStopped(scene, region, kernel_, stop, found_)) return std::nullopt;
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

void DrawCells(const Tree& tree, const SurveyRequest& request, Buffer<GridCell>& cells) {
  const Extent& window = request.window;
  const WindowGrid grid(window);
  const Nodes& nodes = tree.nodes();
  const auto corner = [&](const double* ends) {
    const auto [x, y] = request.axes;
    return tree.dimensions() > 1 ? Xy{ends[x * kLanes], ends[y * kLanes]} : Xy{ends[0], 0};
  };
  std::vector<uint32_t> queue = {tree.root()};
  for (size_t next = 0; next < queue.size(); ++next) {
    const uint32_t node = queue[next];
    const RangeBlock ranges = nodes.block(node);
    const auto height = static_cast<uint16_t>(nodes.header(node).height - 1);
    for (int lane = 0; lane < nodes.header(node).count; ++lane) {
      const Extent extent{corner(ranges.lo + lane), corner(ranges.hi + lane)};
      if (cells.size() >= kMostCells || !window.Meets(extent)) continue;
      const Xy lo = window.Clamp(extent.lo);
      const Xy hi = window.Clamp(extent.hi);
      cells.push_back({grid.X(lo.x), grid.Y(lo.y), grid.X(hi.x), grid.Y(hi.y), height});
      if (height > 0 && extent.longer_side() >= kLeastOpenedShare * window.longer_side()) {
        queue.push_back(nodes.child(node * kLanes + lane));
      }
    }
  }
}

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

std::vector<TrackOutline> DrawTracks(std::span<const Track> tracks) {
  std::vector<TrackOutline> outlines;
  outlines.reserve(tracks.size());
  for (const Track& track : tracks) {
    const size_t most =
        std::clamp(kMostStretches / tracks.size(), kFewestStretchesOfOne, kMostStretchesOfOne);
    outlines.push_back(OutlineOfTrack(track, std::min(track.segments(), most)));
  }
  return outlines;
}

}  // namespace ambit::core
