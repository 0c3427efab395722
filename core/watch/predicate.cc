#include "core/watch/predicate.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "core/base/overloaded.h"
#include "core/body/vectors.h"
#include "core/query/filters/lookup.h"
#include "core/query/filters/shared_sets.h"
#include "core/region/column.h"
#include "core/region/phases.h"
#include "core/schema/region.h"
#include "core/world/changes.h"

namespace ambit::core {
namespace {

// What a region's tests of tags, group, phase and ids say of one entity. A test fails if its
// verdict counts against the entity, so one under a `not` fails when it holds.
class Verdicts {
 public:
  // Requires a region whose lists of ids are each ascending. `sets` is as for a Membership.
  Verdicts(const Region& region, uint32_t question, const Traits& entity, const Traits& anchor,
           SharedSets& sets);

  // Whether the same tests fail, by their order in the region.
  bool SameAs(const Verdicts& other) const {
    return failed_ == other.failed_ && out_of_phase_ == other.out_of_phase_;
  }
  // Whether a test of tags under a `not` fails, as it does for an entity in stealth.
  bool has_excluded_tag() const { return has_excluded_tag_; }

 private:
  struct Subject;

  void Judge(const Region& region, bool negated, const Subject& subject);

  // The tests that require the anchor's phase count as one, since InAnchorsPhase() adds some.
  bool out_of_phase_ = false;
  bool has_excluded_tag_ = false;
  uint32_t tests_ = 0;
  absl::InlinedVector<uint32_t, 8> failed_;
};

struct Verdicts::Subject {
  template <typename T>
  T OwnOr(const std::vector<T>& column, T anchors) const {
    return column.empty() ? anchors : *RowOf(column, question);
  }

  // Nothing for a part that is not such a test.
  std::optional<bool> Holds(const Region& region) const {
    using Truth = std::optional<bool>;
    const Overloaded holds{
        [&](const AnyTag& test) -> Truth {
          return (entity.tags & *RowOf(test.mask, question)) != 0;
        },
        [&](const AllTags& test) -> Truth {
          return (~entity.tags & *RowOf(test.mask, question)) == 0;
        },
        [&](const Group& test) -> Truth {
          return entity.group != 0 && entity.group == OwnOr(test.group, anchor.group);
        },
        [&](const Phase& test) -> Truth {
          const uint32_t phase = OwnOr(test.phase, anchor.phase);
          return test.exact ? entity.phase == phase : SharePhase(entity.phase, phase);
        },
        [&](const IdLists& lists) -> Truth {
          std::span<const EntityId> ids = lists.ids;
          if (!lists.counts.empty()) {
            ids = ids.subspan(sets.Starts(lists)[question], lists.counts[question]);
          }
          return std::ranges::binary_search(ids, entity.id);
        },
        [](const auto&) -> Truth { return std::nullopt; },
    };
    return std::visit(holds, region.part);
  }

  uint32_t question;
  const Traits& entity;
  const Traits& anchor;
  SharedSets& sets;
};

Verdicts::Verdicts(const Region& region, uint32_t question, const Traits& entity,
                   const Traits& anchor, SharedSets& sets) {
  Judge(region, false, {question, entity, anchor, sets});
}

void Verdicts::Judge(const Region& region, bool negated, const Subject& subject) {
  if (!negated && (IsSamePhase(region) || Is<Visible>(region))) {
    out_of_phase_ = !SharePhase(subject.entity.phase, subject.anchor.phase);
  } else if (const std::optional<bool> holds = subject.Holds(region)) {
    const uint32_t test = tests_++;
    if (*holds != negated) return;
    failed_.push_back(test);
    has_excluded_tag_ |= negated && Is<AnyTag, AllTags>(region);
  } else if (!Is<SeenBy>(region)) {
    for (const Region& operand : OperandsOf(region)) {
      Judge(operand, negated != Is<Not>(region), subject);
    }
  }
}

// `values` are an entity's in its leaf.
double SquaredDistance(auto dimensions, const double* values, const double* point) {
  return SumOfSquares(dimensions, [&](int axis) { return values[axis * kLanes] - point[axis]; });
}

const Region* EnteringRegion(const WatchTemplate& settings) { return &settings.region; }
const Region* StayingRegion(const WatchTemplate& settings) {
  return settings.stay ? &*settings.stay : nullptr;
}

}  // namespace

void WatchPredicate::Start(const Scene& scene, SharedSets& sets, const RowChanges& row_changes,
                           Kernel kernel) {
  scene_ = &scene;
  sets_ = &sets;
  row_changes_ = &row_changes;
  kernel_ = kernel;
  has_bodies_ = scene.has_bodies();
  has_phases_ = scene.snapshot().extras().has_phases();
  has_beacons_ = scene.snapshot().extras().has_visible_ranges();
  visible_ranges_ = {};
  entering_.region = staying_.region = nullptr;
}

bool WatchPredicate::Selects(Slot slot) {
  if (IsPlainlyRound()) return WithinRound(slot, watch_->radius);
  return !sets_->ShouldStop() && Bind(entering_, watch_->settings->region).Selects(slot);
}

bool WatchPredicate::Keeps(Slot slot) {
  if (!watch_->lenient || sets_->ShouldStop()) return false;
  const WatchTemplate& settings = *watch_->settings;
  bool near = false;
  if (watch_->has_stay) {
    Membership& staying = Bind(staying_, *settings.stay);
    near = VerdictChanged(slot, StayingRegion) ? staying.Selects(slot)
                                               : staying.Keeps(slot, watch_->margin);
    near = near && Bind(entering_, settings.region).PassesTests(slot, watch_->margin);
  } else if (IsPlainlyRound()) {
    near = WithinRound(slot, watch_->radius + watch_->margin);
    if (!watch_->changed) return near;  // It passes every test now, as it did before.
  } else {
    near = Bind(entering_, settings.region).Keeps(slot, watch_->margin);
  }
  return near && !VerdictChanged(slot, EnteringRegion);
}

bool WatchPredicate::VerdictChanged(Slot slot, RegionOf region_of) const {
  const Snapshot& world = scene_->snapshot();
  const Watch& watch = *watch_;
  if (!watch.changed && !row_changes_->any_earlier_traits()) return false;
  const Traits member = TraitsOf(world, slot);
  const Traits anchor =
      watch.anchored ? TraitsOf(world, world.tree().slot(watch.anchor)) : Traits();
  const Traits old_member = row_changes_->TraitsBefore(member);
  Traits old_anchor = watch.anchored ? row_changes_->TraitsBefore(anchor) : anchor;
  if (!watch.changed && old_member == member && old_anchor == anchor) return false;

  const Region* region = region_of(*watch.settings);
  const Verdicts now(*region, watch.question, member, anchor, *sets_);
  uint32_t question = watch.question;
  if (watch.changed && !watch.fresh) {
    region = region_of(*watch.earlier->settings);
    question = watch.earlier->question;
    if (watch.earlier->anchor)
      old_anchor = row_changes_->TraitsBefore(world, *watch.earlier->anchor);
  }
  // With nothing to compare, a tag that hides the member is taken to be new.
  if (watch.fresh || region == nullptr) return now.has_excluded_tag();
  return !now.SameAs({*region, question, old_member, old_anchor, *sets_});
}

void WatchPredicate::Measure(std::span<const Slot> slots, double* distances) {
  const Tree& tree = scene_->tree();
  if (!has_origin_) {
    const std::vector<double>& given = watch_->settings->distance_from;
    if (given.empty()) {
      tree.ReadCenter(tree.slot(watch_->anchor), origin_.data());
    } else {
      std::copy_n(RowOf(given, watch_->question, tree.dimensions()), tree.dimensions(),
                  origin_.begin());
    }
    has_origin_ = true;
  }
  if (has_bodies_) {
    for (const Slot slot : slots)
      *distances++ = SurfaceDistance(scene_->SolidAt(slot), origin_.data());
    return;
  }
  WithDimensions(tree.dimensions(), [&](auto dimensions) {
    for (const Slot slot : slots) {
      const double* values = tree.leaves().values(slot);
      *distances++ = std::max(0.0, std::sqrt(SquaredDistance(dimensions, values, origin_.data())) -
                                       values[dimensions * kLanes]);
    }
  });
}

void WatchPredicate::Find(Buffer<Slot>& found) {
  found.clear();
  Bind(entering_, watch_->settings->region)
      .Find({.kernel = kernel_, .stop = sets_->stop()}, kNone, found);
}

LaneMask WatchPredicate::SettleRound(uint32_t leaf, double radius, LaneMask before,
                                     LaneMask passing) {
  if (const uint32_t phase = RequiredPhase(); phase != 0) {
    passing = MembersWhere(leaf, passing, [&](Slot slot) { return SharesPhase(slot, phase); });
  }
  LaneMask doubtful =
      watch_->form == Watch::Form::kCenterInSphere ? 0 : passing & scene_->BodyLanes(leaf);
  if (has_beacons_ && watch_->form == Watch::Form::kSight) {
    if (visible_ranges_.empty()) visible_ranges_ = sets_->VisibleRanges(scene_->snapshot());
    const Leaves& leaves = scene_->tree().leaves();
    if (visible_ranges_[leaves.link(leaf)] > radius) {
      doubtful |= MembersWhere(leaf, FirstLanes(leaves.count(leaf)), [&](Slot slot) {
        return scene_->snapshot().extras().visible_range(leaves.row(slot)) > radius;
      });
    }
  }
  return (passing & ~doubtful) | MembersWhere(leaf, doubtful, [&](Slot slot) {
           return Selects(slot) || ((before >> slot % kLanes & 1) != 0 && Keeps(slot));
         });
}

void WatchPredicate::FilterRound(Buffer<Slot>& found) {
  Membership& membership = Bind(entering_, watch_->settings->region);
  const std::span<const Step> steps = membership.program().steps();
  uint32_t step = 0;
  for (const Region* other : watch_->settings->round->others) {
    while (steps[step].source != other) ++step;
    found.EndAt(membership.KeepSelected(step, found.begin(), found.end()));
  }
}

Envelope WatchPredicate::Enclose() {
  const WatchTemplate& settings = *watch_->settings;
  Membership& entering = Bind(entering_, settings.region);
  if (!settings.stay) return entering.Enclose(watch_->margin);
  Envelope both = entering.Enclose();
  const Envelope staying = Bind(staying_, *settings.stay).Enclose(watch_->margin);
  for (int axis = 0; axis < scene_->dimensions(); ++axis) {
    both.lo[axis] = std::min(both.lo[axis], staying.lo[axis]);
    both.hi[axis] = std::max(both.hi[axis], staying.hi[axis]);
  }
  return both;
}

const double* WatchPredicate::center() {
  assert(watch_->has_sphere());
  if (!has_center_) watch_->ReadCenter(scene_->tree(), center_.data());
  has_center_ = true;
  return center_.data();
}

Membership& WatchPredicate::Bind(Test& test, const Region& region) {
  if (test.bound) return test.membership;
  if (test.region != &region) test.membership.Start(*scene_, region, *sets_);
  test.region = &region;
  test.membership.Bind(
      {watch_->question, watch_->anchored ? scene_->tree().slot(watch_->anchor) : kNone});
  test.bound = true;
  return test.membership;
}

bool WatchPredicate::WithinRound(Slot slot, double radius) {
  const Tree& tree = scene_->tree();
  if (watch_->tests_tags && !watch_->tags.Pass(tree.leaves().tags(slot))) return false;
  if (const uint32_t phase = RequiredPhase(); phase != 0 && !SharesPhase(slot, phase)) return false;
  const double reach =
      watch_->form == Watch::Form::kCenterInSphere ? radius : radius + tree.radius(slot);
  return WithDimensions(tree.dimensions(), [&](auto dimensions) {
    return SquaredDistance(dimensions, tree.leaves().values(slot), center()) <= reach * reach;
  });
}

bool WatchPredicate::SharesPhase(Slot slot, uint32_t phase) const {
  return SharePhase(phase, scene_->snapshot().extras().phase(scene_->tree().leaves().row(slot)));
}

}  // namespace ambit::core
