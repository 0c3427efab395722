#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/interest/event_runs.h"
#include "core/interest/fates.h"
#include "core/interest/lens.h"
#include "core/interest/watch.h"

namespace ambit::core {

// Events, and for each run the watch that it is of.
struct Findings : EventRuns {
  Buffer<const Watch*> watches;
};

// Brings one watch after another up to date, and writes down the differences. Each thread has its
// own, and no two may work on one watch. Reusing the object reuses its memory.
class alignas(64) Reviewer {
 public:
  // The arguments must outlive the reviewing.
  void Start(const Scene& scene, SharedSets& sets, const Fates& fates, Kernel kernel);

  // Reviews a round watch in full, given what its sphere or sight selects.
  void ReviewRound(Watch& watch, std::span<const Slot> in_round);
  // Reviews any watch in full. Returns how many its region selected.
  size_t SearchAndReview(Watch& watch);
  // Reviews only the entities that were written, which must include every one that is or was a
  // member. Returns false, having done nothing, if that is not enough because of the cap.
  bool Patch(Watch& watch, std::span<const Touched* const> written);
  // Makes every member leave.
  void End(Watch& watch);

  Lens& lens() { return lens_; }
  Findings& findings() { return findings_; }
  // How many more members the watches have than at the last call.
  ptrdiff_t TakeGrowth() { return std::exchange(growth_, 0); }

 private:
  // Not a kind of char, so that writing one makes the compiler reload nothing.
  enum class Mark : uint8_t { kClear, kSet };

  // An entity that is or was a member, or may become one.
  struct Case {
    Row row;
    Slot slot;
    MemberList::Note before = {.kept = false};
    bool was_member = false;
    bool replaced = false;
    bool candidate = false;
    bool capped = false;
    bool named = false;
    double distance = -1;  // Until it is needed.
  };

  struct Rank {
    double distance;
    EntityId id;
    uint32_t index;
  };

  // Requires that the lens is aimed at the watch.
  void Review(Watch& watch, std::span<const Slot> selected);
  // For a watch whose members are simply those in its region or its margin.
  void Compare(Watch& watch, std::span<const Slot> selected);
  bool LostAMember(const Watch& watch) const;
  bool CapMatters(Watch& watch, std::span<const Touched* const> written);

  // These take members out of the watch, and open a case for each that still exists.
  void TakeMembers(Watch& watch, Change reason_if_removed);
  void TakeMember(Row row, MemberList::Note note, Change reason_if_removed);
  void TakeSeed(Watch& watch, Change reason_if_removed);
  Case& CaseOf(Row row, Slot slot);
  void Decide(Watch& watch);
  void ApplyCap(Watch& watch);
  double DistanceOf(Case& each);
  void Close(Watch& watch, Case& each);

  void Begin(const Watch& watch);
  void Note(EntityId id, Row row, Change change, uint8_t band = 0, uint8_t band_before = 0);
  void Finish(Watch& watch, bool ended = false);

  const Snapshot* world_ = nullptr;
  const Fates* fates_ = nullptr;
  Lens lens_;
  Findings findings_;
  ptrdiff_t growth_ = 0;

  // By row, and all clear between watches.
  Buffer<Mark> marks_;
  Buffer<uint32_t> case_numbers_;  // From 1.

  size_t first_row_ = 0;
  Buffer<Case> cases_;
  Buffer<Rank> ranks_;
  Buffer<Slot> found_;
  Buffer<Slot> entrants_;
  Buffer<uint32_t> absent_;
};

}  // namespace ambit::core
