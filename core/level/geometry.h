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
  size_t triangles() const { return field_ ? field_->triangles() : indexes_.size() / 3; }
  const Box3& bounds() const { return field_ ? field_->bounds() : bvh_.bounds(); }

  struct Mesh {
    std::array<const double*, 3> corners(uint32_t index) const {
      const auto corner = [&](size_t i) {
        return vertices + size_t{3} * indexes[size_t{3} * index + i];
      };
      return {corner(0), corner(1 + flipped), corner(2 - flipped)};
    }

    const double* vertices;
    const uint32_t* indexes;
    size_t flipped;  // 0 or 1.
  };
  // These two are of any geometry but a height field.
  Mesh mesh() const { return {vertices_, indexes_.data(), definition_.flipped ? 1U : 0U}; }
  const Bvh& bvh() const { return bvh_; }

  Triangle triangle(uint32_t index) const {
    if (field_) return field_->triangle(index);
    const auto [a, b, c] = mesh().corners(index);
    return {Vec3::Of(a), Vec3::Of(b), Vec3::Of(c)};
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
