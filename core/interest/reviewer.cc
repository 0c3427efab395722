#include "core/interest/reviewer.h"

#include <algorithm>
#include <limits>
#include <new>
#include <tuple>

namespace ambit::core {
namespace {

Row Excluded(const Watch& watch) { return watch.include_anchor ? kNone : watch.anchor; }

bool IsNamed(const Watch& watch, EntityId id) {
  return watch.names && std::ranges::binary_search(watch.settings->always(watch.question), id);
}

}  // namespace

void Reviewer::Start(const Scene& scene, SharedSets& sets, const Fates& fates, Kernel kernel) {
  world_ = &scene.snapshot();
  fates_ = &fates;
  lens_.Start(scene, sets, kernel);
}

size_t Reviewer::SearchAndReview(Watch& watch) {
  lens_.Aim(watch);
  lens_.Find(found_);
  Review(watch, found_);
  return found_.size();
}

void Reviewer::ReviewRound(Watch& watch, std::span<const Slot> in_round) {
  lens_.Aim(watch);
  if (!watch.tests_tags && !watch.tests_others) return Review(watch, in_round);
  lens_.Sift(in_round, found_);
  watch.wasteful = in_round.size() > kMostToSift + 4 * found_.size();
  Review(watch, found_);
}

void Reviewer::Review(Watch& watch, std::span<const Slot> selected) {
  Begin(watch);
  if (!(watch.changed || watch.ranks || watch.names || watch.located || LostAMember(watch))) {
    Compare(watch, selected);
    return Finish(watch);
  }

  const Tree& tree = world_->tree();
  TakeMembers(watch, Change::kLeftRemoved);
  Extend(case_numbers_, world_->rows());
  for (uint32_t i = 0; i < cases_.size(); ++i) case_numbers_[cases_[i].row] = i + 1;
  for (const Slot slot : selected) CaseOf(tree.leaves().row(slot), slot).candidate = true;
  if (watch.names) {
    for (const EntityId id : watch.settings->always(watch.question)) {
      if (const Row row = world_->FindRow(id); row != kNone)
        CaseOf(row, tree.slot(row)).named = true;
    }
  }
  for (Case& each : cases_) {
    case_numbers_[each.row] = 0;
    if (each.slot == kNone) each.slot = tree.slot(each.row);
  }
  Decide(watch);
  Finish(watch);
}

void Reviewer::Compare(Watch& watch, std::span<const Slot> selected) {
  const Tree& tree = world_->tree();
  const Leaves& leaves = tree.leaves();
  MemberList& members = watch.members;
  members.Unindex();
  Extend(marks_, world_->rows());
  Mark* const marks = marks_.data();
  const std::span<const Row> rows = members.rows();
  const Row excluded = Excluded(watch);

  // Marks the members, and clears those selected, so that the rest are left marked.
#pragma GCC unroll 4
  for (const Row row : rows) marks[row] = Mark::kSet;
  if (excluded != kNone) marks[excluded] = Mark::kSet;
  Slot* const entrants = entrants_.Room(selected.size() + 1);
  size_t entering = 0;
#pragma GCC unroll 4
  for (const Slot slot : selected) {
    Mark& mark = marks[leaves.row(slot)];
    entrants[entering] = slot;
    entering += 1 - static_cast<size_t>(mark);
    mark = Mark::kClear;
  }
  size_t staying = selected.size() - entering;
  if (excluded != kNone && std::exchange(marks[excluded], Mark::kClear) == Mark::kClear) --staying;

  uint32_t* const absent = absent_.Room(rows.size() + 1);
  size_t absences = 0;
  for (uint32_t i = 0; absences < rows.size() - staying; ++i) {
    absent[absences] = i;
    absences += static_cast<size_t>(marks[rows[i]]);
  }
  // From the last, since erasing moves a later member.
  while (absences > 0) {
    const uint32_t i = absent[--absences];
    const Row row = rows[i];
    marks[row] = Mark::kClear;
    if (watch.lenient && lens_.Keeps(tree.slot(row))) continue;
    Note(world_->id(row), row, Change::kLeftUnmatched);
    members.Erase(i);
  }
  for (const Slot slot : std::span(entrants, entering)) {
    Note(leaves.ids()[slot], leaves.row(slot), Change::kEntered);
    members.Add(leaves.row(slot), {});
  }
}

bool Reviewer::LostAMember(const Watch& watch) const {
  return fates_->any_departed() && std::ranges::any_of(watch.members.rows(), [this](Row row) {
           return fates_->departed(row);
         });
}

bool Reviewer::Patch(Watch& watch, std::span<const Touched* const> written) {
  MemberList& members = watch.members;
  lens_.Aim(watch);
  if (watch.cap > 0 && members.size() + written.size() > watch.cap) {
    return !CapMatters(watch, written);
  }
  Begin(watch);
  for (const Touched* touched : written) {
    const size_t cases = cases_.size();
    const uint32_t place = touched->old_row == kNone ? kNone : members.Find(touched->old_row);
    if (place != kNone) {
      TakeMember(touched->old_row, members.note(place), Change::kLeftRemoved);
      members.Erase(place);
    }
    if (touched->row == kNone) continue;
    if (cases_.size() == cases) cases_.push_back({touched->row, world_->tree().slot(touched->row)});
    Case& each = cases_.back();
    each.candidate = lens_.Selects(each.slot);
    each.named = IsNamed(watch, touched->id);
  }
  Decide(watch);
  Finish(watch);
  return true;
}

bool Reviewer::CapMatters(Watch& watch, std::span<const Touched* const> written) {
  return std::ranges::any_of(written, [&](const Touched* touched) {
    if (touched->old_row != kNone && watch.members.Find(touched->old_row) != kNone) return true;
    if (touched->row == kNone) return false;
    const Slot slot = world_->tree().slot(touched->row);
    return IsNamed(watch, touched->id) ||
           (lens_.Selects(slot) && lens_.Distance(slot) <= watch.cutoff);
  });
}

void Reviewer::End(Watch& watch) {
  Begin(watch);
  TakeMembers(watch, Change::kLeftEnded);
  for (const Case& each : cases_) {
    Note(world_->id(each.row), each.replaced ? kNone : each.row, Change::kLeftEnded, 0,
         each.before.band);
  }
  Finish(watch, true);
}

void Reviewer::TakeMembers(Watch& watch, Change reason_if_removed) {
  if (watch.fresh) return TakeSeed(watch, reason_if_removed);
  MemberList& members = watch.members;
  for (size_t i = 0; i < members.size(); ++i) {
    const Row row = members.rows()[i];
    if (fates_->departed(row)) {
      TakeMember(row, members.note(i), reason_if_removed);
      continue;
    }
    // Most will be given their slots by the search, which spares a cache miss.
    Case* each = new (cases_.Room(1)) Case{row, kNone, members.note(i), true};
    cases_.EndAt(each + 1);
  }
  members.Clear();
}

void Reviewer::TakeMember(Row row, MemberList::Note note, Change reason_if_removed) {
  const bool departed = fates_->departed(row);
  if (departed) {
    const Touched& departure = fates_->departure(row);
    if (departure.row == kNone) return Note(departure.id, kNone, reason_if_removed, 0, note.band);
    row = departure.row;
  }
  cases_.push_back({row, world_->tree().slot(row), note, true, departed});
}

void Reviewer::TakeSeed(Watch& watch, Change reason_if_removed) {
  const Seed& seed = watch.seed;
  if (seed.ids.empty()) return;
  absl::flat_hash_set<EntityId> seen;
  for (size_t i = 0; i < seed.ids.size(); ++i) {
    const EntityId id = seed.ids[i];
    if (!seen.insert(id).second) continue;
    const auto band = static_cast<uint8_t>(seed.bands.empty() ? 0 : seed.bands[i]);
    if (const Row row = world_->FindRow(id); row != kNone) {
      cases_.push_back({row, world_->tree().slot(row), {band}, true, fates_->replaced(id)});
    } else {
      Note(id, kNone, reason_if_removed, 0, band);
    }
  }
}

Reviewer::Case& Reviewer::CaseOf(Row row, Slot slot) {
  uint32_t& number = case_numbers_[row];
  if (number == 0) {
    cases_.push_back({row, slot});
    number = cases_.size();
  }
  Case& each = cases_[number - 1];
  each.slot = slot;
  return each;
}

// Applies the margin and the cap to the cases, and makes members of those that are to be.
void Reviewer::Decide(Watch& watch) {
  const Row excluded = Excluded(watch);
  size_t candidates = 0;
  for (Case& each : cases_) {
    if (each.row == excluded) {
      each.candidate = each.named = false;
    } else if (!each.candidate && each.before.kept) {
      each.candidate = lens_.Keeps(each.slot);
    }
    candidates += each.candidate ? 1 : 0;
  }
  if (watch.cap > 0 && candidates > watch.cap) {
    ApplyCap(watch);
  } else if (watch.ranks) {
    watch.cutoff = std::numeric_limits<double>::infinity();
  }
  if (watch.ranks && !watch.settings->bands.empty()) {
    // In a loop of their own, so that the square roots overlap.
    for (Case& each : cases_) {
      if (each.candidate) DistanceOf(each);
    }
  }
  for (Case& each : cases_) Close(watch, each);
}

void Reviewer::ApplyCap(Watch& watch) {
  const EntityId* ids = world_->tree().leaves().ids();
  ranks_.clear();
  for (uint32_t i = 0; i < cases_.size(); ++i) {
    Case& each = cases_[i];
    if (!each.candidate) continue;
    const double distance = DistanceOf(each) - (each.before.kept ? watch.margin : 0);
    ranks_.EndAt(new (ranks_.Room(1)) Rank{distance, ids[each.slot], i} + 1);
  }
  Rank* const last = ranks_.begin() + (watch.cap - 1);
  std::nth_element(ranks_.begin(), last, ranks_.end(), [](const Rank& a, const Rank& b) {
    return std::tie(a.distance, a.id) < std::tie(b.distance, b.id);
  });
  // Those kept for the first time will count as nearer next time, which only lowers this.
  watch.cutoff = last->distance;
  for (const Rank& rank : std::span(last + 1, ranks_.end())) cases_[rank.index].capped = true;
}

double Reviewer::DistanceOf(Case& each) {
  if (each.distance < 0) each.distance = lens_.Distance(each.slot);
  return each.distance;
}

void Reviewer::Close(Watch& watch, Case& each) {
  const auto note = [&](Row row, Change change, uint8_t band) {
    Note(world_->tree().leaves().ids()[each.slot], row, change, band, each.before.band);
  };
  const bool kept = each.candidate && !each.capped;
  if (!kept && !each.named) {
    if (!each.was_member) return;
    return note(each.replaced ? kNone : each.row,
                each.capped ? Change::kLeftCapped : Change::kLeftUnmatched, 0);
  }

  uint8_t band = 0;
  if (watch.ranks) {
    const std::span<const double> edges = watch.settings->bands;
    const double distance = edges.empty() ? 0 : DistanceOf(each);
    for (const double edge : edges) band += distance > edge ? 1 : 0;
  }
  watch.members.Add(each.row, {band, kept});
  if (!each.was_member) return note(each.row, Change::kEntered, band);
  if (each.replaced) return note(each.row, Change::kReplaced, band);
  const bool moved = watch.located && fates_->moved(each.row);
  if (band == each.before.band && !moved) return;
  note(each.row, Change::kBand, band);
  findings_.rows.back().located = moved;
}

void Reviewer::Begin(const Watch& watch) {
  cases_.clear();
  first_row_ = findings_.rows.size();
  growth_ -= static_cast<ptrdiff_t>(watch.members.size());
}

void Reviewer::Note(EntityId id, Row row, Change change, uint8_t band, uint8_t band_before) {
  // Made in place, since copying what was just written in pieces stalls.
  Buffer<EventRow>& rows = findings_.rows;
  rows.EndAt(new (rows.Room(1))
                 EventRow{id, row, fates_->generation(row), change, band, band_before,
                          change == Change::kEntered || change == Change::kReplaced} +
             1);
}

void Reviewer::Finish(Watch& watch, bool ended) {
  growth_ += static_cast<ptrdiff_t>(watch.members.size());
  watch.members.Trim();
  const std::span<EventRow> rows = std::span(findings_.rows).subspan(first_row_);
  // A new watch has a run even without rows, to show that its key is in use again.
  if (!rows.empty() || ended || watch.fresh) {
    if (rows.size() > 1) std::ranges::sort(rows, {}, &EventRow::id);
    findings_.runs.push_back({watch.key, static_cast<uint32_t>(rows.size()), ended,
                              watch.fresh && !watch.seed.ids.empty()});
    findings_.watches.push_back(&watch);
  }
  watch.due = watch.changed = watch.fresh = false;
}

}  // namespace ambit::core
