// The questions' side of a float filter that is run in float. docs/distance.md has the proofs.
//
// Each part gives each candidate an excess, which is negative if it passes. For a candidate (p, r)
// and a sphere (q, R), where k is 1 for "touches", 0 for "center" and -1 for "inside", that is
//
//   |p|^2 - 2q . p + |q|^2 - (R + kr) |R + kr|
//
// and for a box it is much like a signed distance. Within a margin of 0 it decides nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/float_filter/columns.h"
#include "core/float_filter/float_filter.h"

namespace ambit::core {

// The margin, as a share of the candidate's size.
constexpr float MarginFor(int dimensions) { return static_cast<float>(dimensions + 10) * 0x1p-22F; }

// A sphere has a factor for each axis, which is -2q, and then these. A box's are its ends.
enum Factor : uint8_t {
  kScaleFactor,     // Brings a sphere that is larger than the hull, or far off, down to the margin.
  kConstantFactor,  // The terms without p or r, scaled.
  kRadiusFactor,    // R
  kSphereFactors
};

constexpr int FactorsPerStep(int dimensions) {
  return std::max(dimensions + kSphereFactors, 2 * dimensions);
}

struct FilterCoefficients {
  // What the kernels need of a part of the float filter.
  struct Step {
    uint8_t part;
    uint8_t clause;  // Of an "all of".
    bool rounded;    // Whether a box is touched by spheres, which can round its corners.
    float weight;    // k
    float growth;    // k times the common radius.
    float sign;      // It also scales a box's excess.
  };

  // The steps of an "all of": its boxes, then its spheres, and then the rest.
  struct Clause {
    uint32_t first;
    uint32_t boxes_end;
    uint32_t spheres_end;
    uint32_t end;
  };

  // The place in `factors` of a question's first factor. `index` counts from `questions.first`.
  // Each later factor is 16 further on, step after step.
  uint32_t PlaceOfFactors(uint32_t index) const {
    return index / kLanes * factors_per_block + index % kLanes;
  }

  QuestionRun questions{};
  Coordinates origin{};
  float size = 0;  // The square of the hull's reach from the origin; above 0.
  // The box around every centre.
  std::array<float, kMaxDimensions> world_lo{};
  std::array<float, kMaxDimensions> world_hi{};

  Buffer<Step> steps;
  Buffer<Clause> clauses;  // The first is the whole float filter.
  uint32_t factors_per_block = 0;
  Buffer<float> factors;
  // From the first question on, each one's own hull, grown by more than any rounding: a column for
  // the low end on each of `axes`, then for each high end, and then the radii. Both are left out
  // for a single question.
  AxisList axes;
  Kernel kernel = Kernel::kSquared;  // That tests the hulls.
  Columns<float> hulls;
};

// `hull` is that of `questions`, and `axes` are the float filter's WideAxes().
void SetCoefficients(const FloatFilter& float_filter, QuestionRun questions, const Hull& hull,
                     const AxisList& axes, FilterCoefficients& coefficients);

}  // namespace ambit::core
