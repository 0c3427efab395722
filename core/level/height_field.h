#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/dimensions.h"
#include "core/level/bvh.h"
#include "core/level/triangle.h"
#include "core/schema/values.h"

namespace ambit::core {

// A grid of heights. Cell i of row j has the triangles 2 (j (columns - 1) + i) and the next. A copy
// shares its rows, so a rewritten copy costs only the rows that changed.
class HeightField {
 public:
  enum class Sight : uint8_t { kClear, kBlocked, kUnsure };

  // Requires a definition that has been checked.
  HeightField(const GeometryDefinition& definition, const Space& space);

  size_t columns() const { return columns_; }
  size_t rows() const { return samples_.size(); }
  std::span<const double> row(size_t index) const { return {samples_[index].get(), columns_}; }
  size_t triangles() const { return 2 * (columns_ - 1) * (rows() - 1); }
  // It also holds every height that has been rewritten.
  const Box3& bounds() const { return bounds_; }

  Triangle triangle(uint32_t index) const;

  // Requires a rectangle that lies within the field.
  void Rewrite(const Heights& heights);
  // Holds every triangle that has a corner in the rectangle, before and after any rewriting.
  Box3 BoundsOf(const Heights& heights) const;

  // As Bvh::SearchInOrder(), for triangles.
  bool Search(const Beam& beam, const double& until, Bvh::Visit visit) const;

  // Whether a ray, whose place is known to within its beam, crosses the surface. It is unsure of
  // one that is long, grazes, or is not over the field.
  Sight Look(const Beam& ray) const;
  // The same for each ray, though it may be unsure of others.
  void LookAlongEach(const Segments& rays, Sight* sights) const;

 private:
  struct Range {
    double low;
    double high;
  };
  template <typename T>
  using SharedRows = std::vector<std::shared_ptr<const T[]>>;

  // Brings the ranges, the bounds and the slope up to date with a rectangle of samples.
  void Measure(size_t column, size_t row, size_t columns, size_t rows);
  // In cells along the ground, and then up.
  Vec3 ToGrid(const Vec3& point) const {
    return {point[axes_[0]] * per_cell_, point[axes_[1]] * per_cell_, point[axes_[2]]};
  }
  Vec3 PointAt(size_t column, size_t row, double height) const;
  double HeightAt(const Vec3& on_grid) const;

  std::array<int, 3> axes_;  // The two of the ground, and up.
  double cell_;
  double per_cell_;
  size_t columns_;
  bool reversed_;  // Corners that run from the first ground axis to the second face the wrong way.
  SharedRows<double> samples_;
  SharedRows<Range> blocks_;  // The range of heights in each square of cells.
  Box3 bounds_;
  double steepest_ = 0;  // At least the difference between any two neighbouring samples.
};

}  // namespace ambit::core
