#include "core/watch/predicate.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "core/base/overloaded.h"
#include "core/body/vectors.h"
#include "core/query/filters/field_lookups.h"
#include "core/query/filters/lookup.h"
#include "core/query/filters/shared_sets.h"
#include "core/query/filters/sight.h"
#include "core/region/column.h"
#include "core/region/phases.h"
#include "core/schema/region.h"
#include "core/watch/ranks.h"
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
        [&](const SharesTag& test) -> Truth {
          return (entity.tags & anchor.tags & *RowOf(test.mask, question)) != 0;
        },
        [&](const Group& test) -> Truth {
          return entity.group != 0 && entity.group == OwnOr(test.group, anchor.group);
        },
        [&](const Phase& test) -> Truth {
          const uint32_t phase = OwnOr(test.phase, anchor.phase);
          return test.exact ? entity.phase == phase : SharePhase(entity.phase, phase);
        },
        [&](const IdLists& lists) -> Truth {
          return std::ranges::binary_search(IdsOf(lists, sets, question), entity.id);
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
    has_excluded_tag_ |= negated && Is<AnyTag, AllTags, SharesTag>(region);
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

// The most by which the region raises either end of a line.
double GreatestHeight(const Region& region, uint32_t question) {
  double height = 0;
  if (const auto* test = std::get_if<Unblocked>(&region.part)) {
    height = std::max(std::abs(ValueOrZero(test->eye_height, question)),
                      std::abs(ValueOrZero(test->target_height, question)));
  }
  for (const Region& operand : OperandsOf(region))
    height = std::max(height, GreatestHeight(operand, question));
  return height;
}

const Region* EnteringRegion(const WatchTemplate& settings) { return &settings.region; }
const Region* StayingRegion(const WatchTemplate& settings) {
  return settings.stay ? &*settings.stay : nullptr;
}

}  // namespace

void WatchPredicate::Start(const Scene& scene, SharedSets& sets, const RowChanges& row_changes,
                           LineMemory& lines, Kernel kernel) {
  lines_ = &lines;
  lines.defers = false;
  scene_ = &scene;
  sets_ = &sets;
  row_changes_ = &row_changes;
  kernel_ = kernel;
  has_bodies_ = scene.has_bodies();
  has_phases_ = scene.snapshot().extras().has_phases();
  has_beacons_ = scene.snapshot().extras().has_beacons();
  has_concealments_ = scene.snapshot().extras().has_concealments();
  beacon_ranges_ = {};
  concealed_.Start(scene.snapshot());
  entering_.region = staying_.region = filtered_ = nullptr;
  descent_.Start(scene, sets, kernel);
}

bool WatchPredicate::Selects(Slot slot) {
  if (IsPlainlyRound()) return WithinRound(slot, 0);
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
    near = WithinRound(slot, watch_->margin);
    // It passes every test now, as it did before.
    if (!watch_->changed && !has_concealments_) return near;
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
  const bool tests_sight = CountOf<Visible>(*region) + CountOf<SeenBy>(*region) > 0;
  uint32_t question = watch.question;
  if (watch.changed && !watch.fresh) {
    region = region_of(*watch.earlier->settings);
    question = watch.earlier->question;
    if (watch.earlier->anchor)
      old_anchor = row_changes_->TraitsBefore(world, *watch.earlier->anchor);
  }
  // With nothing to compare, whatever hides the member is taken to be new.
  const bool is_first = watch.fresh || region == nullptr;
  if (member.concealment > (is_first ? 0 : old_member.concealment) && tests_sight) return true;
  if (is_first) return now.has_excluded_tag();
  return !now.SameAs({*region, question, old_member, old_anchor, *sets_});
}

void WatchPredicate::Measure(std::span<const Slot> slots, double* distances) {
  MeasureDistances(*scene_, origin(), slots, distances);
}

void WatchPredicate::Sort(std::span<const Slot> slots, size_t limit, Slot* sorted,
                          double* distances) {
  SortByDistance(*scene_, origin(), slots, limit, sorting_, sorted, distances);
}

bool WatchPredicate::SelectsAllNear(double radius) const {
  const Watch& watch = *watch_;
  const WatchTemplate& settings = *watch.settings;
  if (has_phases_ || has_bodies_) return false;
  if (watch.form == Watch::Form::kTouchesSphere) {
    return watch.on_anchor && settings.distance_from.empty() && radius <= watch.radius &&
           !watch.tests_tags && !watch.tests_others;
  }
  return settings.selects_all;
}

void WatchPredicate::Find(Buffer<Slot>& found) {
  found.clear();
  Bind(entering_, watch_->settings->region)
      .Find({.kernel = kernel_, .stop = sets_->stop()}, kNone, found);
}

void WatchPredicate::FindNearest(size_t count, Buffer<Slot>& found) {
  const Region& region = watch_->settings->region;
  if (std::exchange(filtered_, &region) != &region) {
    filter_.Start(*scene_, region, *sets_, kernel_, sets_->stop(), lines_);
  }
  filter_.Bind(question());
  const Neighborhood all{origin(), std::numeric_limits<double>::infinity(), true};
  const std::span<const Ranking::Entry> nearest = descent_.Find(all, count, filter_);
  found.resize(nearest.size());
  std::ranges::transform(nearest, found.begin(), &Ranking::Entry::slot);
}

void WatchPredicate::Filter(Buffer<Slot>& found) {
  Membership& membership = Bind(entering_, watch_->settings->region);
  found.EndAt(membership.KeepSelected(0, found.begin(), found.end()));
}

LaneMask WatchPredicate::SettleRound(uint32_t leaf, double radius, LaneMask before,
                                     LaneMask passing) {
  const Leaves& leaves = scene_->tree().leaves();
  if (watch_->shares_tag && passing != 0) {
    passing &= LanesWithAnyTag(leaves.block(leaf).any_tags, SharedTags());
  }
  if (const uint32_t phase = RequiredPhase(); phase != 0) {
    passing = MembersWhere(leaf, passing, [&](Slot slot) { return SharesPhase(slot, phase); });
  }
  LaneMask doubtful =
      watch_->form == Watch::Form::kCenterInSphere ? 0 : passing & scene_->BodyLanes(leaf);
  if (has_beacons_ && watch_->form == Watch::Form::kSight) {
    if (beacon_ranges_.empty()) beacon_ranges_ = sets_->BeaconRanges(scene_->snapshot());
    if (beacon_ranges_[leaves.link(leaf)] > radius) {
      doubtful |= BeaconsBeyond(scene_->snapshot(), leaf, radius);
    }
  }
  if (has_concealments_ && watch_->form == Watch::Form::kSight) {
    doubtful |= passing == 0 ? 0 : passing & concealed_.Of(leaf);
  }
  return Retest(leaf, before, doubtful, passing);
}

LaneMask WatchPredicate::Retest(uint32_t leaf, LaneMask before, LaneMask doubtful,
                                LaneMask passing) {
  return (passing & ~doubtful) | MembersWhere(leaf, doubtful, [&](Slot slot) {
           return Selects(slot) || ((before >> slot % kLanes & 1) != 0 && Keeps(slot));
         });
}

void WatchPredicate::DeferLines() {
  lines_->defers = watch_->settings->round->lines != nullptr && !watch_->has_stay &&
                   !scene_->snapshot().level()->empty();
}

std::span<const Line> WatchPredicate::TestDeferredLines(std::span<const Slot> targets) {
  lines_->defers = false;
  deferred_.Start({.scene = scene_, .lines = lines_}, *watch_->settings->round->lines);
  deferred_.Bind(question());
  return deferred_.Test(targets);
}

void WatchPredicate::FilterRound(Buffer<Slot>& found) {
  if (defers_lines() && watch_->settings->round->others.size() == 1) return;
  Membership& membership = Bind(entering_, watch_->settings->region);
  membership.Prefetch(found);
  const std::span<const Step> steps = membership.program().steps();
  uint32_t step = 0;
  for (const Region* other : watch_->settings->round->others) {
    while (steps[step].source != other) ++step;
    found.EndAt(membership.KeepSelected(step, found.begin(), found.end()));
  }
}

void WatchPredicate::FindScopes(Scope& members, Scope& viewers) {
  const Watch& watch = *watch_;
  const WatchTemplate& settings = *watch.settings;
  scopes_.Start({scene_, sets_}, question());
  if (settings.depends_on_others) {
    scopes_.AddViewers(settings.region, viewers);
    if (settings.stay) scopes_.AddViewers(*settings.stay, viewers);
    if (viewers.everywhere) return;
  }
  const auto add_sphere = [&](const double* about, double radius) {
    Scope::Ball ball{.radius = radius + watch.margin};
    std::copy_n(about, scene_->dimensions(), ball.center.begin());
    members.spheres.push_back(ball);
  };
  if (watch.cutoff <= kMaxMagnitude) return add_sphere(origin(), watch.cutoff);
  if (watch.has_sphere() && !watch.has_stay) return add_sphere(center(), watch.radius);
  Membership& entering = Bind(entering_, settings.region);
  if (!settings.stay) return scopes_.AddMembers(entering.Enclose(watch.margin), members);
  Envelope both = entering.Enclose();
  both.Unite(Bind(staying_, *settings.stay).Enclose(watch.margin), scene_->dimensions());
  scopes_.AddMembers(both, members);
}

void WatchPredicate::FindScopeOfLines(const Scope& members, Scope& lines) {
  const WatchTemplate& settings = *watch_->settings;
  lines.everywhere = members.everywhere || !members.keys.empty() || settings.depends_on_others;
  if (lines.everywhere) return;
  const double height =
      std::max(GreatestHeight(settings.region, watch_->question),
               settings.stay ? GreatestHeight(*settings.stay, watch_->question) : 0);
  const Space space = scene_->snapshot().space();
  Coordinates anchor;
  scene_->ReadCenter(question().anchor, anchor.data());
  const auto with_anchor = [&](Scope::Ball ball, bool on_ground) {
    const double squared = SumOfSquares(space.dimensions, [&](int axis) {
      return on_ground && std::ranges::count(space.ground, axis) == 0
                 ? 0
                 : ball.center[axis] - anchor[axis];
    });
    ball.radius = std::max(ball.radius, std::sqrt(squared)) + height;
    return ball;
  };
  for (const Scope::Ball& ball : members.spheres) lines.spheres.push_back(with_anchor(ball, false));
  for (const Scope::Ball& ball : members.discs) lines.discs.push_back(with_anchor(ball, true));
}

const double* WatchPredicate::center() {
  assert(watch_->has_sphere() || watch_->form == Watch::Form::kSight);
  if (!has_center_) watch_->ReadCenter(scene_->snapshot(), center_.data());
  has_center_ = true;
  return center_.data();
}

const double* WatchPredicate::origin() {
  if (!std::exchange(has_origin_, true)) watch_->ReadOrigin(scene_->tree(), origin_.data());
  return origin_.data();
}

Membership& WatchPredicate::Bind(Test& test, const Region& region) {
  if (test.bound) return test.membership;
  if (test.region != &region) test.membership.Start(*scene_, region, *sets_, lines_);
  test.region = &region;
  test.membership.Bind(question());
  test.bound = true;
  return test.membership;
}

uint64_t WatchPredicate::SharedTags() const {
  return *RowOf(watch_->settings->round->shared->mask, watch_->question) &
         scene_->tree().leaves().tags(question().anchor);
}

bool WatchPredicate::WithinRound(Slot slot, double margin) {
  const Tree& tree = scene_->tree();
  if (watch_->tests_tags) {
    const uint64_t tags = tree.leaves().tags(slot);
    if (!watch_->tags.Pass(tags) || (watch_->shares_tag && (tags & SharedTags()) == 0))
      return false;
  }
  if (const uint32_t phase = RequiredPhase(); phase != 0 && !SharesPhase(slot, phase)) return false;
  const std::optional<double> radius =
      watch_->form == Watch::Form::kSight
          ? RangeOfSight(scene_->snapshot().extras(), watch_->anchor, tree.leaves().row(slot),
                         margin)
          : watch_->radius + margin;
  if (!radius) return false;
  const double reach =
      watch_->form == Watch::Form::kCenterInSphere ? *radius : *radius + tree.radius(slot);
  return WithDimensions(tree.dimensions(), [&](auto dimensions) {
    return SquaredDistance(dimensions, tree.leaves().values(slot), center()) <= reach * reach;
  });
}

bool WatchPredicate::SharesPhase(Slot slot, uint32_t phase) const {
  return SharePhase(phase, scene_->snapshot().extras().phase(scene_->tree().leaves().row(slot)));
}

}  // namespace ambit::core
