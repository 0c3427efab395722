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
  if (!by_link_.empty()) return by_link_;
  const Tree& tree = world.tree();
  by_link_.assign(tree.nodes().size() * kLanes, 1);
  if (HasManyPriorities(world)) {
    FindGreatestPriorities(world, tree.root(), by_link_);
  } else {
    world.extras().prioritized().ForEach(EntityExtras::kRaised, [&](Row row) {
      RaiseAbove(tree, row, world.extras().priority(row), by_link_);
    });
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
  distances_.resize(nearest.size());
  predicate.Measure(nearest, distances_.data());
  double worst = -margin;
  skips_usual_ = true;
  for (size_t i = 0; i < nearest.size(); ++i) {
    const double priority = PriorityAt(nearest[i]);
    worst = std::max(
        worst, priority == 1 ? distances_[i] : CapKey(distances_[i], priority, false, margin));
    skips_usual_ &= priority >= 1;
  }
  ranking_.Start(nearest.size(), worst);
  Descend(world_->tree().root());
  for (const Ranking::Entry& entry : ranking_.Finish()) found.push_back(entry.slot);
}

bool PrioritySearch::MayHoldRaised(std::span<const uint32_t> leaves) {
  if (HasManyPriorities(*world_)) return true;
  if (greatest_.empty()) greatest_ = bounds_->Get(*world_);
  return std::ranges::any_of(
      leaves, [this](uint32_t leaf) { return greatest_[world_->tree().leaves().link(leaf)] > 1; });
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
    std::array<Slot, kLanes> slots;
    std::array<double, kLanes> distances;
    size_t listed = 0;
    for (Slot slot = child * kLanes; slot < child * kLanes + tree.leaves().count(child); ++slot) {
      if (!skips_usual_ || PriorityAt(slot) > 1) slots[listed++] = slot;
    }
    predicate_->Measure({slots.data(), listed}, distances.data());
    for (size_t i = 0; i < listed; ++i) {
      const Slot slot = slots[i];
      const Ranking::Entry entry{CapKey(distances[i], PriorityAt(slot), false, margin_),
                                 tree.leaves().ids()[slot], slot};
      if (ranking_.Admits(entry.key, entry.id) && predicate_->Selects(slot)) ranking_.Offer(entry);
    }
  }
}

}  // namespace ambit::core
