#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/dimensions.h"
#include "core/region/region.h"

namespace ambit::core {

// Combinations come first, then tests.
enum class Op : uint8_t { kAllOf, kAnyOf, kNot, kSphere, kBox, kAnyTag, kAllTags };

// One part of a region, with one question's values filled in.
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
};

// A region laid out flat, each part before its operands, to be bound to one question after another.
// Reusing the object reuses its memory.
class Program {
 public:
  // `region` must have passed CheckRegion(), and must outlive the calls of Bind().
  void Compile(const Region& region, int dimensions);

  // Fills in the values of a question whose anchor, if it has one, is centred at `anchor`.
  void Bind(size_t question, const double* anchor);

  // Turns the sphere at `step` into a shape that holds every sphere of at most `radius` centred in
  // the box from `lo` to `hi`, until the next Bind().
  void Widen(size_t step, const Coordinates& lo, const Coordinates& hi, double radius);

  std::span<const Step> steps() const { return steps_; }

 private:
  void Append(const Region& region);

  int dimensions_ = 0;
  std::vector<Step> steps_;
};

}  // namespace ambit::core
