#include "client/cpp/src/query/encode_shape.h"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "client/cpp/src/checks.h"
#include "client/cpp/src/tick/track_checks.h"

namespace ambit::internal {
namespace {

template <typename Wire>
struct Field {
  const char* name;
  Role role;
  TemplateColumns::Out<double>* (Wire::*column)();
};

struct ShapeEncoder {
  template <typename Wire>
  Status Encode(const char* placement_field, Wire& out,
                std::initializer_list<Field<Wire>> fields) const {
    AMBIT_TRY(columns.CheckPlacement(placement_field, shape.placement));
    out.set_test(static_cast<v1::Test>(shape.test));
    out.set_placement(static_cast<v1::Placement>(shape.placement));
    const Field<Wire>* field = fields.begin();
    for (const auto& column : shape.columns) {
      if (column)
        AMBIT_TRY(columns.Add(field->name, field->role, *column, *(out.*field->column)()));
      ++field;
    }
    return {};
  }

  const ShapePart& shape;
  TemplateColumns& columns;
};

// Either corner may be shared by every question.
Status CheckNotInverted(const v1::Box& box, size_t dimensions) {
  const std::span lo(box.lo().data(), box.lo().size());
  const std::span hi(box.hi().data(), box.hi().size());
  if (lo.empty() || hi.empty()) return {};
  const size_t values = std::max(lo.size(), hi.size());
  for (size_t row = 0; row < values; row += dimensions) {
    const double* low = &lo[lo.size() == values ? row : 0];
    const double* high = &hi[hi.size() == values ? row : 0];
    for (size_t axis = 0; axis < dimensions; ++axis) {
      if (low[axis] <= high[axis]) continue;
      const std::string question =
          values > dimensions ? " (question " + std::to_string(row / dimensions) + ")" : "";
      return Invalid("box.lo", "is above hi on axis " + std::to_string(axis) + question);
    }
  }
  return {};
}

Status EncodeTrackRange(const ShapeEncoder& encoder, v1::TrackRange& out) {
  const auto& [range, columns] = encoder;
  if (!range.track.empty()) {
    AMBIT_TRY(CheckTrackName("track_range.track", range.track, columns.dimensions()));
  } else if (range.placement == Placement::kFixed) {
    return Invalid("track_range.track", "needs a name, unless the range is Anchored()");
  }
  out.set_track(range.track);
  out.set_whole_family(range.whole_family);
  if (range.distances) {
    AMBIT_TRY(columns.Add("track_range.distances", *range.distances, *out.mutable_distances(), 2));
  }
  return encoder.Encode("track_range.placement", out,
                        {{"track_range.alongs", Role::kPair, &v1::TrackRange::mutable_alongs},
                         {"track_range.cross", Role::kRange, &v1::TrackRange::mutable_cross}});
}

}  // namespace

Status EncodeShape(const ShapePart& shape, TemplateColumns& columns, v1::Region& out) {
  const ShapeEncoder encoder{shape, columns};
  switch (shape.form) {
    case Form::kSphere:
      return encoder.Encode("sphere.placement", *out.mutable_sphere(),
                            {{"sphere.center", Role::kPoint, &v1::Sphere::mutable_center},
                             {"sphere.radius", Role::kLength, &v1::Sphere::mutable_radius}});
    case Form::kBox:
      AMBIT_TRY(encoder.Encode("box.placement", *out.mutable_box(),
                               {{"box.lo", Role::kPoint, &v1::Box::mutable_lo},
                                {"box.hi", Role::kPoint, &v1::Box::mutable_hi}}));
      return CheckNotInverted(out.box(), columns.dimensions());
    case Form::kCone:
      return encoder.Encode("cone.placement", *out.mutable_cone(),
                            {{"cone.apex", Role::kPoint, &v1::Cone::mutable_apex},
                             {"cone.direction", Role::kDirection, &v1::Cone::mutable_direction},
                             {"cone.half_angle", Role::kHalfAngle, &v1::Cone::mutable_half_angle},
                             {"cone.range", Role::kLength, &v1::Cone::mutable_range}});
    case Form::kCapsule:
      return encoder.Encode("capsule.placement", *out.mutable_capsule(),
                            {{"capsule.from", Role::kPoint, &v1::Capsule::mutable_from},
                             {"capsule.to", Role::kPoint, &v1::Capsule::mutable_to},
                             {"capsule.radius", Role::kLength, &v1::Capsule::mutable_radius}});
    case Form::kOrientedBox:
      return encoder.Encode(
          "oriented_box.placement", *out.mutable_oriented_box(),
          {{"oriented_box.center", Role::kPoint, &v1::OrientedBox::mutable_center},
           {"oriented_box.half_extents", Role::kExtents, &v1::OrientedBox::mutable_half_extents},
           {"oriented_box.orientation", Role::kOrientation,
            &v1::OrientedBox::mutable_orientation}});
    case Form::kCircle:
      return encoder.Encode("circle.placement", *out.mutable_circle(),
                            {{"circle.center", Role::kGroundPoint, &v1::Circle::mutable_center},
                             {"circle.radius", Role::kLength, &v1::Circle::mutable_radius},
                             {"circle.height", Role::kHeight, &v1::Circle::mutable_height}});
    case Form::kSector:
      return encoder.Encode(
          "sector.placement", *out.mutable_sector(),
          {{"sector.center", Role::kGroundPoint, &v1::Sector::mutable_center},
           {"sector.direction", Role::kGroundDirection, &v1::Sector::mutable_direction},
           {"sector.half_angle", Role::kHalfAngle, &v1::Sector::mutable_half_angle},
           {"sector.radius", Role::kLength, &v1::Sector::mutable_radius},
           {"sector.height", Role::kHeight, &v1::Sector::mutable_height}});
    case Form::kPolygon:
      return encoder.Encode("polygon.placement", *out.mutable_polygon(),
                            {{"polygon.corners", Role::kCorners, &v1::Polygon::mutable_corners},
                             {"polygon.height", Role::kHeight, &v1::Polygon::mutable_height}});
    case Form::kTrackRange:
      return EncodeTrackRange(encoder, *out.mutable_track_range());
  }
  Abort("a shape has no form");
}

}  // namespace ambit::internal
