#include "core/region/program.h"

#include "core/base/overloaded.h"
#include "core/region/column.h"

namespace ambit::core {

void Program::Compile(const Region& region, int dimensions) {
  dimensions_ = dimensions;
  steps_.clear();
  Append(region);
}

void Program::Append(const Region& region) {
  const size_t index = steps_.size();
  steps_.push_back({.source = &region});
  for (const Region& operand : OperandsOf(region)) Append(operand);
  steps_[index].end = steps_.size();
}

void Program::Bind(size_t question, const double* anchor) {
  for (Step& step : steps_) {
    const auto place = [&](const std::vector<double>& column, Placement placement,
                           Coordinates& point) {
      PlacePoint(column, placement, question, anchor, dimensions_, point.data());
    };
    const Overloaded bind{
        [](const AllOf&) { return Op::kAllOf; },
        [](const AnyOf&) { return Op::kAnyOf; },
        [](const Not&) { return Op::kNot; },
        [&](const Sphere& sphere) {
          place(sphere.center, sphere.placement, step.lo);
          step.radius = *RowOf(sphere.radius, question);
          step.match = sphere.match;
          return Op::kSphere;
        },
        [&](const Box& box) {
          place(box.lo, box.placement, step.lo);
          place(box.hi, box.placement, step.hi);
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
    };
    step.op = std::visit(bind, step.source->part);
  }
}

void Program::Widen(size_t step, const Coordinates& lo, const Coordinates& hi, double radius) {
  steps_[step].op = Op::kBox;
  steps_[step].lo = lo;
  steps_[step].hi = hi;
  steps_[step].radius = radius;
}

}  // namespace ambit::core
