#include "core/query/filters/membership.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/overloaded.h"
#include "core/query/filters/field_lookups.h"
#include "core/query/filters/sight.h"
#include "core/query/filters/sight_lines.h"
#include "core/query/filters/track_lookup.h"
#include "core/region/column.h"
#include "core/region/selects.h"

namespace ambit::core {
namespace {

// Testing a list of so many entities is quicker than any descent. A longer one is if it has this
// many for each node or leaf that the descent would visit.
constexpr size_t kAlwaysListed = 16;
constexpr size_t kListedPerVisit = 3;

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
  if (!Combines(region)) return !negated && !DependsOnPlace(region) && !Is<Unblocked>(region);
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
  void Start(const Scene& scene, std::span<const Step> steps, SharedSets& sets, LineMemory* lines);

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
  using Test =
      std::variant<PhaseTest, GroupTest, IdTest, SightTest, FogTest, TrackRangeTest, UnblockedTest>;

  std::vector<Test> tests_;
  Buffer<uint32_t> test_of_step_;
};

void Lookups::Start(const Scene& scene, std::span<const Step> steps, SharedSets& sets,
                    LineMemory* lines) {
  tests_.resize(std::ranges::count_if(
      steps, [](const Step& step) { return step.lookup != Lookup::kNothing; }));
  test_of_step_.resize(steps.size());
  const LookupContext context{&scene, &sets, kMostListed / std::max<size_t>(tests_.size(), 1),
                              lines};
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
    start(Lookup::kUnblocked, std::type_identity<UnblockedTest>());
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

void Membership::Start(const Scene& scene, const Region& region, SharedSets& sets,
                       LineMemory* lines) {
  scene_ = &scene;
  program_.Compile(region, scene.snapshot().space());
  const bool looks_up = std::ranges::any_of(
      program_.steps(), [](const Step& step) { return step.lookup != Lookup::kNothing; });
  if (looks_up) {
    if (lookups_ == nullptr) lookups_ = std::make_unique<Lookups>();
    lookups_->Start(scene, program_.steps(), sets, lines);
  }
  const auto has = [this](Lookup lookup) {
    return std::ranges::find(program_.steps(), lookup, &Step::lookup) != program_.steps().end();
  };
  has_sight_ = looks_up && has(Lookup::kVisible);
  has_group_ = looks_up && has(Lookup::kGroup);
  shares_tag_ = std::ranges::any_of(program_.steps(),
                                    [](const Step& step) { return Is<SharesTag>(*step.source); });
  most_to_list_ = looks_up ? kAlwaysListed : 0;
  program_.set_lookups(looks_up ? lookups_.get() : nullptr);
}

void Membership::Bind(Question question) {
  question_ = question.index;
  const bool looks_up = program_.lookups() != nullptr;
  if (question.anchor == kNone) {
    program_.Bind(question.index, nullptr);
  } else {
    const Solid anchor =
        program_.turns() ? scene_->AnchorAt(question.anchor) : scene_->SolidAt(question.anchor);
    const double sight =
        has_sight_ ? scene_->snapshot().extras().sight(scene_->tree().leaves().row(question.anchor))
                   : 0;
    const uint64_t tags = shares_tag_ ? scene_->tree().leaves().tags(question.anchor) : 0;
    program_.Bind(question.index, &anchor, sight, tags);
  }
  if (looks_up) lookups_->Bind(question);
}

void Membership::Find(SearchOptions options, Slot skip, Buffer<Slot>& found) {
  const bool lists = most_to_list_ > 0 && !options.conservative;
  if (lists && FindInList(most_to_list_, skip, found)) return;
  const Search::Visits before = visits();
  search_.Run(*scene_, program_, options, skip, found);
  if (!lists) return;
  const size_t visited = visits().nodes - before.nodes + visits().leaves - before.leaves;
  most_to_list_ = std::max(kAlwaysListed, kListedPerVisit * visited);
}

bool Membership::FindInList(size_t most, Slot skip, Buffer<Slot>& found) {
  const size_t first = found.size();
  if (program_.lookups() == nullptr || !ListRequired(0, most, found)) return false;
  Slot* const last = std::remove(found.begin() + first, found.end(), skip);
  found.EndAt(KeepSelected(0, found.begin() + first, last));
  return true;
}

bool Membership::ListRequired(uint32_t index, size_t most, Buffer<Slot>& found) {
  const std::span<const Step> steps = program_.steps();
  if (steps[index].op == Op::kAllOf) {
    for (uint32_t operand = index + 1; operand < steps[index].end; operand = steps[operand].end) {
      if (ListRequired(operand, most, found)) return true;
    }
    return false;
  }
  if (steps[index].lookup == Lookup::kNothing) return false;
  return lookups_->With(index, [&](auto& test) {
    if constexpr (requires { test.List(most, found); }) return test.List(most, found);
    return false;
  });
}

void Membership::Prefetch(std::span<const Slot> slots) const {
  if (!has_group_) return;
  const RowLists& groups = scene_->snapshot().extras().groups();
  for (const Slot slot : slots) groups.PrefetchKey(scene_->tree().leaves().row(slot));
}

void Membership::Widen(uint32_t step, const Coordinates& lo, const Coordinates& hi, double radius) {
  program_.Widen(step, lo, hi, radius);
  most_to_list_ = 0;
  if (program_.steps()[step].lookup == Lookup::kVisible) lookups_->sight(step).SeeThroughAll();
}

Slot* Membership::KeepSelected(uint32_t step, Slot* begin, Slot* end) {
  const std::span<const Step> steps = program_.steps();
  const bool negated = steps[step].op == Op::kNot;
  const uint32_t tested = negated ? step + 1 : step;
  Slot* out = begin;
  if (steps[tested].lookup != Lookup::kNothing) {
    lookups_->With(tested, [&](auto& test) {
      if constexpr (requires { test.Keep(begin, end, negated); }) {
        out = test.Keep(begin, end, negated);
      } else {
        for (const Slot slot : std::span(begin, end)) {
          *out = slot;
          out += test.Holds(slot) != negated ? 1 : 0;
        }
      }
    });
    return out;
  }
  for (const Slot* first = begin; first < end; first += kLanes) {
    const std::span<const Slot> slots(first, std::min<size_t>(end - first, kLanes));
    LaneMask selected = SelectAmong(step, slots, FirstLanes(slots.size()));
    for (const Slot slot : slots) {
      *out = slot;
      out += std::exchange(selected, selected >> 1) & 1;
    }
  }
  return out;
}

LaneMask Membership::SelectAmong(uint32_t index, std::span<const Slot> slots, LaneMask wanted) {
  const std::span<const Step> steps = program_.steps();
  const Step& step = steps[index];
  if (step.op == Op::kNot) return wanted & ~SelectAmong(index + 1, slots, wanted);
  if (step.op == Op::kAllOf || step.op == Op::kAnyOf) {
    LaneMask open = wanted;
    for (uint32_t operand = index + 1; operand < step.end && open != 0;
         operand = steps[operand].end) {
      const LaneMask selected = SelectAmong(operand, slots, open);
      open = step.op == Op::kAllOf ? selected : open & ~selected;
    }
    return step.op == Op::kAllOf ? open : wanted & ~open;
  }

  LaneMask singly = wanted;
  LaneMask selected = 0;
  if (IsShape(*step.source) && !scene_->advanced()) {
    const Leaves& leaves = scene_->tree().leaves();
    alignas(64) std::array<double, kMaxAxes * kLanes> columns;
    WithDimensions(scene_->dimensions(), [&](auto dimensions) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const double* const values = leaves.values(slots[std::min(lane, slots.size() - 1)]);
        for (int axis = 0; axis <= dimensions; ++axis) {
          columns[axis * kLanes + lane] = values[axis * kLanes];
        }
      }
    });
    singly = !scene_->has_bodies() ? 0 : MembersWhere(0, wanted, [&](size_t lane) {
      return scene_->HasBody(slots[lane]);
    });
    selected =
        SelectByShape(step, scene_->dimensions(), {columns.data(), nullptr}, wanted ^ singly);
  }
  return selected | MembersWhere(0, singly, [&](size_t lane) {
           return Test(index, slots[lane], std::nullopt, false);
         });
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
      break;
  }
  // A body and its turn are cache misses, and matter only near the shape's boundary.
  Solid solid = scene_->SphereAt(slot);
  if (scene_->HasBody(slot) && step.match != Match::kCenter) {
    if (SelectsAllWithin(step, solid, growth)) return true;
    scene_->AddBody(slot, solid);
  }
  return core::Selects(step, solid, growth);
}

bool Membership::PassesTests(uint32_t index, Slot slot, double margin, bool excluded,
                             bool beside_shape) {
  const std::span<const Step> steps = program_.steps();
  const Step& step = steps[index];
  const auto keeps = [&] { return Test(index, slot, margin, excluded) != excluded; };
  if (!Combines(*step.source)) {
    if (!DependsOnPlace(*step.source) || step.lookup == Lookup::kSeenBy) return keeps();
    if (excluded || step.lookup != Lookup::kVisible) return true;
    const SightTest& sight = lookups_->sight(index);
    return sight.IsConcealed(slot) ? keeps() : sight.SharesPhase(slot);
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
    if (excluded) return Everywhere();
    if (Is<Group, IdLists, SeenBy>(*step.source)) {
      Envelope listed = Nowhere();
      listed.listings.push_back({step.source, margin.value_or(0)});
      return listed;
    }
    const bool is_shape = step.op == Op::kSphere || step.op == Op::kBox || step.op == Op::kFigure;
    return is_shape ? AroundShape(step, dimensions, margin.value_or(0)) : Everywhere();
  }

  const bool unites = (step.op == Op::kAnyOf) != excluded;
  margin = MarginWithin(step, margin);
  Envelope whole = unites ? Nowhere() : Everywhere();
  std::optional<Envelope> listed;
  bool bounded = false;
  for (uint32_t operand = index + 1; operand < step.end; operand = steps[operand].end) {
    const Envelope part = Enclose(operand, margin, excluded);
    if (unites) {
      whole.Unite(part, dimensions);
    } else if (!part.listings.empty()) {
      listed = part;
    } else {
      // A sphere can touch two boxes and miss their overlap, so on each axis the narrower is taken.
      for (int axis = 0; axis < dimensions; ++axis) {
        if (!(part.hi[axis] - part.lo[axis] < whole.hi[axis] - whole.lo[axis])) continue;
        whole.lo[axis] = part.lo[axis];
        whole.hi[axis] = part.hi[axis];
        bounded = true;
      }
    }
  }
  return listed && !bounded ? *listed : whole;
}

void Envelope::Unite(const Envelope& other, int dimensions) {
  for (int axis = 0; axis < dimensions; ++axis) {
    lo[axis] = std::min(lo[axis], other.lo[axis]);
    hi[axis] = std::max(hi[axis], other.hi[axis]);
  }
  listings.insert(listings.end(), other.listings.begin(), other.listings.end());
}

std::optional<double> Membership::MarginWithin(const Step& step,
                                               std::optional<double> outer) const {
  const auto* own = std::get_if<Margin>(&step.source->part);
  return outer && own != nullptr ? *RowOf(own->margin, question_) : outer;
}

}  // namespace ambit::core
