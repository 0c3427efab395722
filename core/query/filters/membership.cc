#include "core/query/filters/membership.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <variant>
#include <vector>

#include "core/base/overloaded.h"
#include "core/query/filters/field_lookups.h"
#include "core/query/filters/sight.h"
#include "core/query/filters/track_lookup.h"
#include "core/region/column.h"
#include "core/region/selects.h"

namespace ambit::core {
namespace {

// The most entities that all of a program's steps may list together.
constexpr size_t kMostListed = size_t{1} << 24;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Envelope Uniform(double lo, double hi) {
  Envelope envelope;
  envelope.lo.fill(lo);
  envelope.hi.fill(hi);
  return envelope;
}

Envelope Everywhere() { return Uniform(-kInfinity, kInfinity); }
Envelope Nowhere() { return Uniform(kInfinity, -kInfinity); }

Envelope AroundShape(const Step& step, int dimensions, double margin) {
  // A figure that has no end stops somewhere beyond this.
  constexpr double kEndless = kMaxMagnitude * kMaxMagnitude;
  const Coordinates& hi = step.op == Op::kSphere ? step.lo : step.hi;
  const double radius = step.radius + margin;
  const auto above = [&](double end) {
    return end > kEndless ? kInfinity
                          : end + radius + (0x1p-40 * (std::abs(end) + radius) + 1e-150);
  };
  Envelope envelope = Everywhere();
  for (int axis = 0; axis < dimensions; ++axis) {
    envelope.lo[axis] = -above(-step.lo[axis]);
    envelope.hi[axis] = above(hi[axis]);
  }
  return envelope;
}

// Whether the region only picks entities out, as a party does, and so hides none from a shape.
bool OnlyPicksOut(const Region& region, bool negated) {
  if (!Combines(region)) return !negated && !DependsOnPlace(region);
  return std::ranges::all_of(OperandsOf(region), [&](const Region& operand) {
    return OnlyPicksOut(operand, negated != Is<Not>(region));
  });
}

}  // namespace

// The tests for all the steps of one program that have a lookup. Reusing the object reuses its
// memory.
class Lookups final : public BlockLookups {
 public:
  // The arguments must outlive the testing.
  void Start(const Scene& scene, std::span<const Step> steps, SharedSets& sets);

  void Bind(Question question) {
    for (Test& test : tests_) std::visit([&](auto& kind) { kind.Bind(question); }, test);
  }

  // Calls `visit` with a step's test.
  template <typename Visit>
  decltype(auto) With(uint32_t step, Visit visit) {
    return std::visit(visit, tests_[test_of_step_[step]]);
  }
  // Requires a step that is a Visible.
  SightTest& sight(uint32_t step) { return std::get<SightTest>(tests_[test_of_step_[step]]); }

  Verdict Children(uint32_t step, uint32_t node, const RangeBlock& children, LaneMask wanted,
                   Verdict shape) override;
  Verdict Members(uint32_t step, uint32_t leaf, const EntityBlock& members, LaneMask wanted,
                  Verdict shape) override;

 private:
  using Test = std::variant<PhaseTest, GroupTest, IdTest, SightTest, FogTest, TrackRangeTest>;

  std::vector<Test> tests_;
  Buffer<uint32_t> test_of_step_;
};

void Lookups::Start(const Scene& scene, std::span<const Step> steps, SharedSets& sets) {
  tests_.resize(std::ranges::count_if(
      steps, [](const Step& step) { return step.lookup != Lookup::kNothing; }));
  test_of_step_.resize(steps.size());
  const LookupContext context{&scene, &sets, kMostListed / std::max<size_t>(tests_.size(), 1)};
  uint32_t next = 0;
  for (size_t i = 0; i < steps.size(); ++i) {
    const auto start = [&]<typename Kind>(Lookup lookup, std::type_identity<Kind>) {
      if (steps[i].lookup != lookup) return;
      Test& test = tests_[test_of_step_[i] = next++];
      if (!std::holds_alternative<Kind>(test)) test.emplace<Kind>();
      std::get<Kind>(test).Start(context, steps[i]);
    };
    start(Lookup::kGroup, std::type_identity<GroupTest>());
    start(Lookup::kPhase, std::type_identity<PhaseTest>());
    start(Lookup::kIds, std::type_identity<IdTest>());
    start(Lookup::kVisible, std::type_identity<SightTest>());
    start(Lookup::kSeenBy, std::type_identity<FogTest>());
    start(Lookup::kTrackRange, std::type_identity<TrackRangeTest>());
  }
}

Verdict Lookups::Children(uint32_t step, uint32_t node, const RangeBlock& children, LaneMask wanted,
                          Verdict shape) {
  return With(step, Overloaded{[&](SightTest& test) {
                                 return test.Children(node, children, wanted, shape);
                               },
                               [&](auto& test) { return test.Children(node, wanted); }});
}

Verdict Lookups::Members(uint32_t step, uint32_t leaf, const EntityBlock& members, LaneMask wanted,
                         Verdict shape) {
  return With(
      step, Overloaded{[&](SightTest& test) { return test.Members(leaf, members, wanted, shape); },
                       [&](auto& test) { return Verdict::Exactly(test.Members(leaf, wanted)); }});
}

Membership::Membership() = default;
Membership::Membership(Membership&& other) noexcept = default;
Membership& Membership::operator=(Membership&& other) noexcept = default;
Membership::~Membership() = default;

void Membership::Start(const Scene& scene, const Region& region, SharedSets& sets) {
  scene_ = &scene;
  program_.Compile(region, scene.snapshot().space());
  const bool looks_up = std::ranges::any_of(
      program_.steps(), [](const Step& step) { return step.lookup != Lookup::kNothing; });
  if (looks_up) {
    if (lookups_ == nullptr) lookups_ = std::make_unique<Lookups>();
    lookups_->Start(scene, program_.steps(), sets);
  }
  program_.set_lookups(looks_up ? lookups_.get() : nullptr);
}

void Membership::Bind(Question question) {
  question_ = question.index;
  const bool looks_up = program_.lookups() != nullptr;
  if (question.anchor == kNone) {
    program_.Bind(question.index, nullptr);
  } else {
    const Solid anchor = scene_->SolidAt(question.anchor);
    const double sight =
        looks_up ? scene_->snapshot().extras().sight(scene_->tree().leaves().row(question.anchor))
                 : 0;
    program_.Bind(question.index, &anchor, sight);
  }
  if (looks_up) lookups_->Bind(question);
}

void Membership::Widen(uint32_t step, const Coordinates& lo, const Coordinates& hi, double radius) {
  program_.Widen(step, lo, hi, radius);
  if (program_.steps()[step].lookup == Lookup::kVisible) lookups_->sight(step).IgnorePhases();
}

Slot* Membership::KeepSelected(uint32_t step, Slot* begin, Slot* end) {
  const auto keep_if = [&](auto passes) {
    Slot* out = begin;
    for (const Slot* slot = begin; slot != end; ++slot) {
      *out = *slot;
      out += passes(*slot) ? 1 : 0;
    }
    return out;
  };
  if (program_.steps()[step].lookup == Lookup::kNothing) {
    return keep_if([&](Slot slot) { return Test(step, slot, std::nullopt, false); });
  }
  return lookups_->With(
      step, [&](auto& test) { return keep_if([&](Slot slot) { return test.Holds(slot); }); });
}

bool Membership::Test(uint32_t index, Slot slot, std::optional<double> margin, bool excluded) {
  const std::span<const Step> steps = program_.steps();
  const Step& step = steps[index];
  const double growth = excluded ? -margin.value_or(0) : margin.value_or(0);
  if (step.lookup != Lookup::kNothing) {
    return lookups_->With(index, [&](auto& test) { return test.Holds(slot, growth); });
  }
  switch (step.op) {
    case Op::kAllOf:
    case Op::kAnyOf: {
      const bool any = step.op == Op::kAnyOf;
      margin = MarginWithin(step, margin);
      for (uint32_t operand = index + 1; operand < step.end; operand = steps[operand].end) {
        if (Test(operand, slot, margin, excluded) == any) return any;
      }
      return !any;
    }
    case Op::kNot:
      return !Test(index + 1, slot, margin, !excluded);
    case Op::kAnyTag:
      return (scene_->tree().leaves().tags(slot) & step.mask) != 0;
    case Op::kAllTags:
      return (scene_->tree().leaves().tags(slot) & step.mask) == step.mask;
    default:
      return core::Selects(step, scene_->SolidAt(slot), growth);
  }
}

bool Membership::PassesTests(uint32_t index, Slot slot, double margin, bool excluded,
                             bool beside_shape) {
  const std::span<const Step> steps = program_.steps();
  const Step& step = steps[index];
  const auto keeps = [&] { return Test(index, slot, margin, excluded) != excluded; };
  if (!Combines(*step.source)) {
    if (!DependsOnPlace(*step.source) || step.lookup == Lookup::kSeenBy) return keeps();
    return excluded || step.lookup != Lookup::kVisible || lookups_->sight(index).SharesPhase(slot);
  }
  if (step.op == Op::kNot) return PassesTests(index + 1, slot, margin, !excluded, beside_shape);

  const bool unites = (step.op == Op::kAnyOf) != excluded;
  const auto is_shape = [&](const Region& part) { return IncludesPlace(part, excluded); };
  const auto shapes = unites ? 0 : std::ranges::count_if(OperandsOf(*step.source), is_shape);
  const double within = *MarginWithin(step, margin);
  bool any_passes = false;
  for (uint32_t operand = index + 1; operand < step.end; operand = steps[operand].end) {
    const Region& part = *steps[operand].source;
    const bool beside = beside_shape || shapes > 1 || (shapes == 1 && !is_shape(part));
    if (PassesTests(operand, slot, within, excluded, beside)) {
      any_passes = true;
    } else if (!unites) {
      return false;
    } else if (beside_shape || !OnlyPicksOut(part, excluded)) {
      return keeps();
    }
  }
  return any_passes || !unites;
}

Envelope Membership::Enclose(uint32_t index, std::optional<double> margin, bool excluded) {
  const std::span<const Step> steps = program_.steps();
  const Step& step = steps[index];
  const int dimensions = scene_->dimensions();
  if (step.op == Op::kNot) return Enclose(index + 1, margin, !excluded);
  if (step.op != Op::kAllOf && step.op != Op::kAnyOf) {
    const bool is_shape = step.op == Op::kSphere || step.op == Op::kBox || step.op == Op::kFigure;
    return is_shape && !excluded ? AroundShape(step, dimensions, margin.value_or(0)) : Everywhere();
  }

  // A sphere can touch two boxes and miss their overlap, so on each axis the narrower is taken.
  const bool unites = (step.op == Op::kAnyOf) != excluded;
  margin = MarginWithin(step, margin);
  Envelope whole = unites ? Nowhere() : Everywhere();
  for (uint32_t operand = index + 1; operand < step.end; operand = steps[operand].end) {
    const Envelope part = Enclose(operand, margin, excluded);
    for (int axis = 0; axis < dimensions; ++axis) {
      if (unites) {
        whole.lo[axis] = std::min(whole.lo[axis], part.lo[axis]);
        whole.hi[axis] = std::max(whole.hi[axis], part.hi[axis]);
      } else if (part.hi[axis] - part.lo[axis] < whole.hi[axis] - whole.lo[axis]) {
        whole.lo[axis] = part.lo[axis];
        whole.hi[axis] = part.hi[axis];
      }
    }
  }
  return whole;
}

std::optional<double> Membership::MarginWithin(const Step& step,
                                               std::optional<double> outer) const {
  const auto* own = std::get_if<Margin>(&step.source->part);
  return outer && own != nullptr ? *RowOf(own->margin, question_) : outer;
}

}  // namespace ambit::core
