// Small ticks, which cost the engine in proportion to what they wrote.
#include <algorithm>
#include <cmath>

#include "core/body/vectors.h"
#include "core/watch/watch_engine.h"

namespace ambit::core {
namespace {

// Rough costs, in units of one member of a watch that is reviewed in full.
constexpr size_t kWatchCost = 64;
constexpr size_t kWriteCost = 256;
constexpr size_t kLinkCost = 8;

constexpr size_t kParallelPatches = 1024;

// A step up to this long, relative to the usual watch, is looked up in one search rather than two.
constexpr double kShortStep = 0.25;

void ForEachWatchOf(EntityId id, const auto& pairs, const auto& visit) {
  for (auto next = pairs.lower_bound({id, 0}); next != pairs.end() && next->first == id; ++next) {
    visit(next->second);
  }
}

}  // namespace

bool WatchEngine::IsSmall(size_t writes) const {
  return writes * kWriteCost <= size() * kWatchCost + members_;
}

void WatchEngine::MakeDependentsDue() {
  for (const WatchId id : always_due_) MakeDue(id);
  for (const Touched& touched : changes_.touched()) {
    ForEachWatchOf(touched.id, anchors_, [this](WatchId id) { MakeDue(id); });
  }
}

void WatchEngine::Link(WatchId id, const Touched& touched) {
  Watch& watch = watches_[id];
  if (watch.due || !watch.live) return;
  if (watch.nearby == kNone) {
    linked_.push_back(id);
    watch.members.Prefetch();
  } else if (nearby_[watch.nearby].touched == &touched) {
    return;
  }
  nearby_.push_back({&touched, watch.nearby});
  watch.nearby = nearby_.size() - 1;
}

// Links each write to the watches that name it, or that it was or is near. Gives up, and returns
// false, if reviewing every watch would be cheaper.
bool WatchEngine::LinkNearby(Pass& pass) {
  const Tree& tree = pass.world.tree();
  const int dimensions = tree.dimensions();
  const size_t most_links = (size() * kWatchCost + members_) / kLinkCost;
  found_.clear();
  found_ends_.clear();
  for (size_t i = 0; i < changes_.touched().size(); ++i) {
    const Touched& touched = changes_.touched()[i];
    const size_t first = found_.size();
    const double* before = touched.old_row == kNone ? nullptr : changes_.before(i);
    const double old_reach = before == nullptr ? 0 : before[dimensions] + touched.old_visible_range;
    if (touched.row != kNone) {
      const Slot slot = tree.slot(touched.row);
      Coordinates center;
      tree.ReadCenter(slot, center.data());
      double reach = tree.radius(slot) + pass.world.extras().visible_range(touched.row);
      if (before != nullptr) {
        const double step = std::sqrt(
            SumOfSquares(dimensions, [&](int axis) { return center[axis] - before[axis]; }));
        if (step <= kShortStep * index_->usual_radius()) {
          reach = std::max(reach, old_reach + step);
          before = nullptr;
        }
      }
      index_->Find(center.data(), reach, found_);
    }
    if (before != nullptr) index_->Find(before, old_reach, found_);
    ForEachWatchOf(touched.id, named_, [this](WatchId id) { found_.push_back(id); });
    if (found_.size() > most_links) return false;
    // Linked only once all are found, by when the watches have reached the cache.
    for (const WatchId id : std::span(found_).subspan(first)) {
      __builtin_prefetch(&watches_[id]);
      __builtin_prefetch(&watches_[id].cap);
    }
    found_ends_.push_back(found_.size());
  }
  for (size_t i = 0, next = 0; i < found_ends_.size(); ++i) {
    for (; next < found_ends_[i]; ++next) Link(found_[next], changes_.touched()[i]);
  }
  for (const WatchId id : linked_) {
    if (const Row anchor = watches_[id].anchor; anchor != kNone)
      tree.PrefetchCenter(tree.slot(anchor));
  }
  return true;
}

void WatchEngine::UpdateIndex(Pass& pass) {
  if (index_ == nullptr) {
    index_ = std::make_unique<WatchIndex>(space_);
    for (WatchId id = 0; id < watches_.size(); ++id) MarkForReindex(id);
  }
  WatchPredicate& predicate = differs_[0].predicate();
  for (const WatchId id : to_reindex_) {
    Watch& watch = watches_[id];
    watch.needs_reindex = false;
    if (!watch.live || watch.settings->depends_on_others) {
      index_->Erase(id);
      continue;
    }
    predicate.SetWatch(watch);
    if (watch.has_sphere() && !watch.has_stay) {
      index_->Put(id, predicate.center(), watch.radius + watch.margin);
    } else {
      index_->Put(id, predicate.Enclose());
    }
    ++work_.indexed;
  }
  to_reindex_.clear();
  index_->Settle(pass.pool);
}

// Makes due those that a patch cannot settle.
void WatchEngine::PatchLinked(Pass& pass) {
  written_.resize(differs_.size());
  pass.pool.ParallelFor(
      linked_.size(), kParallelPatches, [&](size_t begin, size_t end, int worker) {
        Buffer<const Touched*>& written = written_[worker];
        for (const WatchId id : std::span(linked_).subspan(begin, end - begin)) {
          if (pass.stop.Poll()) break;
          Watch& watch = watches_[id];
          written.clear();
          for (uint32_t link = watch.nearby; link != kNone; link = nearby_[link].earlier) {
            written.push_back(nearby_[link].touched);
          }
          watch.due = !differs_[worker].Patch(watch, written);
        }
        pass.Count(differs_[worker], 0);
      });
  for (const WatchId id : linked_) {
    if (watches_[id].due) due_.push_back(id);
  }
  work_.patches += nearby_.size();
}

}  // namespace ambit::core
