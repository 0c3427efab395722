#include "core/watch/differ.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <new>
#include <optional>
#include <tuple>
#include <utility>

namespace ambit::core {
namespace {

constexpr size_t kMostUnsorted = 32;

bool IsNamed(const Watch& watch, EntityId id) {
  return watch.names && std::ranges::binary_search(watch.settings->always(watch.question), id);
}

// Lists are compared this many rows at a time.
constexpr size_t kStride = 4;

bool SameStride(const Row* a, const Row* b) {
  return std::memcmp(a, b, kStride * sizeof(Row)) == 0;
}

}  // namespace

void WatchDiffer::Start(const Scene& scene, SharedSets& sets, const RowChanges& row_changes,
                        Kernel kernel) {
  world_ = &scene.snapshot();
  row_changes_ = &row_changes;
  predicate_.Start(scene, sets, row_changes, kernel);
}

size_t WatchDiffer::SearchAndReview(Watch& watch) {
  predicate_.SetWatch(watch);
  predicate_.Find(found_);
  Review(watch, found_);
  return found_.size();
}

void WatchDiffer::ReviewRound(Watch& watch, std::span<Row> in_round) {
  predicate_.SetWatch(watch);
  const bool filters = watch.tests_tags || watch.tests_others || predicate_.RequiredPhase() != 0;
  if (!filters && BeginComparing(watch)) return Compare(watch, in_round);
  const Tree& tree = world_->tree();
  for (uint32_t& row_then_slot : in_round) row_then_slot = tree.slot(row_then_slot);
  if (!filters) return Review(watch, in_round);
  predicate_.FilterRound(in_round, found_);
  watch.wasteful = in_round.size() > kMostToFilter + 4 * found_.size();
  Review(watch, found_);
}

void WatchDiffer::Review(Watch& watch, std::span<Slot> selected) {
  if (BeginComparing(watch)) {
    const Leaves& leaves = world_->tree().leaves();
    for (uint32_t& slot_then_row : selected) slot_then_row = leaves.row(slot_then_row);
    return Compare(watch, selected);
  }
  Begin(watch);
  OpenCases(watch, selected);
  Decide(watch);
  Finish(watch);
}

std::span<const Row> WatchDiffer::MembersFromFirstLost(const Watch& watch) const {
  if (!row_changes_->any_departed()) return {};
  const std::span<const Row> rows = watch.members.rows();
  return {std::ranges::find_if(rows, [this](Row row) { return row_changes_->departed(row); }),
          rows.end()};
}

bool WatchDiffer::Patch(Watch& watch, std::span<const Touched* const> written) {
  MemberList& members = watch.members;
  predicate_.SetWatch(watch);
  if (watch.cap > 0 && members.size() + written.size() > watch.cap) {
    return !CapMatters(watch, written);
  }
  Begin(watch);
  for (const Touched* touched : written) {
    if (watch.is_plain() && touched->old_row != kNone &&
        !row_changes_->departed(touched->old_row)) {
      PatchPlainly(watch, *touched);
      continue;
    }
    const size_t cases = cases_.size();
    const uint32_t place = touched->old_row == kNone ? kNone : members.Find(touched->old_row);
    if (place != kNone) {
      TakeMember(touched->old_row, members.note(place), Change::kLeftRemoved);
      members.Erase(place);
    }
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
           (predicate_.Selects(slot) && predicate_.Distance(slot) <= watch.cutoff);
  });
}

void WatchDiffer::End(Watch& watch) {
  Begin(watch);
  TakeMembers(watch, Change::kLeftEnded);
  for (const Case& each : cases_) {
    Note(world_->id(each.row), each.has(kReplaced) ? kNone : each.row, Change::kLeftEnded, 0,
         each.band_before());
  }
  Finish(watch, true);
}

void WatchDiffer::TakeMembers(Watch& watch, Change reason_if_removed) {
  if (watch.fresh) return TakeSeed(watch, reason_if_removed);
  MemberList& members = watch.members;
  for (size_t i = 0; i < members.size(); ++i) {
    TakeMember(members.rows()[i], members.note(i), reason_if_removed);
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

void WatchDiffer::Begin(const Watch& watch) {
  cases_.clear();
  first_row_ = findings_.rows.size();
  growth_ -= static_cast<ptrdiff_t>(watch.members.size());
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
  growth_ += static_cast<ptrdiff_t>(watch.members.size());
  watch.members.Trim();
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
  watch.due = watch.changed = watch.fresh = false;
  if (unsorted_.size() == kMostUnsorted || rows.size() > kMostUnsorted) FillInIds();
}

void WatchDiffer::FillInIds() {
  const std::span<EventRow> rows = findings_.rows;
  for (const size_t i : rows_without_id_) rows[i].id = world_->id(rows[i].row);
  for (const auto [first, count] : unsorted_) {
    std::ranges::sort(rows.subspan(first, count), {}, &EventRow::id);
  }
  rows_without_id_.clear();
  unsorted_.clear();
}

// Reviewing a plain watch, whose members only enter and leave.

bool WatchDiffer::BeginComparing(Watch& watch) {
  if (!watch.is_plain() || watch.changed) return false;
  const std::span<const Row> rest = MembersFromFirstLost(watch);
  member_rows_.clear();
  known_.clear();
  for (const Row row : rest) {
    const bool departed = row_changes_->departed(row);
    if (departed && row_changes_->departure(row).row != kNone) return false;
    (departed ? known_ : member_rows_).push_back(row);
  }
  Begin(watch);
  if (rest.empty()) return true;
  for (const Row row : known_) Note(row_changes_->departure(row).id, kNone, Change::kLeftRemoved);
  watch.members.Replace(watch.members.size() - rest.size(), member_rows_);
  return true;
}

// Members are kept in the order in which they were last selected. That is the tree's, which changes
// little from tick to tick, so the two lists mostly start and end alike.
void WatchDiffer::Compare(Watch& watch, std::span<Row> selected) {
  if (const Row excluded = watch.excluded(); excluded != kNone) {
    const auto anchor = std::ranges::find(selected, excluded);
    if (anchor != selected.end()) {
      selected = {selected.begin(), std::copy(anchor + 1, selected.end(), anchor)};
    }
  }
  const std::span<const Row> members = watch.members.rows();
  const size_t alike = std::min(members.size(), selected.size());
  size_t head = 0;
  while (head + kStride <= alike && SameStride(&members[head], &selected[head])) head += kStride;
  size_t tail = 0;
  while (head + tail + kStride <= alike &&
         SameStride(&members[members.size() - tail - kStride],
                    &selected[selected.size() - tail - kStride])) {
    tail += kStride;
  }

  if (head < std::max(members.size(), selected.size())) {
    member_rows_.clear();
    NoteDifference(watch, members.subspan(head, members.size() - head - tail),
                   selected.subspan(head, selected.size() - head - tail));
    watch.members.Replace(head, selected.subspan(head));
    for (const Row row : member_rows_) watch.members.Add(row);
  }
  Finish(watch);
}

void WatchDiffer::NoteDifference(const Watch& watch, std::span<const Row> before,
                                 std::span<const Row> now) {
  Extend(marks_, world_->rows());
  Mark* const marks = marks_.data();
  // Marks the rows of `before` and clears those of `now`, which leaves the leavers marked.
  for (const Row row : before) marks[row] = Mark::kSet;
  Row* const changed = picked_.Room(before.size() + now.size() + 1);
  size_t count = 0;
  for (const Row row : now) {
    changed[count] = row;
    count += 1 - static_cast<size_t>(std::exchange(marks[row], Mark::kClear));
  }
  const size_t entering = count;
  const size_t changes = before.size() - (now.size() - entering) + entering;
  for (const Row* row = before.data(); count < changes; ++row) {
    changed[count] = *row;
    count += static_cast<size_t>(std::exchange(marks[*row], Mark::kClear));
  }

  const std::optional<EntityId> first_id = world_->first_of_counted_ids();
  for (size_t i = 0; i < changes; ++i) {
    const Row row = changed[i];
    if (watch.lenient && i >= entering && predicate_.Keeps(world_->tree().slot(row))) {
      member_rows_.push_back(row);
      continue;
    }
    if (!first_id) {
      world_->PrefetchId(row);
      rows_without_id_.push_back(findings_.rows.size());
    }
    Note(first_id.value_or(0) + row, row, i < entering ? Change::kEntered : Change::kLeftUnmatched);
  }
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
  if (watch.fresh || !MembersFromFirstLost(watch).empty()) {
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
  if (watch.ranks) {
    const std::span<const double> edges = watch.settings->bands;
    const bool capped = watch.cap > 0 && candidates > watch.cap;
    if (capped || !edges.empty()) Measure();
    const double* const distances = distances_.data();
    for (const double edge : edges) {
      for (size_t i = 0; i < cases_.size(); ++i) cases_[i].band += distances[i] > edge ? 1 : 0;
    }
    watch.cutoff = std::numeric_limits<double>::infinity();
    if (capped) ApplyCap(watch);
  }
  CloseCases(watch);
}

void WatchDiffer::Measure() {
  slots_.clear();
  Slot* const slots = slots_.Room(cases_.size());
  std::ranges::transform(cases_, slots, &Case::slot);
  distances_.resize(cases_.size());
  predicate_.Measure({slots, cases_.size()}, distances_.data());
}

// Counts the candidates into rings, and ranks only those in the ring where the cap is reached.
void WatchDiffer::ApplyCap(Watch& watch) {
  constexpr uint32_t kRings = 32;
  const std::span<Case> cases = cases_;
  double* const distances = distances_.data();
  const std::array<double, 2> credits = {0, watch.margin};
  double nearest = std::numeric_limits<double>::max();
  double farthest = -nearest;
  for (size_t i = 0; i < cases.size(); ++i) {
    distances[i] -= credits[cases[i].has(kWasKept) ? 1 : 0];
    nearest = std::min(nearest, distances[i]);
    farthest = std::max(farthest, distances[i]);
  }
  const double scale = (kRings - 1) / std::max(farthest - nearest, 1e-100);
  uint32_t* const rings = picked_.Room(cases.size() + 1);
  std::array<uint32_t, kRings> counts{};
  for (size_t i = 0; i < cases.size(); ++i) {
    rings[i] = static_cast<uint32_t>((distances[i] - nearest) * scale);
    counts[rings[i]] += cases[i].has(kCandidate) ? 1 : 0;
  }
  uint32_t last_ring = 0;
  uint32_t room = watch.cap;
  while (counts[last_ring] < room) room -= counts[last_ring++];

  // The list of the cases in the last ring overwrites the entries of `rings` that have been read.
  uint32_t* in_last = rings;
  for (uint32_t i = 0; i < cases.size(); ++i) {
    const auto candidate = static_cast<uint32_t>(cases[i].has(kCandidate));
    const uint32_t ring = rings[i];
    cases[i].facts |= kCapped * (candidate & static_cast<uint32_t>(ring > last_ring));
    *in_last = i;
    in_last += candidate & static_cast<uint32_t>(ring == last_ring);
  }
  const EntityId* ids = world_->tree().leaves().ids();
  ranks_.resize(in_last - rings);
  std::transform(rings, in_last, ranks_.begin(),
                 [&](uint32_t i) { return Rank{distances[i], ids[cases[i].slot], i}; });
  Rank* const last = ranks_.begin() + (room - 1);
  std::nth_element(ranks_.begin(), last, ranks_.end(), [](const Rank& a, const Rank& b) {
    return std::tie(a.distance, a.id) < std::tie(b.distance, b.id);
  });
  // Those kept for the first time will count as nearer next time, which only lowers this.
  watch.cutoff = last->distance;
  for (const Rank& rank : std::span(last + 1, ranks_.end())) cases[rank.index].facts |= kCapped;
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
              static_cast<size_t>(located && (all_moved || row_changes_->moved(each.row)));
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
      watch.located && (watch.locates_seed() || row_changes_->moved(each.row));
}

}  // namespace ambit::core
