#include "core/region/program.h"

#include <algorithm>

#include "core/base/overloaded.h"
#include "core/region/column.h"

namespace ambit::core {
namespace {

// Every shape has a figure but a sphere, and a box that cannot turn.
bool NeedsFigure(const Region& region) {
  if (const auto* box = std::get_if<Box>(&region.part)) return box->placement == Placement::kTurned;
  return IsShape(region) && !std::holds_alternative<Sphere>(region.part);
}

Lookup LookupOf(const Region& region) {
  return std::visit(Overloaded{
                        [](const Group&) { return Lookup::kGroup; },
                        [](const Phase&) { return Lookup::kPhase; },
                        [](const IdLists&) { return Lookup::kIds; },
                        [](const Visible&) { return Lookup::kVisible; },
                        [](const SeenBy&) { return Lookup::kSeenBy; },
                        [](const TrackRange&) { return Lookup::kTrackRange; },
                        [](const Unblocked&) { return Lookup::kUnblocked; },
                        [](const auto&) { return Lookup::kNothing; },
                    },
                    region.part);
}

}  // namespace

void Program::Compile(const Region& region, const Space& space) {
  space_ = space;
  steps_.clear();
  turns_ = false;
  Append(region);
  size_t figures = 0;
  for (const Step& step : steps_) {
    if (!NeedsFigure(*step.source)) continue;
    if (figures == figures_.size()) figures_.emplace_back();
    Figure& figure = figures_[figures++];
    if (const auto* polygon = std::get_if<Polygon>(&step.source->part)) figure.Prepare(*polygon);
  }
}

void Program::Append(const Region& region) {
  const size_t index = steps_.size();
  steps_.push_back({.lookup = LookupOf(region), .source = &region});
  turns_ |= PlacementOf(region) == Placement::kTurned;
  if (steps_[index].lookup != Lookup::kSeenBy) {
    for (const Region& operand : OperandsOf(region)) Append(operand);
  }
  steps_[index].end = steps_.size();
}

void Program::Bind(size_t question, const Solid* anchor, double sight, uint64_t tags) {
  Figure* next_figure = figures_.data();
  for (Step& step : steps_) {
    const auto bind_figure = [&](const auto& shape) {
      Figure& figure = *next_figure++;
      figure.Place(shape, Frame(space_, question, anchor, shape.placement));
      step.radius = figure.Enclose(space_.dimensions, step.lo, step.hi);
      step.match = shape.match;
      step.figure = &figure;
      return Op::kFigure;
    };
    const Overloaded bind{
        [](const AllOf&) { return Op::kAllOf; },
        [](const AnyPhase&) { return Op::kAllOf; },
        [](const AnyOf&) { return Op::kAnyOf; },
        [](const Not&) { return Op::kNot; },
        [&](const Sphere& sphere) {
          Frame(space_, question, anchor, sphere.placement).Place(sphere.center, step.lo);
          step.radius = *RowOf(sphere.radius, question);
          step.match = sphere.match;
          return Op::kSphere;
        },
        [&](const Box& box) {
          const Frame frame(space_, question, anchor, box.placement);
          if (frame.turn() != nullptr) return bind_figure(box);
          if (box.placement == Placement::kTurned) ++next_figure;
          frame.Place(box.lo, step.lo);
          frame.Place(box.hi, step.hi);
          step.radius = 0;
          step.match = box.match;
          return Op::kBox;
        },
        [&](const AnyTag& test) {
          step.mask = *RowOf(test.mask, question);
          return Op::kAnyTag;
        },
        [&](const AllTags& test) {
          step.mask = *RowOf(test.mask, question);
          return Op::kAllTags;
        },
        [&](const SharesTag& test) {
          step.mask = *RowOf(test.mask, question) & tags;
          return Op::kAnyTag;
        },
        [](const Margin&) { return Op::kAllOf; },
        [](const Viewers&) { return Op::kAllOf; },
        [&](const Visible& visible) {
          std::copy_n(anchor->center.begin(), space_.dimensions, step.lo.begin());
          step.radius = sight;
          if (!visible.on_ground) return Op::kSphere;
          step.hi = step.lo;
          ExtendOffGround(step);
          return Op::kBox;
        },
        [&]<typename Part>(const Part& part) {
          if constexpr (SpatialShape<Part>) return bind_figure(part);
          return Op::kOther;
        },
    };
    step.op = std::visit(bind, step.source->part);
  }
}

void Program::Widen(size_t step, const Coordinates& lo, const Coordinates& hi, double radius) {
  steps_[step].op = Op::kBox;
  steps_[step].lo = lo;
  steps_[step].hi = hi;
  steps_[step].radius = radius;
  const auto* visible = std::get_if<Visible>(&steps_[step].source->part);
  if (visible != nullptr && visible->on_ground) ExtendOffGround(steps_[step]);
}

void Program::ExtendOffGround(Step& step) const {
  for (int axis = 0; axis < space_.dimensions; ++axis) {
    if (axis == space_.ground[0] || axis == space_.ground[1]) continue;
    step.lo[axis] = -kBeyondEntities;
    step.hi[axis] = kBeyondEntities;
  }
}

void Program::Waive(size_t step) { steps_[step].op = Op::kWaived; }

}  // namespace ambit::core
