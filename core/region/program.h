#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/dimensions.h"
#include "core/body/solid.h"
#include "core/region/figure.h"
#include "core/region/region.h"

namespace ambit::core {

// Combinations come first, then tests.
enum class Op : uint8_t { kAllOf, kAnyOf, kNot, kSphere, kBox, kFigure, kAnyTag, kAllTags };

// One part of a region, with one question's values filled in. For a figure, `lo`, `hi` and `radius`
// are a rounded box that surely holds it.
struct Step {
  Op op = Op::kAllOf;
  Match match = Match::kTouches;
  // The index after this step and its operands, which follow it.
  uint32_t end = 0;
  // A sphere's radius, or how far a box is grown in every direction.
  double radius = 0;
  uint64_t mask = 0;
  Coordinates lo{};  // A sphere's centre, too.
  Coordinates hi{};
  const Region* source = nullptr;
  const Figure* figure = nullptr;  // Owned by the program, and valid until its next Bind().
};

// A region laid out flat, each part before its operands, to be bound to one question after another.
// Reusing the object reuses its memory.
class Program {
 public:
  // `region` must have passed CheckRegion(), and must outlive the calls of Bind().
  void Compile(const Region& region, const Space& space);

  // Fills in the values of a question. `anchor` is null if it has none; only its centre and
  // rotation are read.
  void Bind(size_t question, const Solid* anchor);

  // Turns the sphere at `step` into a shape that holds every sphere of at most `radius` centred in
  // the box from `lo` to `hi`, until the next Bind().
  void Widen(size_t step, const Coordinates& lo, const Coordinates& hi, double radius);

  std::span<const Step> steps() const { return steps_; }

 private:
  void Append(const Region& region);

  Space space_;
  std::vector<Step> steps_;
  std::vector<Figure> figures_;  // One for each step that may be a figure, in order.
};

}  // namespace ambit::core
