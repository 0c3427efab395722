// Reviewing a watch of any kind. Which members change follows no pattern, so the loops over all the
// cases do not branch on it, but pick out the few that need more.
#include <algorithm>
#include <array>
#include <limits>
#include <tuple>
#include <utility>

#include "core/watch/differ.h"

namespace ambit::core {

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

// Turns the members into facts.
void WatchDiffer::LoadMembers(Watch& watch) {
  Facts* const facts = facts_.data();
  known_.clear();
  if (watch.fresh || LostAMember(watch)) {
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

  // The list of those in that ring overwrites the rings, from behind.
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

// Makes members of those that are to be.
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
