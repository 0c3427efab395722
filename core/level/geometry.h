#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/base/dimensions.h"
#include "core/level/bvh.h"
#include "core/level/height_field.h"
#include "core/level/triangle.h"
#include "core/schema/values.h"

namespace ambit::core {

// A geometry as triangles, in its own coordinates. Those of a box or a polygon are its surface,
// facing outward. In 2 dimensions each side has one upright triangle, whose first two corners are
// its ends. Immutable.
class Geometry {
 public:
  // Builds a definition that has been checked, unless the process already has one of that shape.
  // Threads: safe.
  static std::shared_ptr<const Geometry> Share(const GeometryDefinition& definition,
                                               const Space& space);

  Geometry(GeometryDefinition definition, const Space& space);
  // Requires a height field that holds the rectangle.
  Geometry(const Geometry& field, const Heights& heights);

  // With no name. A mesh whose triangles shared few vertices has had the equal ones joined.
  GeometryDefinition Definition() const;

  bool is_solid() const { return !surface_.triangles.empty(); }
  const HeightField* field() const { return field_ ? &*field_ : nullptr; }
  const Bvh& bvh() const { return bvh_; }  // Of any geometry but a height field.
  size_t triangles() const { return field_ ? field_->triangles() : indexes_.size() / 3; }
  const Box3& bounds() const { return field_ ? field_->bounds() : bvh_.bounds(); }

  Triangle triangle(uint32_t index) const {
    if (field_) return field_->triangle(index);
    const uint32_t* const corners = &indexes_[size_t{3} * index];
    const auto corner = [&](int i) { return Vec3::Of(vertices_ + size_t{3} * corners[i]); };
    return {corner(0), corner(definition_.flipped ? 2 : 1), corner(definition_.flipped ? 1 : 2)};
  }
  // Requires any geometry but a height field.
  void Prefetch(uint32_t index) const {
    for (const uint32_t corner : indexes_.subspan(size_t{3} * index, 3)) {
      __builtin_prefetch(vertices_ + size_t{3} * corner + 1);
    }
  }

  // As in Bvh, for triangles.
  bool Search(const Beam& beam, Bvh::Visit visit) const {
    return field_ ? field_->Search(beam, 1, visit) : bvh_.Search(beam, visit);
  }
  bool SearchInOrder(const Beam& beam, const double& until, Bvh::Visit visit) const {
    return field_ ? field_->Search(beam, until, visit) : bvh_.SearchInOrder(beam, until, visit);
  }

 private:
  Space space_;
  GeometryDefinition definition_;  // Without its heights.
  GeometryDefinition surface_;     // A solid's, as a mesh.
  std::optional<HeightField> field_;
  // Those of `definition_` or `surface_`.
  const double* vertices_ = nullptr;
  std::span<const uint32_t> indexes_;
  Bvh bvh_;
};

}  // namespace ambit::core
