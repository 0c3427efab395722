#pragma once

#include <cassert>
#include <span>

#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/distance/kernel.h"
#include "core/query/filters/membership.h"
#include "core/query/filters/region_filter.h"
#include "core/query/filters/sight.h"
#include "core/query/filters/sight_lines.h"
#include "core/query/search/nearest_kernels.h"
#include "core/watch/row_changes.h"
#include "core/watch/scope.h"
#include "core/watch/watch.h"
#include "core/world/scene.h"

namespace ambit::core {

// Tests a scene's entities against one watch's regions at a time. It treats the anchor like any
// other entity. Each thread has its own.
class WatchPredicate {
 public:
  // The arguments must outlive the use, in which no watch's settings may change. Once `sets` says
  // to stop, what is selected or kept means nothing.
  void Start(const Scene& scene, SharedSets& sets, const RowChanges& row_changes, LineMemory& lines,
             Kernel kernel);

  // Requires a watch whose anchor, if it has one, exists. Costs nothing until something is asked.
  void SetWatch(const Watch& watch) {
    assert(!watch.anchored || watch.anchor != kNone);
    watch_ = &watch;
    has_center_ = has_origin_ = entering_.bound = staying_.bound = false;
  }

  bool Selects(Slot slot);
  // Whether a member that is not selected may stay.
  bool Keeps(Slot slot);
  // The phase that a round watch's members must share. 0 shares every one.
  uint32_t RequiredPhase() const {
    return has_phases_ && watch_->tests_phase ? scene_->snapshot().extras().phase(watch_->anchor)
                                              : 0;
  }
  // The distance by which the cap and the bands rank an entity.
  double Distance(Slot slot) {
    double distance = 0;
    Measure({&slot, 1}, &distance);
    return distance;
  }
  void Measure(std::span<const Slot> slots, double* distances);
  // SortByDistance(), from the same point.
  void Sort(std::span<const Slot> slots, size_t limit, Slot* sorted, double* distances);
  // Whether it surely selects whatever touches a sphere about that point.
  bool SelectsAllNear(double radius) const;

  // Replaces `found` with those selected.
  void Find(Buffer<Slot>& found);
  // Replaces `found` with the first `count` of those, nearest first.
  void FindNearest(size_t count, Buffer<Slot>& found);
  // Keeps those of `found` that are selected.
  void Filter(Buffer<Slot>& found);
  // Sets the entities whose writes may change the members, and those whose writes may change any:
  // the viewers of its fog. A cap's sphere holds only those whose priority is at most 1.
  void FindScopes(Scope& members, Scope& viewers);
  // Sets where a change to the level may change the members, given their scope. Each line lies in
  // it, once it is grown by the target's radius and visible range.
  void FindScopeOfLines(const Scope& members, Scope& lines);
  // Whether a round watch's sphere and tags may leave something for SettleRound() to change.
  bool NeedsSettling() const {
    return RequiredPhase() != 0 || (has_bodies_ && watch_->form != Watch::Form::kCenterInSphere) ||
           watch_->shares_tag ||
           ((has_beacons_ || has_concealments_) && watch_->form == Watch::Form::kSight);
  }
  // As SphereTest::Settle, for a sphere or sight of `radius`: applies phases, shared tags, bodies,
  // visible ranges and concealment.
  LaneMask SettleRound(uint32_t leaf, double radius, LaneMask before, LaneMask passing);
  // Gives `passing`, but with the exact verdict on the `doubtful` lanes.
  LaneMask Retest(uint32_t leaf, LaneMask before, LaneMask doubtful, LaneMask passing);
  // Keeps those of `found` that pass a round region's other parts.
  void FilterRound(Buffer<Slot>& found);
  // Makes every line count as clear, if a round watch's can all be tested last, and together.
  void DeferLines();
  bool defers_lines() const { return lines_->defers; }
  // Ends that, and says what blocks the line to each target.
  std::span<const Line> TestDeferredLines(std::span<const Slot> targets);
  // The centre of the watch's sphere or sight. Requires that it has one.
  const double* center();
  // The point that Measure() measures from.
  const double* origin();

 private:
  struct Test {
    Membership membership;
    const Region* region = nullptr;
    bool bound = false;
  };

  Question question() const {
    return {watch_->question, watch_->anchored ? scene_->tree().slot(watch_->anchor) : kNone};
  }
  Membership& Bind(Test& test, const Region& region);
  // Whether the watch's sphere or sight and masks of tags alone decide its members.
  bool IsPlainlyRound() const {
    return (!watch_->tests_others ||
            (defers_lines() && watch_->settings->round->others.size() == 1)) &&
           (watch_->form == Watch::Form::kCenterInSphere ||
            (!has_bodies_ && !watch_->on_ground &&
             (watch_->form == Watch::Form::kTouchesSphere || watch_->form == Watch::Form::kSight)));
  }
  bool WithinRound(Slot slot, double margin);
  // The anchor's tags of which a member must have one. Requires a watch that `shares_tag`.
  uint64_t SharedTags() const;
  bool SharesPhase(Slot slot, uint32_t phase) const;

  using RegionOf = const Region* (*)(const WatchTemplate&);
  // Whether a test that is not a shape has changed its verdict on a member since the last review,
  // or the member has gained concealment that counts.
  bool VerdictChanged(Slot slot, RegionOf region_of) const;

  const Scene* scene_ = nullptr;
  SharedSets* sets_ = nullptr;
  const RowChanges* row_changes_ = nullptr;
  LineMemory* lines_ = nullptr;
  Kernel kernel_ = Kernel::kSquared;
  bool has_bodies_ = false;
  bool has_phases_ = false;
  bool has_beacons_ = false;
  bool has_concealments_ = false;
  std::span<const double> beacon_ranges_;  // By link, once they are needed.
  ConcealedLanes concealed_;

  const Watch* watch_ = nullptr;
  bool has_center_ = false;
  bool has_origin_ = false;
  Coordinates center_{};
  Coordinates origin_{};
  Test entering_;
  Test staying_;
  RegionFilter filter_;
  const Region* filtered_ = nullptr;  // The region of `filter_`.
  UnblockedTest deferred_;
  NearestDescent descent_;
  Ranking sorting_;
  ScopeMaker scopes_;
};

}  // namespace ambit::core
