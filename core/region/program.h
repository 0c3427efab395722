#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/dimensions.h"
#include "core/body/solid.h"
#include "core/distance/verdict.h"
#include "core/region/block.h"
#include "core/region/figure.h"
#include "core/schema/region.h"

namespace ambit::core {

// Combinations come first, then tests. A Margin or a Viewers is the kAllOf of its one operand, and
// a SharesTag is a kAnyTag.
enum class Op : uint8_t {
  kAllOf,
  kAnyOf,
  kNot,
  kWaived,
  kSphere,
  kBox,
  kFigure,
  kAnyTag,
  kAllTags,
  kOther
};

// What a step must look up in the world, beyond the values in a block. With kVisible the step is
// also the sphere of the anchor's sight, or on the ground the box that is an upright line through
// the anchor, grown by that sight. With the rest its op is kOther.
enum class Lookup : uint8_t {
  kNothing,
  kGroup,
  kPhase,
  kIds,
  kVisible,
  kSeenBy,
  kTrackRange,
  kUnblocked
};

// How many times its own radius an entity's centre may be outside a shape.
constexpr double RadiusWeight(Match match) {
  if (match == Match::kTouches) return 1;
  return match == Match::kCenter ? 0 : -1;
}

// One part of a region, with one question's values filled in. For a figure, `lo`, `hi` and `radius`
// are a rounded box that surely holds it.
struct Step {
  Op op = Op::kAllOf;
  Match match = Match::kTouches;
  Lookup lookup = Lookup::kNothing;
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

// Judges the steps that have a lookup, a block at a time. `shape` is the verdict of the step's own
// shape, if it has one. Lanes outside `wanted` may get any verdict.
class BlockLookups {
 public:
  virtual ~BlockLookups() = default;

  virtual Verdict Children(uint32_t step, uint32_t node, const RangeBlock& children,
                           LaneMask wanted, Verdict shape) = 0;
  virtual Verdict Members(uint32_t step, uint32_t leaf, const EntityBlock& members, LaneMask wanted,
                          Verdict shape) = 0;
};

// A region laid out flat, each part before its operands, to be bound to one question after another.
// The viewers of a SeenBy are no part of it. Reusing the object reuses its memory.
class Program {
 public:
  // `region` must have passed CheckRegion(), and must outlive the calls of Bind().
  void Compile(const Region& region, const Space& space);

  // Fills in the values of a question. `anchor` is null if it has none; only its centre and
  // rotation are read. `sight` and `tags` are the anchor's.
  void Bind(size_t question, const Solid* anchor, double sight = 0, uint64_t tags = 0);

  // Turns the sphere at `step` into a shape that holds every sphere of at most `radius` centred in
  // the box from `lo` to `hi`, until the next Bind().
  void Widen(size_t step, const Coordinates& lo, const Coordinates& hi, double radius);

  // Makes `step` select everything, until the next Bind().
  void Waive(size_t step);

  std::span<const Step> steps() const { return steps_; }

  // Whether Bind() reads the anchor's rotation.
  bool turns() const { return turns_; }

  // Required for a search if any step has a lookup. Not owned.
  BlockLookups* lookups() const { return lookups_; }
  void set_lookups(BlockLookups* lookups) { lookups_ = lookups; }

 private:
  void Append(const Region& region);
  // Makes a step's box endless along every axis but those of the ground.
  void ExtendOffGround(Step& step) const;

  Space space_;
  bool turns_ = false;
  BlockLookups* lookups_ = nullptr;
  std::vector<Step> steps_;
  std::vector<Figure> figures_;  // One for each step that may be a figure, in order.
};

}  // namespace ambit::core
