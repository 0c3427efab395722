#include "core/query/filters/sight.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "core/body/vectors.h"
#include "core/query/filters/membership.h"
#include "core/query/filters/sight_lines.h"
#include "core/query/plan/plan.h"
#include "core/query/search/search.h"
#include "core/query/search/sphere_scan.h"
#include "core/region/selects.h"

namespace ambit::core {
namespace {

constexpr size_t kViewersBetweenPolls = 16;

}  // namespace

void SightTest::Start(const LookupContext& context, const Step& step, double growth) {
  context_ = context;
  step_ = &step;
  growth_ = growth;
  ranges_ = {};
  phase_.Start(context);
}

bool SightTest::Holds(Slot slot, double growth) const {
  assert(growth_ == 0);
  const double range = std::max(step_->radius, context_.extras().visible_range(context_.row(slot)));
  return SharesPhase(slot) &&
         SelectsAtRadius(*step_, context_.scene->SolidAt(slot), range + growth);
}

Verdict SightTest::Children(uint32_t node, const RangeBlock& children, LaneMask wanted,
                            Verdict in_sight) {
  if (context_.extras().has_beacons()) {
    in_sight.maybe |= MembersWhere(node, wanted & ~in_sight.maybe, [&](Link link) {
      return Reaches(children, link % kLanes, RangeUnder(link));
    });
  }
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
  return in_sight & Verdict::Exactly(phase_.Members(leaf, wanted & in_sight.maybe));
}

double SightTest::RangeUnder(Link link) {
  if (ranges_.empty()) ranges_ = context_.sets->BeaconRanges(context_.snapshot());
  return ranges_[link];
}

// The exact rule on the lane's most favourable values. The step is a box if it has been widened.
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
    const EntityExtras& extras = context.extras();
    if (growth >= 0 && !scene.advanced() && !scene.has_bodies() && !extras.has_beacons()) {
      ScanPlainViewers(context, growth);
    }
    program_.Compile(visible_, context.snapshot().space());
    program_.set_lookups(this);
    sight_.Start(context, program_.steps().front(), widening);
    for (size_t i = 0; i < viewers_.size(); ++i) {
      if (i % kViewersBetweenPolls == 0 && context.sets->ShouldStop()) return;
      const Slot viewer = viewers_[i];
      const Solid solid = scene.SolidAt(viewer);
      program_.Bind(0, &solid, extras.sight(context.row(viewer)) + widening);
      sight_.Bind({.index = 0, .anchor = viewer});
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
    const Verdict seen = seen_->Children(node);
    return sight_.Children(node, children, wanted & ~seen.sure, shape) & ~seen;
  }

  Verdict Members(uint32_t /*step*/, uint32_t leaf, const EntityBlock& members, LaneMask wanted,
                  Verdict shape) override {
    return sight_.Members(leaf, members, wanted, shape);
  }

 private:
  // Takes the viewers of phase 0 out of `viewers_`, and adds what is in the spheres of their sight.
  void ScanPlainViewers(const LookupContext& context, double growth) {
    const Tree& tree = context.tree();
    probes_.clear();
    viewers_.EndAt(std::remove_if(viewers_.begin(), viewers_.end(), [&](Slot viewer) {
      if (context.extras().phase(context.row(viewer)) != 0) return false;
      probes_.push_back({.radius = context.extras().sight(context.row(viewer)) + growth,
                         .anchor = viewer,
                         .parent = tree.leaves().link(viewer / kLanes) / kLanes});
      return true;
    }));
    const auto look = [&](size_t index, const SphereScan::Found& found) {
      unseen_.resize(found.leaves.size());
      BlockLanes* next = unseen_.data();
      for (const uint32_t leaf : found.leaves) {
        *next = {leaf, 0};
        next += seen_->Members(leaf) != FirstLanes(tree.leaves().count(leaf)) ? 1 : 0;
      }
      unseen_.EndAt(next);
      const double radius = probes_[index].radius;
      TestLeaves(tree.leaves(), {found.center, radius, radius}, unseen_, sighted_, unused_);
      if (tests_lines_) {
        seen_->Add(tree, probes_[index].anchor);
        lines_.Bind({question_, probes_[index].anchor});
      }
      for (auto [leaf, lanes] : sighted_) {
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

  const Region visible_{Visible{}};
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
