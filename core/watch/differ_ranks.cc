// The parts of a review that apply a cap, bands and a budget.
#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "core/body/vectors.h"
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
  if (found_.size() == slots_.size()) return;
  std::ranges::sort(found_);
  found_.EndAt(std::unique(found_.begin(), found_.end()));
}

bool WatchDiffer::ReviewRanked(Watch& watch, const SphereTest& test,
                               std::span<const uint32_t> near) {
  const MemberList& members = watch.members;
  if (!MeasureMembers(watch)) return false;
  const double farthest = Farthest(measured_.distances);
  double greatest = GreatestKey(watch, farthest);

  // In a sphere about the origin, distances show that no member leaves, and while the cap is full,
  // that nobody enters from beyond its greatest key.
  const double slack = Slack(test.members_radius + largest_radius_);
  const bool all_stay = watch.form == Watch::Form::kTouchesSphere && watch.on_anchor &&
                        test.settle == nullptr && test.tags == nullptr &&
                        watch.settings->distance_from.empty() &&
                        farthest < test.members_radius - slack;
  SphereTest narrowed = test;
  if (all_stay && watch.cap > 0 && members.size() == watch.cap &&
      !(has_priorities_ && priority_search_.MayHoldRaised(near))) {
    narrowed.radius = std::clamp(greatest + slack, 0.0, test.radius);
  }
  lane_differ_.Compare(measured_.slots, all_stay, narrowed, near);
  if (TakeLeavers(watch)) greatest = GreatestKey(watch, Farthest(measured_.distances));
  uncounted_ += members.size() + found_.size();

  const bool full = watch.cap > 0 && members.size() == watch.cap;
  const bool capped = watch.cap > 0 && members.size() + found_.size() > watch.cap;
  const double least = AdmitOutsiders(watch, full ? greatest : kNoCutoff);
  OpenUnsettled(watch, capped && least <= greatest ? least : kNoCutoff);

  watch.cutoff = kNoCutoff;
  if (!cases_.empty()) Decide(watch);
  if (full) {
    watch.cutoff = greatest;
  } else if (capped) {
    watch.cutoff = std::max(greatest, watch.cutoff);
  }
  watch.members.slot_hints() = measured_.slots;
  Finish(watch);
  return true;
}

bool WatchDiffer::MeasureMembers(Watch& watch) {
  MemberList& members = watch.members;
  const std::span<const Row> rows = members.rows();
  // Looking a row up misses the cache, so that is left for those that have changed slots.
  Buffer<Slot>& slots = measured_.slots = members.slot_hints();
  Extend(slots, rows.size(), kNone);
  slots.resize(rows.size());
  uint32_t* const unsure = picked_.Room(rows.size() + 1);
  uint32_t* end = unsure + rows.size();
  if (uses_lanes_) {
    end = slot_map_->ListUnsure(rows, slots.data(), unsure);
  } else {
    std::iota(unsure, end, 0);
  }
  uint32_t* departed = unsure;
  for (const uint32_t i : std::span(unsure, end)) {
    slots[i] = world_->tree().slot(rows[i]);
    if (!row_changes_->departed(rows[i])) continue;
    if (row_changes_->departure(rows[i]).row != kNone) {
      measured_.Clear();
      return false;
    }
    *departed++ = i;
  }
  Begin(members.size());
  measured_.distances.resize(rows.size());
  while (departed != unsure) TakeMeasured(watch, *--departed);
  predicate_.Measure(slots, measured_.distances.data());
  return true;
}

bool WatchDiffer::TakeLeavers(Watch& watch) {
  const Leaves& leaves = world_->tree().leaves();
  const size_t before = watch.members.size();
  found_.clear();
  for (const auto [leaf, entered, left] : lane_differ_.changes()) {
    const BlockLanes outsiders{leaf, entered};
    ForEachSlot(std::span(&outsiders, 1), [this](Slot slot) { found_.push_back(slot); });
    for (LaneMask lanes = left; lanes != 0; lanes &= lanes - 1) {
      TakeMeasured(watch, watch.members.Find(leaves.rows(leaf)[std::countr_zero(lanes)]));
      cases_.back().facts &= ~kWasKept;  // The margin has been tried.
    }
  }
  return watch.members.size() < before;
}

double WatchDiffer::GreatestKey(const Watch& watch, double farthest) const {
  if (!has_priorities_ || watch.cap == 0) return farthest - watch.margin;
  double greatest = -watch.margin;
  for (size_t i = 0; i < measured_.distances.size(); ++i) {
    greatest = std::max(greatest,
                        KeyOf(measured_.distances[i], watch.members.rows()[i], true, watch.margin));
  }
  return greatest;
}

double WatchDiffer::AdmitOutsiders(const Watch& watch, double bound) {
  const Leaves& leaves = world_->tree().leaves();
  double least = kNoCutoff;
  if (found_.empty()) return least;
  Measure(found_);
  for (size_t i = 0; i < found_.size(); ++i) {
    const Row row = leaves.row(found_[i]);
    const double key = KeyOf(distances_[i], row, false, watch.margin);
    if (key > bound) continue;
    cases_.push_back({row, found_[i], kCandidate});
    least = std::min(least, key);
  }
  return least;
}

void WatchDiffer::OpenUnsettled(Watch& watch, double at_risk) {
  const MemberList& members = watch.members;
  const std::span<const double> limits = watch.settings->bands;
  if (at_risk == kNoCutoff && limits.empty() && !watch.located) return;
  const Row* const rows = members.rows().data();
  const double* const distances = measured_.distances.data();
  const double margin = watch.margin;
  const bool located = watch.located;
  // From the last, since taking a member out moves the last into its place.
  for (size_t i = members.size(); i-- > 0;) {
    const uint8_t band = limits.empty() ? 0 : members.note(i).band;
    if (KeyOf(distances[i], rows[i], true, margin) >= at_risk ||
        BandAt(distances[i], limits, band, margin) != band) {
      TakeMeasured(watch, i);
      cases_.back().facts |= kCandidate;
    } else if (located && row_changes_->altered(rows[i])) {
      Report(watch,
             {rows[i], measured_.slots[i], static_cast<Facts>(FactsOf({band}) | kCandidate), band});
    }
  }
}

void WatchDiffer::TakeMeasured(Watch& watch, size_t place) {
  TakeMemberAt(watch, place);
  measured_.Erase(place);
}

void WatchDiffer::Measure(std::span<const Slot> slots) {
  distances_.resize(slots.size());
  predicate_.Measure(slots, distances_.data());
}

void WatchDiffer::Rank(Watch& watch, size_t candidates) {
  const std::span<const double> limits = watch.settings->bands;
  const bool capped = watch.cap > 0 && watch.members.size() + candidates > watch.cap;
  watch.cutoff = kNoCutoff;
  if (!capped && limits.empty()) return;
  slots_.resize(cases_.size());
  std::ranges::transform(cases_, slots_.begin(), &Case::slot);
  Measure(slots_);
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
    return KeyOf(distances_[i], cases[i].row, cases[i].has(kWasKept), margin);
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
  for (const Case& each : cases_) {
    if (!each.is_member()) continue;
    const bool is_new = watch.fresh || (each.facts & (kWasMember | kReplaced)) != kWasMember;
    watch.members.AddScore(is_new ? MemberList::kNewScore : scores_[each.row]);
  }
}

}  // namespace ambit::core
