// The parts of a review that apply a cap, bands and a budget.
#include <algorithm>
#include <bit>
#include <limits>

#include "core/watch/budget.h"
#include "core/watch/differ.h"

namespace ambit::core {
namespace {

constexpr double kNoCutoff = std::numeric_limits<double>::infinity();

// A limit that a member was not above is farther off by the margin. `before` is past the last band
// for an entity that was no member.
uint16_t BandAt(double distance, std::span<const double> limits, size_t before, double margin) {
  uint16_t band = 0;
  for (size_t i = 0; i < limits.size(); ++i) {
    band += distance > limits[i] + (i >= before ? margin : 0) ? 1 : 0;
  }
  return band;
}

// Is greater, the less the value is.
uint64_t DescendingBits(double value) {
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);
  return bits >> 63 != 0 ? bits : ~bits & INT64_MAX;
}

}  // namespace

void WatchDiffer::FindPrioritized(const Watch& watch) {
  slots_ = found_;
  // The margin counts only if an earlier member is still a candidate.
  const auto stays = [&](size_t i) {
    const Row row = watch.members.rows()[i];
    return watch.members.note(i).kept && !row_changes_->departed(row) && row != watch.excluded() &&
           predicate_.Selects(world_->tree().slot(row));
  };
  bool any_stays = false;
  for (size_t i = 0; i < watch.members.size() && !any_stays; ++i) any_stays = stays(i);
  priority_search_.Run(predicate_, slots_, watch.margin, found_);
  if (watch.margin > 0 && !any_stays) priority_search_.Run(predicate_, slots_, 0, found_);
  std::ranges::sort(found_);
  found_.EndAt(std::unique(found_.begin(), found_.end()));
}

bool WatchDiffer::ReviewRanked(Watch& watch, const SphereTest& test,
                               std::span<const uint32_t> near) {
  const Tree& tree = world_->tree();
  MemberList& members = watch.members;
  if (!lane_differ_.Compare(members.rows(), test, near)) return false;
  Begin(members.size());
  for (const Row row : lane_differ_.removed()) TakeMemberAt(watch, members.Find(row));
  in_round_.resize(lane_differ_.changes().size());
  BlockLanes* outsiders = in_round_.data();
  for (const auto [leaf, entered, left] : lane_differ_.changes()) {
    *outsiders++ = {leaf, entered};
    for (LaneMask lanes = left; lanes != 0; lanes &= lanes - 1) {
      TakeMemberAt(watch, members.Find(tree.leaves().rows(leaf)[std::countr_zero(lanes)]));
      cases_.back().facts &= ~kWasKept;  // The margin has been tried.
    }
  }
  ListSlots(in_round_, found_);

  const size_t staying = members.size();
  slots_.resize(staying);
  std::ranges::transform(members.rows(), slots_.begin(), [&](Row row) { return tree.slot(row); });
  slots_.Append(found_);
  uncounted_ += slots_.size();
  Measure();
  const double* const distances = distances_.data();
  const Row* const rows = members.rows().data();
  if (MemberList::Score* const scores = members.scores().data(); watch.budget > 0) {
    if (has_priorities_) {
      for (size_t i = 0; i < staying; ++i)
        scores[i].gain = ScoreGain(distances[i], PriorityOf(rows[i]));
    } else {
#pragma omp simd
      for (size_t i = 0; i < staying; ++i) scores[i].gain = ScoreGain(distances[i], 1);
    }
  }

  const bool capped = watch.cap > 0 && slots_.size() > watch.cap;
  double cutoff = 0;
  const double at_risk = AdmitOutsiders(watch, cutoff);
  const std::span<const double> limits = watch.settings->bands;
  // From the last, since taking a member out moves the last into its place.
  for (size_t i = staying; (at_risk < kNoCutoff || !limits.empty() || watch.located) && i-- > 0;) {
    const uint8_t band = limits.empty() ? 0 : members.note(i).band;
    if (CapKey(distances[i], rows[i], true, watch.margin) >= at_risk ||
        BandAt(distances[i], limits, band, watch.margin) != band) {
      TakeMemberAt(watch, i);
      cases_.back().facts |= kCandidate;
    } else if (watch.located && row_changes_->moved(rows[i])) {
      Report(watch, {rows[i], slots_[i], static_cast<Facts>(FactsOf({band}) | kCandidate), band});
    }
  }
  watch.cutoff = kNoCutoff;
  if (!cases_.empty()) Decide(watch);
  if (capped) watch.cutoff = watch.cutoff == kNoCutoff ? cutoff : std::max(cutoff, watch.cutoff);
  Finish(watch);
  return true;
}

double WatchDiffer::AdmitOutsiders(const Watch& watch, double& cutoff) {
  const Leaves& leaves = world_->tree().leaves();
  const std::span<const Row> rows = watch.members.rows();
  const double* const distances = distances_.data();
  const bool capped = watch.cap > 0 && slots_.size() > watch.cap;
  double greatest = -kNoCutoff;
  if (capped && has_priorities_) {
    for (size_t i = 0; i < rows.size(); ++i) {
      greatest = std::max(greatest, CapKey(distances[i], rows[i], true, watch.margin));
    }
  } else if (capped) {
#pragma omp simd reduction(max : greatest)
    for (size_t i = 0; i < rows.size(); ++i) greatest = std::max(greatest, distances[i]);
    greatest -= watch.margin;
  }
  cutoff = greatest;
  if (rows.size() != watch.cap || !capped) greatest = kNoCutoff;
  double least = kNoCutoff;
  for (size_t i = rows.size(); i < slots_.size(); ++i) {
    const Slot slot = slots_[i];
    const double key = has_priorities_ ? CapKey(distances[i], leaves.row(slot), false, watch.margin)
                                       : distances[i];
    if (key > greatest) continue;
    cases_.push_back({leaves.row(slot), slot, kCandidate});
    least = std::min(least, key);
  }
  return capped ? least : kNoCutoff;
}

void WatchDiffer::Measure() {
  distances_.resize(slots_.size());
  has_bodies_
      ? predicate_.Measure(slots_, distances_.data())
      : MeasureSpheres(world_->tree().leaves(), predicate_.origin(), slots_, distances_.data());
}

void WatchDiffer::Rank(Watch& watch, size_t candidates) {
  const std::span<const double> limits = watch.settings->bands;
  const bool capped = watch.cap > 0 && watch.members.size() + candidates > watch.cap;
  watch.cutoff = kNoCutoff;
  if (!capped && limits.empty() && watch.budget == 0) return;
  slots_.resize(cases_.size());
  std::ranges::transform(cases_, slots_.begin(), &Case::slot);
  Measure();
  for (size_t i = 0; !limits.empty() && i < cases_.size(); ++i) {
    Case& each = cases_[i];
    each.band = BandAt(distances_[i], limits,
                       each.has(kWasMember) ? each.band_before() : limits.size(), watch.margin);
  }
  if (capped) ApplyCap(watch, watch.cap - watch.members.size());
}

void WatchDiffer::ApplyCap(Watch& watch, size_t room) {
  const std::span<Case> cases = cases_;
  const auto stays = [](const Case& each) { return each.has(kCandidate) && each.has(kWasKept); };
  const double margin =
      watch.members.size() > 0 || std::ranges::any_of(cases, stays) ? watch.margin : 0;
  const auto key_of = [&](size_t i) {
    return CapKey(distances_[i], cases[i].row, cases[i].has(kWasKept), margin);
  };
  uint64_t* const keys = keys_.Room(cases.size());
  uint32_t* const indexes = picked_.Room(cases.size());
  size_t count = 0;
  for (uint32_t i = 0; i < cases.size(); ++i) {
    const auto candidate = static_cast<Facts>(cases[i].has(kCandidate));
    cases[i].facts |= kCapped * candidate;
    keys[count] = DescendingBits(key_of(i));
    indexes[count] = i;
    count += candidate;
  }
  const EntityId* const ids = world_->tree().leaves().ids();
  const auto id_of = [&](uint32_t i) { return ids[cases[indexes[i]].slot]; };
  // Those kept for the first time will have lower keys next time, which only lowers the cutoff.
  watch.cutoff = -kNoCutoff;
  for (const uint32_t i : top_.Select({keys, count}, room, id_of)) {
    cases[indexes[i]].facts &= ~kCapped;
    watch.cutoff = std::max(watch.cutoff, key_of(indexes[i]));
  }
}

void WatchDiffer::ScoreMembers(Watch& watch) {
  MemberList::Score* const first = member_scores_.Room(cases_.size());
  MemberList::Score* next = first;
  for (size_t i = 0; i < cases_.size(); ++i) {
    const Case& each = cases_[i];
    if (!each.is_member()) continue;
    const bool is_new = watch.fresh || (each.facts & (kWasMember | kReplaced)) != kWasMember;
    *next++ = {is_new ? MemberList::kNewScore : points_[each.row],
               ScoreGain(distances_[i], PriorityOf(each.row))};
  }
  watch.members.AppendScores({first, next});
}

}  // namespace ambit::core
