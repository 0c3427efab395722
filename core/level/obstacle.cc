#include "core/level/obstacle.h"

#include "core/level/determinants.h"

namespace ambit::core {
namespace {

// Whether the triangle holds a point that is nudged along y, and by far less along z, as seen along
// x. Of the triangles about an edge or a corner, it is then in those that it truly is in.
bool CoversNudged(const Triangle& triangle, const Vec3& point, int facing) {
  for (int i = 0; i < 3; ++i) {
    const Vec3& a = triangle[i];
    const Vec3& b = triangle[(i + 1) % 3];
    int side = SignOf(SignedArea(a, b, point, 0));
    if (side == 0) side = SignOf(a[2] != b[2] ? a[2] - b[2] : b[1] - a[1]);
    if (side != facing) return false;
  }
  return true;
}

// Requires a point in the triangle's plane.
bool LiesOn(const Triangle& triangle, const Vec3& point) {
  for (int axis = 0; axis < 3; ++axis) {
    const int facing = SignOf(SignedArea(triangle[0], triangle[1], triangle[2], axis));
    if (facing != 0) return Covers(triangle, point, axis, facing);
  }
  return false;
}

}  // namespace

Pose::Pose(const ObstacleFields& fields, int dimensions, const Box3& bounds)
    : position_{fields.position},
      reach_(Magnitude(position_) + fields.scale * bounds.magnitude()),
      scale_(fields.scale) {
  Orientation turn = fields.orientation;
  if (dimensions == 2) turn[1] = turn[2] = 0;
  const Rotation rotation(turn.data());
  turns_or_scales_ = rotation.turns() || scale_ != 1;
  for (int axis = 0; axis < 3; ++axis) rows_[axis] = {rotation.row(axis)};
}

Box3 Pose::Place(const Box3& box) const {
  const Vec3 center = Place(box.center());
  const Vec3 own = box.half() * scale_;
  const Vec3 half = {Dot(Abs(rows_[0]), own), Dot(Abs(rows_[1]), own), Dot(Abs(rows_[2]), own)};
  return Box3{center - half, center + half}.Grown(kRounding * reach_);
}

Beam Pose::Unturn(const Beam& beam) const {
  const Vec3 half =
      Abs(rows_[0]) * beam.half[0] + Abs(rows_[1]) * beam.half[1] + Abs(rows_[2]) * beam.half[2];
  return {Unturn(beam.from), Unturn(beam.travel), half * (1 / scale_)};
}

// Counts the faces that lie beyond the point along x.
Where Placed::Locate(const Vec3& point) const {
  if (!geometry.is_solid() || !obstacle.bounds.Holds(point)) return Where::kOutside;
  bool inside = false;
  const Beam onward = Beam::Along(point, {obstacle.bounds.hi[0], point[1], point[2]});
  const bool on_surface = Search(onward, [&](uint32_t index) {
    const Triangle face = triangle(index);
    const int side = SignOf(SignedVolume(face[0], face[1], face[2], point));
    if (side == 0) return LiesOn(face, point);
    const int facing = SignOf(SignedArea(face[0], face[1], face[2], 0));
    inside ^= side == -facing && CoversNudged(face, point, facing);
    return false;
  });
  return on_surface ? Where::kOnSurface : inside ? Where::kInside : Where::kOutside;
}

}  // namespace ambit::core
