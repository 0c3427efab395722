#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/base/stop_token.h"
#include "core/base/thread_pool.h"
#include "core/body/vectors.h"
#include "core/watch/budget.h"
#include "core/watch/differ.h"
#include "core/watch/events.h"
#include "core/watch/round_search.h"
#include "core/watch/row_changes.h"
#include "core/watch/tick_options.h"
#include "core/watch/watch.h"
#include "core/watch/watch_index.h"

namespace ambit::core {

// One world's watches and their members. It knows nothing of keys or of who listens.
//
// After a large tick it reviews every watch, and the round ones share their descents. After a small
// one it reviews those whose anchors were written or whose lines the level may have changed, and
// patches those near the other writes.
//
// Threads: one at a time. After an exception it can only be destroyed.
class WatchEngine {
 public:
  // Is given events, in the order in which they happened, while their watches are still there.
  using Sink = absl::FunctionRef<void(const Findings&)>;

  // Is given a watch that has members due, and their ids in ascending order.
  using DueSink = absl::FunctionRef<void(const Watch&, std::span<const EntityId>)>;

  // `changes` and `row_changes` must outlive the engine, and describe the version of each Update()
  // that is `written`.
  WatchEngine(const Space& space, const Changes& changes, const RowChanges& row_changes)
      : space_(space), changes_(changes), row_changes_(row_changes) {}

  size_t size() const { return watches_.size() - free_.size(); }
  size_t members() const { return members_; }
  // Whether some watch reports members that move.
  bool locates() const { return located_ > 0; }
  // Whether ListDue() has anything to do.
  bool has_budgets() const { return !budgeted_.empty() || ticking_ != nullptr; }
  const WatchWork& work() const { return work_; }
  // The reference lasts until Add().
  const Watch& operator[](WatchId id) const { return watches_[id]; }
  // By id, with those that are not live.
  std::span<const Watch> all() const { return watches_; }

  // Changes to watches take effect at the next Update().
  //
  // A watch that is added must then be given to Set().
  WatchId Add(WatchKey key, Consumer* holder);
  // Gives a watch the settings in a row of `watches`, from which `settings` was made. What `seed`
  // points to must last until Update().
  void Set(WatchId id, const Watches& watches, std::shared_ptr<const WatchTemplate> settings,
           uint32_t row, Seed seed, Stamp stamp);
  void End(WatchId id);
  // Whether the watch reports members that move.
  void SetLocated(WatchId id, bool located);
  // Appends a row for each member, as entering, ascending by id.
  void List(const Watch& watch, const Snapshot& world, Buffer<EventRow>& rows) const;

  // Whether listing these writes in detail would pay.
  bool WantsDetail(const Writes& writes) const { return IsSmall(writes.rows()); }

  // Brings every watch up to `world`, which is the next version if `written`, and otherwise the
  // same as last time. Returns the limit at which it ended watches, if it did.
  //
  // `out_of_time` is as for StopToken. If it becomes true, every watch that was to be brought up to
  // date ends.
  absl::Status Update(const Snapshot& world, bool written, ThreadPool& pool,
                      const TickOptions& options, Sink sink,
                      const std::function<bool()>& out_of_time = nullptr);
  // Promises that the next Update() is followed by a ListDue() in which `holder` ticks, so that its
  // watches can be scored while they are in cache.
  void ExpectTick(const Consumer* holder) { ticking_ = has_budgets() ? holder : nullptr; }
  // Scores the members of each watch that has a budget and whose holder `ticks`. Requires the
  // `world` of the last Update(), and no change to watches since.
  void ListDue(const Snapshot& world, ThreadPool& pool,
               absl::FunctionRef<bool(const Consumer*)> ticks, DueSink sink);

 private:
  // The state of one call of Update().
  struct Pass;

  // A link in one watch's list of the entities that were written near it.
  struct Nearby {
    const Touched* touched;
    uint32_t earlier;
  };

  // Of the scopes that WatchPredicate finds.
  struct Indexes {
    explicit Indexes(const Space& space) : members(space), viewers(space), lines(space) {}

    WatchIndex members;
    WatchIndex viewers;
    WatchIndex lines;
    double widest_cap = 0;  // The greatest radius that a cap's scope has had.
    // Of the watch that is being put in them.
    Scope members_scope;
    Scope viewers_scope;
    Scope lines_scope;
  };

  // Changes to watches.
  void MakeStale(WatchId id);
  void MarkForReindex(WatchId id);
  void ForgetSettings(WatchId id);
  void Free(WatchId id);

  // Small ticks.
  bool IsSmall(size_t writes) const;
  size_t MostLinks() const;
  double ReachOfPriority(double priority) const;
  void FindTouched(const Snapshot& world, WatchIndex& index, size_t i);
  bool MakeViewedStale(Pass& pass);
  bool MakeOccludedStale(Pass& pass);
  void MakeFoundStale(const WatchIndex& index);
  void Link(WatchId id, const Touched& touched);
  bool LinkNearby(Pass& pass);
  void UpdateIndex(Pass& pass);
  void PatchLinked(Pass& pass);

  // Full reviews.
  void MakeAllStale();
  void FindAnchors(const Snapshot& world);
  void EndListed(Pass& pass);
  // `large` says that every watch is stale.
  void ReviewStale(Pass& pass, bool large);
  bool ScanForWatch(Pass& pass, Watch& watch);
  void ReviewRounds(Pass& pass);
  // Has the id as its low half. In this order, neighbours find the tree's nodes in cache.
  uint64_t PlaceInOrder(const Tree& tree, WatchId id) const;
  void ReviewAlone(Pass& pass, std::span<const WatchId> ids);
  absl::Status EndLargest(Pass& pass);
  void Flush(Pass& pass);

  const Space space_;
  const Changes& changes_;
  const RowChanges& row_changes_;
  std::vector<Watch> watches_;
  Buffer<WatchId> free_;
  size_t members_ = 0;
  size_t located_ = 0;
  size_t testing_lines_ = 0;
  WatchWork work_;

  absl::btree_set<std::pair<EntityId, WatchId>> anchors_;
  absl::btree_set<std::pair<EntityId, WatchId>> named_;  // By `always`.
  absl::btree_set<WatchId> budgeted_;
  const Consumer* ticking_ = nullptr;
  Buffer<bool> scored_;  // By watch.
  // Made by a small tick, and dropped by a large one rather than kept up.
  std::unique_ptr<Indexes> indexes_;
  Buffer<WatchId> to_reindex_;

  std::deque<EarlierSettings> earlier_settings_;  // Until the end of the next Update().
  Buffer<WatchId> stale_;
  Buffer<WatchId> ending_;
  Buffer<WatchId> linked_;
  Buffer<Nearby> nearby_;
  Buffer<WatchId> found_;
  Buffer<size_t> found_ends_;  // By write.
  Buffer<WatchId> alone_;
  Buffer<uint64_t> order_;
  RoundSearch rounds_;
  SlotMap slot_map_;
  LineChanges line_changes_;
  PriorityBounds priorities_;
  std::vector<BudgetScorer> scorers_;            // By worker.
  std::vector<WatchDiffer> differs_;             // By worker.
  std::vector<Buffer<const Touched*>> written_;  // By worker.
};

struct WatchEngine::Pass {
  // Memory is checked when the number of members grows to a multiple of one more than this.
  static constexpr ptrdiff_t kCheckMask = 4095;

  Pass(const Snapshot& snapshot, ThreadPool& threads, const TickOptions& tick_options, Sink events,
       size_t members_before, const std::function<bool()>& out_of_time)
      : world(snapshot),
        scene(snapshot),
        stop(out_of_time),
        sets(out_of_time ? &stop : nullptr),
        pool(threads),
        options(tick_options),
        sink(events),
        first_members(static_cast<ptrdiff_t>(members_before)),
        members(first_members) {}

  // Whether so much has been found that the watches yet to be reviewed must end instead. It stays
  // so, even if others then shrink.
  bool Exhausted() const { return exhausted.load(std::memory_order_relaxed) || stop.stopped(); }
  // The limit that Exhausted() has met, or OK.
  absl::Status Exhaustion() const;
  void Count(WatchDiffer& differ) {
    const size_t selected = differ.TakeUncounted();
    const size_t found = candidates.fetch_add(selected, std::memory_order_relaxed) + selected;
    if (const ptrdiff_t quiet = differ.TakeQuietGrowth()) quiet_members += quiet;
    const ptrdiff_t growth = differ.TakeGrowth();
    const ptrdiff_t now = members.fetch_add(growth, std::memory_order_relaxed) + growth;
    if (now > checked_to.load(std::memory_order_relaxed)) CheckMemory();
    stop.Poll();
    const Limits& limits = options.limits;
    if (found > limits.watch_candidates || std::cmp_greater(now / 2, limits.watch_members)) {
      exhausted = true;
    }
  }
  void CheckMemory();

  const Snapshot& world;
  const Scene scene;
  // The greatest magnitude of any coordinate or radius.
  const double extent = LargestMagnitude(world.tree().Extent().data(), 2 * kMaxAxes);
  StopToken stop;
  SharedSets sets;
  ThreadPool& pool;
  const TickOptions& options;
  const Sink sink;
  bool reviewing = false;  // From here on, a watch that is not stale is up to date.
  const ptrdiff_t first_members;
  std::atomic<ptrdiff_t> members;
  std::atomic<ptrdiff_t> quiet_members = 0;  // New ones that have no events.
  std::atomic<ptrdiff_t> checked_to = first_members | kCheckMask;
  std::atomic<bool> exhausted = false;
  std::atomic<bool> out_of_memory = false;  // Memory is what was exhausted.
  std::atomic<size_t> candidates = 0;
};

}  // namespace ambit::core
