#pragma once

#include <cstdint>

#include "core/body/rotation.h"
#include "core/level/geometry.h"
#include "core/schema/level.h"

namespace ambit::core {

// Where a geometry is placed. Searches go by its own coordinates, but every test is made on corners
// that have been placed, so that two obstacles with equal corners leave no gap.
class Pose {
 public:
  Pose() = default;
  // `bounds` are the geometry's.
  Pose(const ObstacleFields& fields, int dimensions, const Box3& bounds);

  Vec3 Place(const Vec3& point) const {
    if (!turns_or_scales_) return point + position_;
    const Vec3 scaled = point * scale_;
    return Vec3{Dot(rows_[0], scaled), Dot(rows_[1], scaled), Dot(rows_[2], scaled)} + position_;
  }
  // Holds every placed triangle whose own corners are in the box.
  Box3 Place(const Box3& box) const;
  // Meets a triangle's own corners wherever `beam` meets the placed ones.
  Beam Unplace(const Beam& beam) const {
    const double rounding =
        kRounding * (Magnitude(beam.from) + Magnitude(beam.travel) + Magnitude(beam.half) + reach_);
    const Beam moved = {beam.from - position_, beam.travel, beam.half + Vec3::All(rounding)};
    return turns_or_scales_ ? Unturn(moved) : moved;
  }
  // The same for a point. If its result is in `area`, it is out by less than ErrorIn() that.
  Vec3 Unplace(const Vec3& point) const {
    return turns_or_scales_ ? Unturn(point - position_) : point - position_;
  }
  double ErrorIn(const Box3& area) const {
    return 16 * kRounding * (area.magnitude() + reach_ / scale_);
  }

 private:
  // Far more than placing a point can be out by, as a share of the values involved.
  static constexpr double kRounding = 0x1p-45;

  Beam Unturn(const Beam& beam) const;
  Vec3 Unturn(const Vec3& vector) const {
    return (rows_[0] * vector[0] + rows_[1] * vector[1] + rows_[2] * vector[2]) * (1 / scale_);
  }

  Vec3 position_{};
  double reach_ = 0;  // The magnitude of the position and of the scaled geometry together.
  bool turns_or_scales_ = false;
  double scale_ = 1;
  std::array<Vec3, 3> rows_{};
};

struct Obstacle {
  EntityId id = 0;
  uint32_t slot = 0;  // Of its geometry, in its level.
  Pose pose;
  ObstacleFields fields;
  Box3 bounds;
};

enum class Where : uint8_t { kOutside, kOnSurface, kInside };

// An obstacle with its geometry, as one version of a level has them.
struct Placed {
  Triangle triangle(uint32_t index) const {
    const Triangle own = geometry.triangle(index);
    return {obstacle.pose.Place(own[0]), obstacle.pose.Place(own[1]), obstacle.pose.Place(own[2])};
  }
  // As in Bvh, for a beam in the world's coordinates.
  bool Search(const Beam& beam, Bvh::Visit visit) const {
    return geometry.Search(obstacle.pose.Unplace(beam), visit);
  }
  bool SearchInOrder(const Beam& beam, const double& until, Bvh::Visit visit) const {
    return geometry.SearchInOrder(obstacle.pose.Unplace(beam), until, visit);
  }

  // Exact. Every point is outside what is not a solid.
  Where Locate(const Vec3& point) const;

  const Obstacle& obstacle;
  const Geometry& geometry;
  uint32_t key;  // For Level::At().
};

// Where something meets an obstacle.
struct ObstacleHit {
  const Obstacle* obstacle = nullptr;
  double fraction = 0;
  Vec3 point{};
  Vec3 normal{};  // Out of the surface, on the side that was met.
  double depth = 0;
  uint32_t sphere = 0;  // Of the body that met it.
};

}  // namespace ambit::core
