#include "core/query/filters/sight.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/body/vectors.h"
#include "core/query/filters/membership.h"
#include "core/query/filters/sight_lines.h"
#include "core/query/plan/plan.h"
#include "core/query/search/search.h"
#include "core/query/search/sphere_scan.h"
#include "core/region/column.h"
#include "core/region/selects.h"

namespace ambit::core {
namespace {

constexpr size_t kViewersBetweenPolls = 16;
constexpr size_t kRecentLeaves = 512;

}  // namespace

void ConcealedLanes::Start(const Snapshot& world) {
  world_ = &world;
  recent_.assign(world.extras().has_concealments() ? kRecentLeaves : 0, {kNone, 0});
}

LaneMask ConcealedLanes::Of(uint32_t leaf) {
  BlockLanes& known = recent_[leaf % kRecentLeaves];
  if (known.block == leaf) return known.lanes;
  const Leaves& leaves = world_->tree().leaves();
  known = {leaf, MembersWhere(leaf, FirstLanes(leaves.count(leaf)), [&](Slot slot) {
             return world_->extras().concealment(leaves.row(slot)) > 0;
           })};
  return known.lanes;
}

void SightTest::Start(const LookupContext& context, const Step& step, double growth) {
  context_ = context;
  step_ = &step;
  growth_ = growth;
  ranges_ = {};
  concealed_.Start(context.snapshot());
  phase_.Start(context);
}

bool SightTest::InRange(Slot slot, double growth) const {
  const std::optional<double> range =
      RangeOfSight(context_.extras(), viewer_, context_.row(slot), growth);
  return range && SelectsAtRadius(*step_, context_.scene->SolidAt(slot), *range);
}

LaneMask SightTest::Hidden(uint32_t leaf, LaneMask lanes) {
  if (!tests_concealment_ || lanes == 0) return 0;
  return MembersWhere(leaf, lanes & concealed_.Of(leaf),
                      [&](Slot slot) { return IsConcealed(slot) && !InRange(slot, growth_); });
}

Verdict SightTest::Children(uint32_t node, const RangeBlock& children, LaneMask wanted,
                            Verdict in_sight) {
  if (context_.extras().has_beacons()) {
    in_sight.maybe |= MembersWhere(node, wanted & ~in_sight.maybe, [&](Link link) {
      return Reaches(children, link % kLanes, RangeUnder(link));
    });
  }
  if (tests_concealment_) in_sight.sure = 0;
  return in_sight & phase_.Children(node, wanted & in_sight.maybe);
}

Verdict SightTest::Members(uint32_t leaf, const EntityBlock& members, LaneMask wanted,
                           Verdict in_sight) {
  const Scene& scene = *context_.scene;
  if (context_.extras().has_beacons() &&
      RangeUnder(scene.tree().leaves().link(leaf)) + growth_ > step_->radius) {
    const LaneMask from_afar = MembersWhere(leaf, wanted & ~in_sight.sure, [&](Slot slot) {
      const double range = context_.extras().visible_range(context_.row(slot));
      return Reaches(members, slot % kLanes, range) &&
             (!scene.has_bodies() || SelectsAtRadius(*step_, scene.SolidAt(slot), range + growth_));
    });
    in_sight = in_sight | Verdict::Exactly(from_afar);
  }
  wanted &= in_sight.maybe;
  wanted &= phase_.Members(leaf, wanted);
  return in_sight & Verdict::Exactly(wanted & ~Hidden(leaf, wanted));
}

double SightTest::RangeUnder(Link link) {
  if (ranges_.empty()) ranges_ = context_.sets->BeaconRanges(context_.snapshot());
  return ranges_[link];
}

// The exact rule on the lane's most favourable values. The step is a box if it is on the ground or
// has been widened.
bool SightTest::Reaches(const RangeBlock& block, int lane, double range) const {
  range += growth_;
  if (range <= step_->radius) return false;
  const int dimensions = context_.scene->dimensions();
  const Coordinates& hi = step_->op == Op::kSphere ? step_->lo : step_->hi;
  const double reach = range + block.hi[dimensions * kLanes + lane];
  return SumOfSquares(dimensions, [&](int axis) {
           const int at = axis * kLanes + lane;
           return std::max({step_->lo[axis] - block.hi[at], block.lo[at] - hi[axis], 0.0});
         }) <= reach * reach;
}

// Looks from each viewer in turn, and passes over what has already been seen.
class FogTest::Builder final : public BlockLookups {
 public:
  void Run(const LookupContext& context, const SeenBy& fog, Question question, double growth,
           SlotSet& seen) {
    const Scene& scene = *context.scene;
    chooser_.Start(scene, fog.operands[0], *context.sets);
    chooser_.Bind(question);
    viewers_.clear();
    chooser_.Find({.stop = context.sets->stop()}, kNone, viewers_);

    // A search cannot shrink a sight below 0, so with a negative growth it finds too many.
    const double widening = std::max(growth, 0.0);
    seen_ = &seen;
    question_ = question.index;
    tests_lines_ = fog.lines && !context.snapshot().level()->empty();
    if (tests_lines_) lines_.Start({context.scene, context.sets}, *fog.lines);
    const auto* rules = std::get_if<Viewers>(&fog.operands[0].part);
    on_ground_ = rules != nullptr && rules->on_ground;
    by_tags_ = rules != nullptr && !rules->shares_tag.empty();
    tag_mask_ = by_tags_ ? *RowOf(rules->shares_tag, question.index) : 0;
    visible_.part = Visible{.on_ground = on_ground_};
    program_.Compile(visible_, context.snapshot().space());
    program_.set_lookups(this);
    sight_.Start(context, program_.steps().front(), widening);
    if (growth >= 0 && !scene.advanced() && !scene.has_bodies() &&
        !context.extras().has_beacons()) {
      ScanPlainViewers(context, growth);
    }
    for (size_t i = 0; i < viewers_.size(); ++i) {
      if (i % kViewersBetweenPolls == 0 && context.sets->ShouldStop()) return;
      const Slot viewer = viewers_[i];
      LookFrom(context, viewer, widening);
      found_.clear();
      search_.Run(scene, program_, {}, kNone, found_);
      if (growth < 0) {
        found_.EndAt(std::remove_if(found_.begin(), found_.end(),
                                    [&](Slot slot) { return !sight_.Holds(slot, growth); }));
      }
      if (tests_lines_) {
        lines_.Bind({question_, viewer});
        found_.EndAt(std::remove_if(found_.begin(), found_.end(), [&](Slot slot) {
          return seen.Contains(slot) || !lines_.Holds(slot);
        }));
      }
      found_.push_back(viewer);
      seen.AddAll(scene.tree(), found_);
    }
  }

  Verdict Children(uint32_t /*step*/, uint32_t node, const RangeBlock& children, LaneMask wanted,
                   Verdict shape) override {
    Verdict open = ~seen_->Children(node);
    if (by_tags_) {
      open = open & Verdict{LanesWithAnyTag(children.any_tags, shared_tags_),
                            LanesWithAnyTag(children.all_tags, shared_tags_)};
    }
    return sight_.Children(node, children, wanted & open.maybe, shape) & open;
  }

  Verdict Members(uint32_t /*step*/, uint32_t leaf, const EntityBlock& members, LaneMask wanted,
                  Verdict shape) override {
    wanted &= SharingTag(members);
    return sight_.Members(leaf, members, wanted, shape) & Verdict::Exactly(wanted);
  }

 private:
  void LookFrom(const LookupContext& context, Slot viewer, double widening) {
    const Solid solid = context.scene->SphereAt(viewer);
    program_.Bind(0, &solid, context.extras().sight(context.row(viewer)) + widening);
    sight_.Bind({.index = 0, .anchor = viewer});
    if (by_tags_) shared_tags_ = tag_mask_ & context.tree().leaves().tags(viewer);
  }

  LaneMask SharingTag(const EntityBlock& members) const {
    return by_tags_ ? LanesWithAnyTag(members.any_tags, shared_tags_) : kAllLanes;
  }

  // Takes the viewers of phase 0 out of `viewers_`, and adds what they see.
  void ScanPlainViewers(const LookupContext& context, double growth) {
    const Tree& tree = context.tree();
    probes_.clear();
    viewers_.EndAt(std::remove_if(viewers_.begin(), viewers_.end(), [&](Slot viewer) {
      if (context.extras().phase(context.row(viewer)) != 0) return false;
      probes_.push_back({.radius = context.extras().sight(context.row(viewer)) + growth,
                         .anchor = viewer,
                         .parent = tree.leaves().link(viewer / kLanes) / kLanes,
                         .flat = on_ground_});
      return true;
    }));
    const std::array<int, 2> ground = context.snapshot().space().ground;
    const bool may_hide = by_tags_ || context.extras().has_concealments();
    const auto look = [&](size_t index, const SphereScan::Found& found) {
      unseen_.resize(found.leaves.size());
      BlockLanes* next = unseen_.data();
      for (const uint32_t leaf : found.leaves) {
        *next = {leaf, 0};
        next += seen_->Members(leaf) != FirstLanes(tree.leaves().count(leaf)) ? 1 : 0;
      }
      unseen_.EndAt(next);
      const double radius = probes_[index].radius;
      const Slot viewer = probes_[index].anchor;
      const SphereTest test{.center = found.center,
                            .radius = radius,
                            .members_radius = radius,
                            .ground = on_ground_ ? &ground : nullptr};
      TestLeaves(tree.leaves(), test, unseen_, sighted_, unused_);
      if (tests_lines_ || may_hide) seen_->Add(tree, viewer);
      if (tests_lines_) lines_.Bind({question_, viewer});
      if (may_hide) LookFrom(context, viewer, growth);
      for (auto [leaf, lanes] : sighted_) {
        if (may_hide) {
          lanes &= SharingTag(tree.leaves().block(leaf)) & ~seen_->Members(leaf);
          lanes &= ~sight_.Hidden(leaf, lanes);
        }
        if (tests_lines_) lanes = lines_.Members(leaf, lanes & ~seen_->Members(leaf));
        if (lanes != 0) seen_->Add(tree, {leaf, lanes});
      }
      return index % kViewersBetweenPolls != 0 || !context.sets->ShouldStop();
    };
    scan_.Run(context.snapshot(), {}, probes_, look,
              [&](uint32_t node) { return ~seen_->Children(node).sure; });
  }

  SphereScan scan_;
  Buffer<SphereScan::Probe> probes_;
  Buffer<BlockLanes> unseen_;
  Buffer<BlockLanes> sighted_;
  Buffer<LaneChanges> unused_;

  Region visible_;
  bool on_ground_ = false;
  bool by_tags_ = false;
  uint64_t tag_mask_ = 0;
  uint64_t shared_tags_ = 0;  // The present viewer's, within that mask.
  Membership chooser_;
  Buffer<Slot> viewers_;
  Program program_;
  SightTest sight_;
  Search search_;
  Buffer<Slot> found_;
  SlotSet* seen_ = nullptr;
  uint32_t question_ = 0;
  bool tests_lines_ = false;
  UnblockedTest lines_;
};

FogTest::FogTest() = default;
FogTest::FogTest(FogTest&& other) noexcept = default;
FogTest& FogTest::operator=(FogTest&& other) noexcept = default;
FogTest::~FogTest() = default;

void FogTest::Start(const LookupContext& context, const Step& step) {
  context_ = context;
  fog_ = step.source;
  varies_ = Varies(*fog_, context.scene->dimensions());
  stale_ = true;
  seen_ = nullptr;
}

void FogTest::Refresh(double growth) {
  key_.Start(Lookup::kSeenBy);
  key_.Add(growth + 0.0);  // Never -0.
  AddRegion(*fog_, context_, question_, key_);
  if (seen_ == nullptr || key_.bytes() != seen_key_.bytes()) {
    seen_ = context_.sets->Get(key_.bytes(), [&](SlotSet& seen) {
      if (builder_ == nullptr) builder_ = std::make_unique<Builder>();
      builder_->Run(context_, std::get<SeenBy>(fog_->part), question_, growth, seen);
    });
    std::swap(key_, seen_key_);
  }
  stale_ = false;
  growth_ = growth;
}

LaneMask BeaconsBeyond(const Snapshot& world, uint32_t leaf, double range) {
  const Leaves& leaves = world.tree().leaves();
  return MembersWhere(leaf, FirstLanes(leaves.count(leaf)), [&](Slot slot) {
    return world.extras().visible_range(leaves.row(slot)) > range;
  });
}

}  // namespace ambit::core
