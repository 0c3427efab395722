#include "ambit/region.h"

#include <algorithm>
#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/region_part.h"

namespace ambit {
namespace {

using internal::Access;
using internal::Operator;
using internal::RegionPart;
using internal::ShapePart;
using internal::ShapeTest;

template <typename T = Region>
T Wrap(RegionPart part) {
  return Access::Make<T>(std::make_shared<const RegionPart>(std::move(part)));
}

const ShapePart& PartOf(const Shape& shape) {
  return std::get<ShapePart>(Access::Part(shape)->kind);
}

Shape WithTest(const Shape& shape, ShapeTest test) {
  ShapePart part = PartOf(shape);
  part.test = test;
  return Wrap<Shape>({std::move(part)});
}

Region Combine(Operator op, std::vector<std::shared_ptr<const RegionPart>> operands) {
  size_t depth = 1;
  size_t parts = 1;
  for (const auto& operand : operands) {
    // Ask() will refuse it. Growing no further bounds the recursion that destroys a region.
    if (operand->too_large()) return Access::Make<Region>(operand);
    const size_t merged = operand->ChainOf(op) != nullptr ? 1 : 0;
    depth = std::max(depth, 1 + operand->depth - merged);
    parts += operand->parts - merged;
  }
  return Wrap({internal::CompoundPart{op, std::move(operands)}, depth, parts});
}

}  // namespace

Shape Sphere(PointParameter center, Parameter<double> radius) {
  return Wrap<Shape>({ShapePart{internal::SphereForm{std::move(center), std::move(radius)}}});
}

Shape Box(PointParameter lo, PointParameter hi) {
  return Wrap<Shape>({ShapePart{internal::BoxForm{std::move(lo), std::move(hi)}}});
}

Shape Around(Parameter<double> radius) {
  return Wrap<Shape>(
      {ShapePart{.form = internal::SphereForm{std::nullopt, std::move(radius)}, .anchored = true}});
}

Shape Anchored(const Shape& shape) {
  ShapePart part = PartOf(shape);
  part.anchored = true;
  return Wrap<Shape>({std::move(part)});
}

Shape Center(const Shape& shape) { return WithTest(shape, ShapeTest::kCenter); }
Shape Inside(const Shape& shape) { return WithTest(shape, ShapeTest::kInside); }

Region AnyTag(Parameter<uint64_t> mask) { return Wrap({internal::TagsPart{std::move(mask)}}); }
Region AllTags(Parameter<uint64_t> mask) {
  return Wrap({internal::TagsPart{.mask = std::move(mask), .all = true}});
}

Region Everything() { return Combine(Operator::kAnd, {}); }
Region Nothing() { return Combine(Operator::kOr, {}); }

Region Expression(std::string text) { return Wrap({internal::ExpressionPart{std::move(text)}}); }

Region operator&&(const Region& a, const Region& b) {
  return Combine(Operator::kAnd, {Access::Part(a), Access::Part(b)});
}

Region operator||(const Region& a, const Region& b) {
  return Combine(Operator::kOr, {Access::Part(a), Access::Part(b)});
}

Region operator!(const Region& region) { return Combine(Operator::kNot, {Access::Part(region)}); }

}  // namespace ambit
