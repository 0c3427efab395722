#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/distance/kernel.h"
#include "core/float_filter/columns.h"
#include "core/schema/region.h"
#include "core/tree/tree.h"

namespace ambit::core {

// Consecutive questions of a group.
struct QuestionRun {
  size_t first;
  size_t count;

  size_t end() const { return first + count; }
  bool operator==(const QuestionRun&) const = default;
};

// A box grown by a radius, which whatever some questions select must touch.
struct Hull {
  Coordinates lo;
  Coordinates hi;
  double radius;
  double least_radius;  // Of the spheres in it.
};

// In float, a hull and the radii that it is tested against are grown by this share of their sizes.
inline constexpr float kHullGrowth = 0x1p-18F;

// FilterCoefficients numbers parts in a byte. And a float filter runs every part on every
// candidate, where a descent skips those that are far off.
inline constexpr size_t kMostFloatFilterParts = 64;

// A region of spheres, boxes and tags, with the values that a group of questions give it. Reusing
// the object reuses its memory.
//
// Its only combination is "all of". Any part may be negated, which makes the others.
class FloatFilter {
 public:
  enum class Test : uint8_t { kAllOf, kSphere, kBox, kAnyTag, kAllTags };

  struct Part {
    bool is_shape() const { return test == Test::kSphere || test == Test::kBox; }

    Test test = Test::kAllOf;
    Match match = Match::kTouches;
    bool negated = false;
    // Whatever the float filter selects touches at least one of the shapes that have this.
    bool bounds = false;
    uint32_t end = 0;     // The index after it and its operands, which follow it.
    uint32_t column = 0;  // Its first, among the values or among the masks.
  };

  // Leaves one part, the "all of" that holds the rest.
  void Start(const Tree& tree, Kernel kernel);
  // Adds an operand to the last "all of" that is still open, and returns its index.
  size_t Add(Part part);
  void Close(size_t all_of) { parts_[all_of].end = parts_.size(); }
  void SetBounds(size_t shape) { parts_[shape].bounds = true; }

  // Makes every shape ignore all but these two axes. Its values on the others must be 0.
  void Flatten(std::array<int, 2> ground);

  // The kernel that rules out what is far from a question.
  Kernel kernel() const { return kernel_; }
  bool ignores(int axis) const { return (ignored_axes_ >> axis & 1) != 0; }
  // Whether a body can pass only if its enclosing sphere does.
  bool is_monotone() const;
  bool reads_radii() const { return reads_radii_; }
  int dimensions() const { return dimensions_; }
  std::span<const Part> parts() const { return parts_; }
  // The box around every centre.
  const Hull& world() const { return extent_; }
  double world_width(int axis) const { return extent_.hi[axis] - extent_.lo[axis]; }
  bool is_one_sphere() const { return parts_.size() == 2 && parts_[1].test == Test::kSphere; }
  // The radius that every entity can be taken to have, so that their own need not be read.
  std::optional<double> common_radius() const { return reads_radii_ ? radius_ : 0; }
  bool reads_tags() const { return mask_columns_ > 0; }

  // Makes room for a group, whose values, masks and skips must then be set.
  void Resize(size_t questions);

  // A sphere has a column for each axis of its centre and then one of radii. A box has one for each
  // low end and then for each high end.
  double* values(const Part& shape, int column) { return values_[shape.column + column]; }
  const double* values(const Part& shape, int column) const {
    return values_[shape.column + column];
  }
  uint64_t* masks(const Part& tags) { return masks_[tags.column]; }
  const uint64_t* masks(const Part& tags) const { return masks_[tags.column]; }
  // For each question an entity to leave out, or kNone. Clear it if no question has one.
  Buffer<Slot>& skips() { return skips_; }
  const Buffer<Slot>& skips() const { return skips_; }

  // Finds the hull of some questions. It and WideAxes() require a question, and a shape that
  // bounds.
  void Enclose(QuestionRun questions, Hull& hull) const;
  // The axes worth testing a hull on, to judge by the first question. Along the rest the whole
  // world is thin beside the shapes, as it often is in height.
  AxisList WideAxes() const;

 private:
  int dimensions_ = 0;
  Kernel kernel_ = Kernel::kSquared;
  uint32_t ignored_axes_ = 0;
  std::vector<Part> parts_;
  std::optional<double> radius_;
  bool reads_radii_ = false;
  uint32_t value_columns_ = 0;
  uint32_t mask_columns_ = 0;
  Hull extent_{};

  Columns<double> values_;
  Columns<uint64_t> masks_;
  Buffer<Slot> skips_;
};

}  // namespace ambit::core
