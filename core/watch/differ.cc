#include "core/watch/differ.h"

#include <algorithm>
#include <new>
#include <utility>

namespace ambit::core {
namespace {

constexpr size_t kMostUnsorted = 32;

bool IsNamed(const Watch& watch, EntityId id) {
  return watch.names && std::ranges::binary_search(watch.settings->always(watch.question), id);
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
  if (!filters && MayCompare(watch)) return Compare(watch, in_round);
  const Tree& tree = world_->tree();
  for (uint32_t& row_then_slot : in_round) row_then_slot = tree.slot(row_then_slot);
  if (!filters) return Review(watch, in_round);
  predicate_.FilterRound(in_round, found_);
  watch.wasteful = in_round.size() > kMostToFilter + 4 * found_.size();
  Review(watch, found_);
}

void WatchDiffer::Review(Watch& watch, std::span<Slot> selected) {
  if (MayCompare(watch)) {
    const Leaves& leaves = world_->tree().leaves();
    for (uint32_t& slot_then_row : selected) slot_then_row = leaves.row(slot_then_row);
    return Compare(watch, selected);
  }
  Begin(watch);
  OpenCases(watch, selected);
  Decide(watch);
  Finish(watch);
}

bool WatchDiffer::MayCompare(const Watch& watch) const {
  return watch.is_plain() && !watch.changed && !LostAMember(watch);
}

bool WatchDiffer::LostAMember(const Watch& watch) const {
  return row_changes_->any_departed() && std::ranges::any_of(watch.members.rows(), [this](Row row) {
           return row_changes_->departed(row);
         });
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

}  // namespace ambit::core
