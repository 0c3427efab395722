#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/watch/event_runs.h"
#include "core/watch/lane_differ.h"
#include "core/watch/predicate.h"
#include "core/watch/priority_search.h"
#include "core/watch/ranks.h"
#include "core/watch/row_changes.h"
#include "core/watch/watch.h"

namespace ambit::core {

// Events, and for each run the watch that it is of.
struct Findings : EventRuns {
  Buffer<const Watch*> watches;
};

// Brings one watch after another up to date, and writes down the differences. Each thread has its
// own, and no two may work on one watch. Reusing the object reuses its memory.
class alignas(64) WatchDiffer {
 public:
  // The arguments must outlive the reviewing.
  void Start(const Scene& scene, SharedSets& sets, const RowChanges& row_changes,
             const SlotMap& slot_map, const LineChanges& line_changes, PriorityBounds& priorities,
             Kernel kernel);
  // Whether the slot map has just been advanced, so that the watches that suit lanes may use them.
  void UseLanes(bool use) { uses_lanes_ = use; }

  // Reviews a watch in full, given what RoundSearch found within `radius`: that of its sphere or
  // sight, or if it is guessing, any about its origin.
  void ReviewNear(Watch& watch, double radius, const SphereScan::Found& found);
  // Reviews any watch in full.
  void SearchAndReview(Watch& watch);
  // Reviews only the entities that were written, which must include every one that is or was a
  // member. Returns false, having done nothing, if that is not enough because of the cap.
  bool Patch(Watch& watch, std::span<const Touched* const> written);
  // Makes every member leave. `updated` says that they are already those of the latest version.
  void End(Watch& watch, bool updated);

  // After ReviewNear(): those of the members that it has measured, which are the first.
  MeasuredMembers& measured() { return measured_; }

  WatchPredicate& predicate() { return predicate_; }
  LineCache& line_cache() { return line_cache_; }
  Findings& findings() {
    FillInIds();
    return findings_;
  }
  // How many entities the reviews have selected since TakeUncounted().
  size_t uncounted() const { return uncounted_; }
  size_t TakeUncounted() { return std::exchange(uncounted_, 0); }
  // How many more members the watches have than at the last call.
  ptrdiff_t TakeGrowth() { return std::exchange(growth_, 0); }
  // At least how many of those are members that new watches started from, and so have no events.
  ptrdiff_t TakeQuietGrowth() { return std::exchange(quiet_growth_, 0); }

 private:
  // What is known of an entity in one watch: the band that it was in, as the low byte, and flags.
  using Facts = uint16_t;
  static constexpr Facts kWasMember = 1 << 8;
  static constexpr Facts kWasKept = 1 << 9;
  static constexpr Facts kReplaced = 1 << 10;
  static constexpr Facts kNamed = 1 << 11;
  static constexpr Facts kCandidate = 1 << 12;
  static constexpr Facts kCapped = 1 << 13;

  // One entity under review: it is or was a member of the watch, or may become one.
  struct Case {
    bool has(Facts fact) const { return (facts & fact) != 0; }
    uint8_t band_before() const { return static_cast<uint8_t>(facts); }
    bool kept() const { return (facts & (kCandidate | kCapped)) == kCandidate; }
    bool is_member() const { return kept() || has(kNamed); }

    Row row;
    Slot slot;
    Facts facts = 0;
    uint16_t band = 0;
  };

  static Facts FactsOf(MemberList::Note note) {
    return kWasMember | (note.kept ? kWasKept : 0) | note.band;
  }

  // Each of these requires that the predicate is set to the watch.
  //
  // Reviews a watch in full, given what its region selects. Unless that is `complete`, it must
  // have more than the cap keeps, and all that could be kept but for the members.
  void Review(Watch& watch, std::span<const Slot> selected, bool complete = true);
  void ReviewRound(Watch& watch, double radius, const SphereScan::Found& found);
  // Returns false, having done nothing, if too few are within the guess.
  bool ReviewGuess(Watch& watch, double radius, const SphereScan::Found& found);
  // Replaces `found_` with what passes.
  void ListPassing(const SphereTest& test, std::span<const uint32_t> near);
  // Returns false, having done nothing, if a member was replaced.
  bool ReviewInLanes(Watch& watch, const SphereTest& test, std::span<const uint32_t> near);
  // Reviews a watch that has a cap, bands or a budget, opening cases only for those whose standing
  // may change. Returns false, having done nothing, if a member was replaced.
  bool ReviewRanked(Watch& watch, const SphereTest& test, std::span<const uint32_t> near);
  // Takes out the members that were removed, and measures the others. Returns false, having done
  // nothing, if one was replaced.
  bool MeasureMembers(Watch& watch);
  // Opens a case for each member that failed the lane differ's test, and lists in `found_` the
  // outsiders that passed. Returns whether any member failed.
  bool TakeLeavers(Watch& watch);
  // The cap's greatest key for any member that has been measured, given their greatest distance.
  double GreatestKey(const Watch& watch, double farthest) const;
  // Opens a case for each of `found_` whose key is at most `bound`, and returns the least key.
  double AdmitOutsiders(const Watch& watch, double bound);
  // Opens a case for each member whose band changes, or whose key is at least `at_risk`, and
  // reports the others that moved.
  void OpenUnsettled(Watch& watch, double at_risk);
  // TakeMemberAt() for a member that has been measured.
  void TakeMeasured(Watch& watch, size_t place);
  // Adds to `found_` those that the cap may keep for their priority.
  void FindPrioritized(const Watch& watch);
  // Makes a list of the watch's members, if they are held as lanes.
  void ListMembers(Watch& watch);
  bool HasLostMember(const Watch& watch) const;
  bool CapMatters(Watch& watch, std::span<const Touched* const> written);

  // Each takes members out of the watch, and opens a case for each that still exists.
  void TakeMembers(Watch& watch, Change reason_if_removed, bool updated = false);
  void TakeMember(Row row, MemberList::Note note, Change reason_if_removed);
  void TakeMemberAt(Watch& watch, size_t place);
  void TakeSeed(Watch& watch, Change reason_if_removed);

  // Patches a plain watch for an entity that was neither added nor removed.
  void PatchPlainly(Watch& watch, const Touched& touched);

  // The review of any watch, in short loops over its cases.
  //
  // Takes the members out of the watch, and opens a case for each that exists, is selected or is
  // named.
  void OpenCases(Watch& watch, std::span<const Slot> selected);
  void LoadMembers(Watch& watch);
  // Applies the margin, the cap and the bands to the cases, and closes them. Members that have no
  // case keep their places under the cap.
  void Decide(Watch& watch);
  // Tests the lines that were deferred, and returns how many candidates they rule out.
  size_t DropBlocked();
  // Replaces `distances_` with theirs.
  void Measure(std::span<const Slot> slots);
  double KeyOf(double distance, Row row, bool was_kept, double margin) const {
    const double priority = has_priorities_ ? world_->extras().priority(row) : 1;
    return priority == 1 ? CapKey(distance, 1, was_kept, margin)
                         : CapKey(distance, priority, was_kept, margin);
  }
  // Applies the bands and the cap to the cases, of which so many are candidates.
  void Rank(Watch& watch, size_t candidates);
  // Keeps `room` of the candidates, which are more.
  void ApplyCap(Watch& watch, size_t room);
  // Gives the members that the cases have become their scores.
  void ScoreMembers(Watch& watch);
  void CloseCases(Watch& watch);
  void Report(const Watch& watch, const Case& each);

  void Begin(size_t members);
  void Note(EntityId id, Row row, Change change, uint8_t band = 0, uint8_t band_before = 0);
  void Finish(Watch& watch, bool ended = false);
  void FillInIds();

  const Snapshot* world_ = nullptr;
  const RowChanges* row_changes_ = nullptr;
  const SlotMap* slot_map_ = nullptr;
  std::array<int, 2> ground_{};
  double largest_radius_ = 0;
  bool uses_lanes_ = false;
  bool has_priorities_ = false;
  LaneDiffer lane_differ_;
  LineCache line_cache_;
  WatchPredicate predicate_;
  PrioritySearch priority_search_;
  Findings findings_;
  size_t uncounted_ = 0;
  ptrdiff_t growth_ = 0;
  ptrdiff_t quiet_growth_ = 0;

  // By row, and all clear between watches.
  Buffer<Facts> facts_;
  // By row: the scores of the members that have been taken out of a watch with a budget.
  Buffer<double> scores_;

  // Looking up an id or a generation misses the cache, so it is fetched and read later. FillInIds()
  // finishes the events that lack them, and sorts the runs listed by first row and length.
  Buffer<size_t> unfilled_;
  Buffer<std::array<size_t, 2>> unsorted_;

  size_t first_row_ = 0;
  Buffer<Case> cases_;
  Buffer<Row> known_;         // The rows that have facts, or were removed.
  Buffer<double> distances_;  // By case.
  Buffer<uint32_t> picked_;   // Scratch: indexes of cases.
  Buffer<uint64_t> keys_;
  TopSelector top_;
  Buffer<Row> member_rows_;
  Buffer<MemberList::Note> member_notes_;
  MeasuredMembers measured_;
  Buffer<Slot> found_;
  Buffer<Slot> slots_;
  Buffer<BlockLanes> near_;
  Buffer<BlockLanes> in_round_;
  Buffer<LaneChanges> unused_;
};

}  // namespace ambit::core
