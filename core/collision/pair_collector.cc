#include "core/collision/pair_collector.h"

#include <bit>
#include <utility>

#include "core/body/solid.h"
#include "core/query/filters/lookup.h"

namespace ambit::core {

void PairCollector::Start(const Job& job, LookAhead ahead, PairTotals& totals) {
  job_ = &job;
  ahead_ = ahead;
  totals_ = &totals;
  skips_same_group_ = std::get<Pairs>(job.query.collision).skip_same_group;
  requires_common_ = false;
  wasted_ = 0;
  uncounted_ = 0;
  work_ = 0;
  stopped_ = false;
  pairs_.clear();
  times_.clear();
}

void PairCollector::Add(Slot slot, uint32_t leaf, Verdict members) {
  const Scene& scene = job_->scene;
  const EntityExtras& extras = scene.snapshot().extras();
  const Leaves& leaves = scene.tree().leaves();
  if (extras.has_phases()) {
    const uint32_t phase = extras.phase(leaves.row(slot));
    work_ += std::popcount(members.maybe);
    const uint32_t shared = requires_common_ ? 0 : phase;
    const LaneMask in_phase = MembersWhere(leaf, members.maybe, [&](Slot other) {
      const uint32_t own = extras.phase(leaves.row(other));
      return phase == 0 || own == 0 || own == shared;
    });
    wasted_ += std::popcount(members.maybe ^ in_phase);
    members = members & Verdict::Exactly(in_phase);
  }
  if (const uint64_t group = skips_same_group_ ? extras.group(leaves.row(slot)) : 0; group != 0) {
    work_ += std::popcount(members.maybe);
    members = members & Verdict::Exactly(MembersWhere(leaf, members.maybe, [&](Slot other) {
                return extras.group(leaves.row(other)) != group;
              }));
  }
  if (scene.has_bodies()) {
    members.sure &= scene.HasBody(slot) ? 0 : ~scene.BodyLanes(leaf);
  }
  for (LaneMask lanes = members.sure; lanes != 0; lanes &= lanes - 1) {
    Keep(slot, leaf * kLanes + std::countr_zero(lanes), 0);
  }
  for (LaneMask lanes = members.undecided(); lanes != 0 && !ShouldStop(); lanes &= lanes - 1) {
    const Slot other_slot = leaf * kLanes + std::countr_zero(lanes);
    if (const auto time = TimeOfTouch(slot, other_slot)) Keep(slot, other_slot, *time);
  }
}

void PairCollector::Poll() {
  work_ = 0;
  const size_t pairs = totals_->pairs += std::exchange(uncounted_, 0);
  const size_t wasted = totals_->wasted += std::exchange(wasted_, 0);
  stopped_ = pairs > job_->limits.pairs || wasted > totals_->most_wasted || job_->stop.Poll();
}

std::optional<double> PairCollector::TimeOfTouch(Slot slot, Slot other_slot) {
  const Scene& scene = job_->scene;
  // The lower id is always the one that moves, so that rounding does not depend on the tree.
  const EntityId* ids = scene.tree().leaves().ids();
  if (ids[other_slot] < ids[slot]) std::swap(slot, other_slot);
  const Solid first = scene.SolidAt(slot);
  const Solid second = scene.SolidAt(other_slot);
  for (const Body* body : {first.body, second.body}) {
    if (body != nullptr) work_ += body->radii().size();
  }
  if (ahead_.velocities == nullptr) {
    return Touches(first, second) ? std::optional(0.0) : std::nullopt;
  }

  const double* velocity = ahead_.velocities->values(slot);
  const double* other_velocity = ahead_.velocities->values(other_slot);
  Coordinates travel;
  for (int axis = 0; axis < scene.dimensions(); ++axis) {
    travel[axis] = (velocity[axis * kLanes] - other_velocity[axis * kLanes]) * ahead_.seconds;
  }
  const std::optional<double> fraction = FirstTouch(first, travel.data(), second);
  return fraction ? std::optional(*fraction * ahead_.seconds) : std::nullopt;
}

void PairCollector::Keep(Slot slot, Slot other_slot, double time) {
  ++uncounted_;
  ++work_;
  if (job_->query.count_only) return;
  pairs_.push_back({slot, other_slot});
  if (ahead_.velocities != nullptr) times_.push_back(time);
}

}  // namespace ambit::core
