#include "core/watch/differ.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <new>
#include <utility>

#include "core/body/vectors.h"

namespace ambit::core {
namespace {

constexpr size_t kMostUnsorted = 32;

bool IsNamed(const Watch& watch, EntityId id) {
  return watch.names && std::ranges::binary_search(watch.settings->always(watch.question), id);
}

}  // namespace

void WatchDiffer::Start(const Scene& scene, SharedSets& sets, const RowChanges& row_changes,
                        const SlotMap& slot_map, const LineChanges& line_changes,
                        PriorityBounds& priorities, Kernel kernel) {
  world_ = &scene.snapshot();
  row_changes_ = &row_changes;
  slot_map_ = &slot_map;
  ground_ = world_->space().ground;
  largest_radius_ = scene.tree().Extent()[2 * scene.dimensions() + 1];
  has_priorities_ = world_->extras().has_priorities();
  lane_differ_.Start(world_->tree(), slot_map, row_changes);
  line_cache_.Start(*world_, line_changes);
  predicate_.Start(scene, sets, row_changes, line_cache_, kernel);
  priority_search_.Start(*world_, sets, priorities);
}

void WatchDiffer::SearchAndReview(Watch& watch) {
  predicate_.SetWatch(watch);
  if (watch.tests_lines) line_cache_.Open(*watch.lines);
  // One more shows that the cap is passed, and another may be the anchor.
  const size_t enough = size_t{watch.cap} + 2;
  watch.cap > 0 ? predicate_.FindNearest(enough, found_) : predicate_.Find(found_);
  const bool complete = watch.cap == 0 || found_.size() < enough;
  if (!complete && has_priorities_) FindPrioritized(watch);
  uncounted_ += found_.size();
  Review(watch, found_, complete);
}

void WatchDiffer::ReviewNear(Watch& watch, double radius, const SphereScan::Found& found) {
  // Beyond this many leaves, a cap is quicker to reach by a descent for the nearest.
  const bool crowded =
      watch.ranks && watch.cap > 0 &&
      found.leaves.size() >
          (24 + size_t{watch.cap}) * (has_priorities_ && HasManyPriorities(*world_) ? 4 : 1);
  measured_.Clear();
  predicate_.SetWatch(watch);
  if (watch.tests_lines) line_cache_.Open(*watch.lines);
  if (found.given_up || crowded) return SearchAndReview(watch);
  if (!watch.guessing) return ReviewRound(watch, radius, found);
  if (!ReviewGuess(watch, radius, found)) SearchAndReview(watch);
}

bool WatchDiffer::ReviewGuess(Watch& watch, double radius, const SphereScan::Found& found) {
  const Slot skip = watch.excluded() == kNone ? kNone : world_->tree().slot(watch.anchor);
  ListPassing({found.center, radius, radius, false, skip}, found.leaves);
  if (!predicate_.SelectsAllNear(radius)) predicate_.Filter(found_);
  const size_t enough = size_t{watch.cap} + 1;
  if (found_.size() < enough) return false;
  slots_.resize(found_.size());
  distances_.resize(found_.size());
  predicate_.Sort(found_, enough, slots_.data(), distances_.data());
  // Whatever the sphere does not touch is farther off than this.
  if (!(distances_[watch.cap] < radius - Slack(radius + largest_radius_))) return false;
  found_.swap(slots_);
  found_.resize(enough);
  if (has_priorities_) FindPrioritized(watch);
  Review(watch, found_, /*complete=*/false);
  return true;
}

void WatchDiffer::ListPassing(const SphereTest& test, std::span<const uint32_t> near) {
  near_.resize(near.size());
  std::ranges::transform(near, near_.begin(), [](uint32_t leaf) { return BlockLanes{leaf, 0}; });
  uncounted_ += TestLeaves(world_->tree().leaves(), test, near_, in_round_, unused_);
  ListSlots(in_round_, found_);
}

void WatchDiffer::ReviewRound(Watch& watch, double radius, const SphereScan::Found& found) {
  const Tree& tree = world_->tree();
  const auto settle_lanes = [this, radius](uint32_t leaf, LaneMask before, LaneMask passing) {
    return predicate_.SettleRound(leaf, radius, before, passing);
  };
  const SphereTest::Settle settle = settle_lanes;
  const bool circle = watch.form == Watch::Form::kCircle;
  const SphereTest test{.center = found.center,
                        .radius = radius,
                        .members_radius = radius + watch.margin,
                        .by_center = watch.form == Watch::Form::kCenterInSphere,
                        .skip = watch.excluded() == kNone ? kNone : tree.slot(watch.anchor),
                        .tags = watch.tests_tags ? &watch.tags : nullptr,
                        .settle = predicate_.NeedsSettling() ? &settle : nullptr,
                        .ground = watch.on_ground ? &ground_ : nullptr};
  const bool ranked = watch.suits_ranking();
  if (ranked || (uses_lanes_ && watch.suits_lanes())) {
    // A circle is only nearly this test. Its radius was rounded up, and so whoever the test leaves
    // as they were surely is so, if members are held to one that is rounded down.
    const auto settle_changes = [&](uint32_t leaf, LaneMask before, LaneMask passing) {
      if (predicate_.NeedsSettling()) passing = settle(leaf, before, passing);
      return passing == before ? before
                               : predicate_.Retest(leaf, before, passing ^ before, passing);
    };
    const SphereTest::Settle settle_circle = settle_changes;
    SphereTest own = test;
    if (circle) {
      own.members_radius = 2 * watch.radius - radius + watch.margin;
      // A reach that is negative would count as its square.
      if (own.members_radius < 0) own.members_radius = std::numeric_limits<double>::quiet_NaN();
      own.settle = &settle_circle;
    }
    if (ranked ? ReviewRanked(watch, own, found.leaves) : ReviewInLanes(watch, own, found.leaves))
      return;
  }
  if (watch.tests_lines) predicate_.DeferLines();
  ListPassing(test, found.leaves);
  if (circle) {
    predicate_.Filter(found_);
  } else if (watch.tests_others) {
    predicate_.FilterRound(found_);
  }
  Review(watch, found_);
}

bool WatchDiffer::ReviewInLanes(Watch& watch, const SphereTest& test,
                                std::span<const uint32_t> near) {
  const size_t members = watch.size();
  if (!lane_differ_.Review(watch, test, near)) return false;
  Begin(members);
  for (const Row row : lane_differ_.removed()) {
    Note(row_changes_->departure(row).id, kNone, Change::kLeftRemoved);
  }
  const Row* const rows = slot_map_->rows(watch.edition);
  for (const auto [leaf, entered, left] : lane_differ_.changes()) {
    for (LaneMask lanes = entered | left; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const Row row = rows[leaf * kLanes + lane];
      world_->PrefetchId(row);
      row_changes_->PrefetchGeneration(row);
      const bool enters = (entered >> lane & 1) != 0;
      Buffer<EventRow>& events = findings_.rows;
      unfilled_.push_back(events.size());
      const Change change = enters ? Change::kEntered : Change::kLeftUnmatched;
      events.EndAt(new (events.Room(1)) EventRow{0, row, 0, change, 0, 0, enters} + 1);
    }
  }
  uncounted_ += watch.size();
  Finish(watch);
  return true;
}

void WatchDiffer::Review(Watch& watch, std::span<const Slot> selected, bool complete) {
  ListMembers(watch);
  Begin(watch.size());
  OpenCases(watch, selected);
  for (Case& each : std::span(cases_).subspan(complete ? cases_.size() : selected.size())) {
    if (each.has(kWasMember) && predicate_.Selects(each.slot)) each.facts |= kCandidate;
  }
  Decide(watch);
  Finish(watch);
}

void WatchDiffer::ListMembers(Watch& watch) {
  if (!watch.in_lanes) return;
  member_rows_.clear();
  slot_map_->ForEachRow(watch.lanes, watch.edition, [&](Row row) { member_rows_.push_back(row); });
  watch.members.Append(member_rows_, {});
  watch.lanes.clear();
  watch.in_lanes = false;
}

bool WatchDiffer::HasLostMember(const Watch& watch) const {
  return row_changes_->any_departed() && std::ranges::any_of(watch.members.rows(), [this](Row row) {
           return row_changes_->departed(row);
         });
}

bool WatchDiffer::Patch(Watch& watch, std::span<const Touched* const> written) {
  ListMembers(watch);
  MemberList& members = watch.members;
  predicate_.SetWatch(watch);
  if (watch.cap > 0 && members.size() + written.size() > watch.cap) {
    return !CapMatters(watch, written);
  }
  Begin(watch.size());
  for (const Touched* touched : written) {
    if (watch.is_plain() && touched->old_row != kNone &&
        !row_changes_->departed(touched->old_row)) {
      PatchPlainly(watch, *touched);
      continue;
    }
    const size_t cases = cases_.size();
    const uint32_t place = touched->old_row == kNone ? kNone : members.Find(touched->old_row);
    if (place != kNone) TakeMemberAt(watch, place);
    if (touched->row == kNone) continue;
    if (cases_.size() == cases) cases_.push_back({touched->row, world_->tree().slot(touched->row)});
    Case& each = cases_.back();
    if (predicate_.Selects(each.slot)) each.facts |= kCandidate;
    if (IsNamed(watch, touched->id)) each.facts |= kNamed;
  }
  if (!watch.is_plain() || !cases_.empty()) Decide(watch);
  Finish(watch);
  return true;
}

bool WatchDiffer::CapMatters(Watch& watch, std::span<const Touched* const> written) {
  return std::ranges::any_of(written, [&](const Touched* touched) {
    if (touched->old_row != kNone && watch.members.Find(touched->old_row) != kNone) return true;
    if (touched->row == kNone) return false;
    const Slot slot = world_->tree().slot(touched->row);
    return IsNamed(watch, touched->id) ||
           (predicate_.Selects(slot) &&
            KeyOf(predicate_.Distance(slot), touched->row, false, watch.margin) <= watch.cutoff);
  });
}

void WatchDiffer::End(Watch& watch, bool updated) {
  ListMembers(watch);
  Begin(watch.size());
  TakeMembers(watch, Change::kLeftEnded, updated);
  for (const Case& each : cases_) {
    Note(world_->id(each.row), each.has(kReplaced) ? kNone : each.row, Change::kLeftEnded, 0,
         each.band_before());
  }
  Finish(watch, true);
}

void WatchDiffer::TakeMembers(Watch& watch, Change reason_if_removed, bool updated) {
  if (watch.fresh) return TakeSeed(watch, reason_if_removed);
  MemberList& members = watch.members;
  for (size_t i = 0; i < members.size(); ++i) {
    const Row row = members.rows()[i];
    // A row that was freed by this version may already be a new member's.
    if (updated) {
      cases_.push_back({row, world_->tree().slot(row), FactsOf(members.note(i))});
    } else {
      TakeMember(row, members.note(i), reason_if_removed);
    }
  }
  members.Clear();
}

void WatchDiffer::TakeMember(Row row, MemberList::Note note, Change reason_if_removed) {
  const bool departed = row_changes_->departed(row);
  if (departed) {
    const Touched& departure = row_changes_->departure(row);
    if (departure.row == kNone) return Note(departure.id, kNone, reason_if_removed, 0, note.band);
    row = departure.row;
  }
  cases_.push_back({row, world_->tree().slot(row),
                    static_cast<Facts>(FactsOf(note) | (departed ? kReplaced : 0))});
}

void WatchDiffer::TakeMemberAt(Watch& watch, size_t place) {
  MemberList& members = watch.members;
  const Row row = members.rows()[place];
  if (watch.budget > 0) {
    Extend(scores_, world_->rows());
    scores_[row] = members.scores()[place];
  }
  TakeMember(row, members.note(place), Change::kLeftRemoved);
  members.Erase(place);
}

void WatchDiffer::TakeSeed(Watch& watch, Change reason_if_removed) {
  const Seed& seed = watch.seed;
  if (seed.ids.empty()) return;
  absl::flat_hash_set<EntityId> seen;
  for (size_t i = 0; i < seed.ids.size(); ++i) {
    const EntityId id = seed.ids[i];
    if (!seen.insert(id).second) continue;
    const auto band = static_cast<uint8_t>(seed.bands.empty() ? 0 : seed.bands[i]);
    if (const Row row = world_->FindRow(id); row != kNone) {
      cases_.push_back(
          {row, world_->tree().slot(row),
           static_cast<Facts>(FactsOf({band}) | (row_changes_->replaced(id) ? kReplaced : 0))});
    } else {
      Note(id, kNone, reason_if_removed, 0, band);
    }
  }
}

void WatchDiffer::Begin(size_t members) {
  cases_.clear();
  first_row_ = findings_.rows.size();
  growth_ -= static_cast<ptrdiff_t>(members);
}

void WatchDiffer::Note(EntityId id, Row row, Change change, uint8_t band, uint8_t band_before) {
  // Made in place, since copying what was just written in pieces stalls.
  Buffer<EventRow>& rows = findings_.rows;
  rows.EndAt(new (rows.Room(1))
                 EventRow{id, row, row_changes_->generation(row), change, band, band_before,
                          change == Change::kEntered || change == Change::kReplaced} +
             1);
}

void WatchDiffer::Finish(Watch& watch, bool ended) {
  growth_ += static_cast<ptrdiff_t>(watch.size());
  watch.Trim();
  if (watch.tests_lines) line_cache_.Close();
  const std::span<EventRow> rows = std::span(findings_.rows).subspan(first_row_);
  if (watch.fresh)
    quiet_growth_ += std::max<ptrdiff_t>(std::ssize(watch.members) - std::ssize(rows), 0);
  // A new watch has a run even without rows, to show that its key is in use again.
  if (!rows.empty() || ended || watch.fresh) {
    if (rows.size() > 1) unsorted_.push_back({first_row_, rows.size()});
    findings_.runs.push_back({watch.key, static_cast<uint32_t>(rows.size()), ended,
                              watch.fresh && !watch.seed.ids.empty()});
    findings_.watches.push_back(&watch);
  }
  watch.stale = watch.changed = watch.fresh = false;
  if (unsorted_.size() == kMostUnsorted || rows.size() > kMostUnsorted) FillInIds();
}

void WatchDiffer::FillInIds() {
  const std::span<EventRow> rows = findings_.rows;
  for (const size_t i : unfilled_) {
    rows[i].id = world_->id(rows[i].row);
    rows[i].generation = row_changes_->generation(rows[i].row);
  }
  for (const auto [first, count] : unsorted_) {
    std::ranges::sort(rows.subspan(first, count), {}, &EventRow::id);
  }
  unfilled_.clear();
  unsorted_.clear();
}

void WatchDiffer::PatchPlainly(Watch& watch, const Touched& touched) {
  const Row row = touched.row;
  const Slot slot = world_->tree().slot(row);
  const uint32_t place = watch.members.Find(row);
  const bool selected = row != watch.excluded() && predicate_.Selects(slot);
  if (selected == (place != kNone)) return;
  if (selected) {
    Note(touched.id, row, Change::kEntered);
    watch.members.Add(row);
  } else if (!predicate_.Keeps(slot)) {
    Note(touched.id, row, Change::kLeftUnmatched);
    watch.members.Erase(place);
  }
}

// Reviewing a watch of any kind. Which members change follows no pattern, so the loops over all the
// cases do not branch on it, but pick out the few that need more.

void WatchDiffer::OpenCases(Watch& watch, std::span<const Slot> selected) {
  const Tree& tree = world_->tree();
  Extend(facts_, world_->rows());
  LoadMembers(watch);
  Facts* const facts = facts_.data();
  if (watch.names) {
    for (const EntityId id : watch.settings->always(watch.question)) {
      const Row row = world_->FindRow(id);
      if (row == kNone) continue;
      if (facts[row] == 0) known_.push_back(row);
      facts[row] |= kNamed;
    }
  }

  Case* next = cases_.Room(selected.size() + known_.size());
  for (const Slot slot : selected) {
    const Row row = tree.leaves().row(slot);
    *next++ = {row, slot, static_cast<Facts>(std::exchange(facts[row], 0) | kCandidate)};
  }
  Row* unselected = known_.data();
  for (const Row row : known_) {
    *unselected = row;
    unselected += facts[row] != 0 ? 1 : 0;
  }
  for (const Row row : std::span(known_.data(), unselected)) {
    *next++ = {row, tree.slot(row), std::exchange(facts[row], 0)};
  }
  cases_.EndAt(next);
}

// Empties the watch's members into `facts_`, and lists their rows in `known_`.
void WatchDiffer::LoadMembers(Watch& watch) {
  Facts* const facts = facts_.data();
  known_.clear();
  if (watch.budget > 0) {
    Extend(scores_, world_->rows());
    const std::span<const double> scores = watch.members.scores();
    for (size_t i = 0; i < watch.members.size(); ++i) {
      scores_[watch.members.rows()[i]] = scores.empty() ? MemberList::kNewScore : scores[i];
    }
  }
  if (watch.fresh || HasLostMember(watch)) {
    TakeMembers(watch, Change::kLeftRemoved);
    for (const Case& each : cases_) {
      facts[each.row] = each.facts;
      known_.push_back(each.row);
    }
    return cases_.clear();
  }
  const std::span<const Row> rows = watch.members.rows();
  const std::span<const MemberList::Note> notes = watch.members.notes();
  for (size_t i = 0; i < rows.size(); ++i) {
    facts[rows[i]] = FactsOf(notes.empty() ? MemberList::Note() : notes[i]);
  }
  known_.Append(rows);
  watch.members.Clear();
}

void WatchDiffer::Decide(Watch& watch) {
  const Row excluded = watch.excluded();
  const bool lenient = watch.lenient;
  size_t candidates = 0;
  for (Case& each : cases_) {
    if (lenient && (each.facts & (kCandidate | kWasKept)) == kWasKept &&
        predicate_.Keeps(each.slot)) {
      each.facts |= kCandidate;
    }
    each.facts &= ~((kCandidate | kNamed) * static_cast<int>(each.row == excluded));
    candidates += each.has(kCandidate) ? 1 : 0;
  }
  if (predicate_.defers_lines()) candidates -= DropBlocked();
  if (watch.ranks) Rank(watch, candidates);
  CloseCases(watch);
  if (watch.budget > 0) ScoreMembers(watch);
}

size_t WatchDiffer::DropBlocked() {
  slots_.clear();
  Slot* const slots = slots_.Room(cases_.size());
  uint32_t* const indexes = picked_.Room(cases_.size());
  size_t count = 0;
  for (uint32_t i = 0; i < cases_.size(); ++i) {
    slots[count] = cases_[i].slot;
    indexes[count] = i;
    count += cases_[i].has(kCandidate) ? 1 : 0;
  }
  const std::span<const Line> lines = predicate_.TestDeferredLines({slots, count});
  size_t dropped = 0;
  for (size_t i = 0; i < count; ++i) {
    const auto blocked = static_cast<Facts>(lines[i].blocked());
    cases_[indexes[i]].facts &= ~(kCandidate * blocked);
    dropped += blocked;
  }
  return dropped;
}

// Makes members of the cases that are kept or named, and reports those that changed.
void WatchDiffer::CloseCases(Watch& watch) {
  const std::span<const Case> cases = cases_;
  Row* const rows = member_rows_.Room(cases.size());
  MemberList::Note* const notes = member_notes_.Room(cases.size());
  uint32_t* const eventful = picked_.Room(cases.size());
  const bool located = watch.located;
  const bool all_moved = watch.locates_seed();
  size_t members = 0;
  size_t events = 0;
  uint32_t any_noted = 0;
  for (uint32_t i = 0; i < cases.size(); ++i) {
    const Case each = cases[i];
    const auto kept = static_cast<uint32_t>(each.kept());
    const uint32_t member = kept | static_cast<uint32_t>(each.has(kNamed));
    rows[members] = each.row;
    notes[members] = {static_cast<uint8_t>(each.band), kept != 0};
    members += member;
    any_noted |= member * (each.band | (kept ^ 1));

    const uint32_t before = each.facts & (kWasMember | kReplaced | UINT8_MAX);
    eventful[events] = i;
    events += static_cast<size_t>(before != member * (kWasMember | each.band)) |
              static_cast<size_t>(located && (all_moved || row_changes_->altered(each.row)));
  }
  watch.members.Append({rows, members}, {notes, any_noted != 0 ? members : 0});
  for (const uint32_t i : std::span(eventful, events)) Report(watch, cases[i]);
}

// Requires that the entity has changed or moved.
void WatchDiffer::Report(const Watch& watch, const Case& each) {
  const auto note = [&](Row row, Change change, uint8_t band) {
    Note(world_->tree().leaves().ids()[each.slot], row, change, band, each.band_before());
  };
  if (!each.is_member()) {
    if (!each.has(kWasMember)) return;
    return note(each.has(kReplaced) ? kNone : each.row,
                each.has(kCapped) ? Change::kLeftCapped : Change::kLeftUnmatched, 0);
  }
  if (!each.has(kWasMember)) return note(each.row, Change::kEntered, each.band);
  if (each.has(kReplaced)) return note(each.row, Change::kReplaced, each.band);
  note(each.row, Change::kBand, each.band);
  findings_.rows.back().located =
      watch.located && (watch.locates_seed() || row_changes_->altered(each.row));
}

}  // namespace ambit::core
