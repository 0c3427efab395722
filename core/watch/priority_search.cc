#include "core/watch/priority_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/body/vectors.h"
#include "core/watch/ranks.h"

namespace ambit::core {
namespace {

// Fills in the links under a node, and returns the greatest of all.
double FindGreatestPriorities(const Snapshot& world, uint32_t node, Buffer<double>& by_link) {
  const Tree& tree = world.tree();
  const NodeHeader header = tree.nodes().header(node);
  double greatest = 0;
  for (Link link = node * kLanes; link < node * kLanes + header.count; ++link) {
    const uint32_t child = tree.nodes().child(link);
    double own = header.height > 1 ? FindGreatestPriorities(world, child, by_link) : 0;
    for (int lane = 0; header.height == 1 && lane < tree.leaves().count(child); ++lane) {
      own = std::max(own, world.extras().priority(tree.leaves().rows(child)[lane]));
    }
    by_link[link] = own;
    greatest = std::max(greatest, own);
  }
  return greatest;
}

// Never above the distance to any entity under the link.
double LeastDistance(const Tree& tree, Link link, const double* origin) {
  const int dimensions = tree.dimensions();
  const double* const lo = tree.nodes().ranges(link);
  const double* const hi = lo + (dimensions + 1) * kLanes;
  const double gap = std::sqrt(SumOfSquares(dimensions, [&](int axis) {
    return std::max({lo[axis * kLanes] - origin[axis], origin[axis] - hi[axis * kLanes], 0.0});
  }));
  const double radius = hi[dimensions * kLanes];
  return std::max(0.0, gap - radius - Slack(gap + radius + LargestMagnitude(origin, dimensions)));
}

}  // namespace

std::span<const double> PriorityBounds::Get(const Snapshot& world) {
  const std::lock_guard lock(mutex_);
  if (by_link_.empty()) {
    by_link_.resize(world.tree().nodes().size() * kLanes);
    FindGreatestPriorities(world, world.tree().root(), by_link_);
  }
  return by_link_;
}

void PrioritySearch::Start(const Snapshot& world, SharedSets& sets, PriorityBounds& bounds) {
  world_ = &world;
  sets_ = &sets;
  bounds_ = &bounds;
  greatest_ = {};
}

void PrioritySearch::Run(WatchPredicate& predicate, std::span<const Slot> nearest, double margin,
                         Buffer<Slot>& found) {
  if (greatest_.empty()) greatest_ = bounds_->Get(*world_);
  predicate_ = &predicate;
  margin_ = margin;
  double worst = -margin;
  skips_usual_ = true;
  for (const Slot slot : nearest) {
    worst = std::max(worst, KeyOf(slot));
    skips_usual_ &= world_->extras().priority(world_->tree().leaves().row(slot)) >= 1;
  }
  ranking_.Start(nearest.size(), worst);
  Descend(world_->tree().root());
  for (const Ranking::Entry& entry : ranking_.Finish()) found.push_back(entry.slot);
}

double PrioritySearch::KeyOf(Slot slot) const {
  const double priority = world_->extras().priority(world_->tree().leaves().row(slot));
  return CapKey(predicate_->Distance(slot), priority, false, margin_);
}

void PrioritySearch::Descend(uint32_t node) {
  const Tree& tree = world_->tree();
  const NodeHeader header = tree.nodes().header(node);
  std::array<std::pair<double, uint32_t>, kLanes> children;
  size_t count = 0;
  for (Link link = node * kLanes; link < node * kLanes + header.count; ++link) {
    if (skips_usual_ && greatest_[link] <= 1) continue;
    const double least =
        CapKey(LeastDistance(tree, link, predicate_->origin()), greatest_[link], false, margin_);
    if (least <= ranking_.bound()) children[count++] = {least, tree.nodes().child(link)};
  }
  std::make_heap(children.begin(), children.begin() + count);
  std::sort_heap(children.begin(), children.begin() + count);
  for (const auto& [least, child] : std::span(children).first(count)) {
    if (least > ranking_.bound()) return;
    if (header.height > 1) {
      if (!sets_->ShouldStop()) Descend(child);
      continue;
    }
    for (Slot slot = child * kLanes; slot < child * kLanes + tree.leaves().count(child); ++slot) {
      const Ranking::Entry entry{KeyOf(slot), tree.leaves().ids()[slot], slot};
      if (ranking_.Admits(entry.key, entry.id) && predicate_->Selects(slot)) ranking_.Offer(entry);
    }
  }
}

}  // namespace ambit::core
