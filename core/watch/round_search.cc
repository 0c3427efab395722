#include "core/watch/round_search.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ambit::core {
namespace {

constexpr size_t kParallelRounds = 256;
// Watches come in the tree's order, so each is a cache miss, and its members another.
constexpr size_t kPrefetchWatches = 4;

}  // namespace

void RoundSearch::Add(Watch& watch, const Tree& tree, const double* center, double radius,
                      bool modest) {
  any_sight_ |= watch.form == Watch::Form::kSight;
  if (center != nullptr) centers_.Append({center, static_cast<size_t>(tree.dimensions())});
  const Slot anchor = watch.anchored ? tree.slot(watch.anchor) : kNone;
  // Where a watch is affects only speed, so one of its members will do, even a stale one.
  uint32_t leaf = anchor / kLanes;
  if (!watch.anchored && watch.size() > 0) {
    leaf = watch.in_lanes ? watch.lanes[0].block : tree.slot(watch.members.rows()[0]) / kLanes;
  }
  const Link link = leaf < tree.leaves().size() ? tree.leaves().link(leaf) : kNone;
  const bool flat = watch.on_ground && !watch.guessing;
  added_.push_back(
      {{radius, center, anchor, link == kNone ? 0 : link / kLanes, modest, flat}, &watch});
}

void RoundSearch::SortByParent(const Tree& tree) {
  probes_.resize(added_.size());
  watches_.resize(added_.size());
  const auto put = [this](size_t at, const Entry& entry) {
    probes_[at] = entry.probe;
    watches_[at] = entry.watch;
  };
  if (added_.size() * kLanes < tree.nodes().size()) {
    std::ranges::sort(added_, {}, [](const Entry& entry) { return entry.probe.parent; });
    for (size_t i = 0; i < added_.size(); ++i) put(i, added_[i]);
    return;
  }
  starts_.assign(tree.nodes().size(), 0);
  for (const Entry& entry : added_) ++starts_[entry.probe.parent];
  std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);
  for (const Entry& entry : added_) put(starts_[entry.probe.parent]++, entry);
}

void RoundSearch::Run(const Snapshot& world, SharedSets& sets, ThreadPool& pool, Review review) {
  const Tree& tree = world.tree();
  for (size_t i = 0, copied = 0; copied < centers_.size(); ++i) {
    const double*& center = added_[i].probe.center;
    if (center != nullptr) center = &centers_[std::exchange(copied, copied + tree.dimensions())];
  }
  SortByParent(tree);
  added_.clear();
  const std::span<const double> beacon_ranges =
      std::exchange(any_sight_, false) ? sets.BeaconRanges(world) : std::span<const double>();

  scans_.resize(pool.threads());
  pool.ParallelFor(probes_.size(), kParallelRounds, [&](size_t begin, size_t end, int worker) {
    const auto visit = [&](size_t index, const SphereScan::Found& found) {
      const size_t i = begin + index;
      const size_t soon = std::min(i + kPrefetchWatches, end - 1);
      FetchLine(watches_[std::min(soon + kPrefetchWatches, end - 1)]);
      watches_[soon]->Prefetch();
      if (watches_[i]->ranks) {
        watches_[std::min(i + 2, end - 1)]->members.PrefetchExtras();
        watches_[std::min(i + 1, end - 1)]->members.Prefetch();
      }
      return review(*watches_[i], probes_[i].radius, found, worker);
    };
    scans_[worker].Run(world, beacon_ranges, {&probes_[begin], end - begin}, visit);
  });
  centers_.clear();
}

}  // namespace ambit::core
