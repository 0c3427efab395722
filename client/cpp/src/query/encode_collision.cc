#include "client/cpp/src/query/encode_collision.h"

#include <string>
#include <variant>

#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/query/encode_region.h"
#include "client/cpp/src/query/option_checks.h"

namespace ambit::internal {
namespace {

struct CollisionEncoder {
  Status operator()(std::monostate) const {
    return Forbid({{"fields.contacts", query.contacts}}, "a query of a region alone");
  }

  Status operator()(const CastSpec& cast) const {
    v1::Cast& wire = *out.mutable_cast();
    AMBIT_TRY(Place("cast.placement", cast.placement, wire));
    AMBIT_TRY(columns.Add("cast.from", Role::kPoint, cast.from, *wire.mutable_from()));
    AMBIT_TRY(columns.Add("cast.to", Role::kPoint, cast.to, *wire.mutable_to()));
    if (cast.body) {
      AMBIT_TRY(Forbid({{"cast.radius", cast.radius.has_value()}}, "a body"));
      return Prefixed("cast.", AddBody(*cast.body, cast.orientation, wire));
    }
    if (!cast.radius) return {};
    return columns.Add("cast.radius", Role::kLength, *cast.radius, *wire.mutable_radius());
  }

  Status operator()(const LineOfSightSpec& sight) const {
    return columns.Add("line_of_sight.targets", sight.targets,
                       *out.mutable_line_of_sight()->mutable_targets());
  }

  Status operator()(const CourseSpec& course) const {
    v1::Course& wire = *out.mutable_course();
    AMBIT_TRY(
        columns.Add("course.velocity", Role::kPoint, course.velocity, *wire.mutable_velocity()));
    return columns.Add("course.seconds", Role::kLength, course.seconds, *wire.mutable_seconds());
  }

  Status operator()(const FitShapeSpec& fit) const {
    AMBIT_TRY(Forbid({{"fields.contacts", query.contacts}}, "Fit"));
    const Shape shape = query.fit_placement == Placement::kTurned     ? Turned(fit.shape)
                        : query.fit_placement == Placement::kAnchored ? Anchored(fit.shape)
                                                                      : fit.shape;
    v1::Region& wire = *out.mutable_fit()->mutable_shape();
    AMBIT_TRY(Prefixed("fit.shape", EncodeRegion(shape, columns, wire)));
    return Forbid({{"fit.shape.track_range", wire.has_track_range()}}, "Fit");
  }

  Status operator()(const FitBodySpec& fit) const {
    AMBIT_TRY(Forbid({{"fields.contacts", query.contacts}}, "Fit"));
    v1::Fit& wire = *out.mutable_fit();
    AMBIT_TRY(Place("fit.placement", query.fit_placement, wire));
    AMBIT_TRY(columns.Add("fit.position", Role::kPoint, fit.position, *wire.mutable_position()));
    return Prefixed("fit.", AddBody(fit.body, fit.orientation, wire));
  }

  Status operator()(const TouchSpec& touch) const {
    return columns.Add("touch.others", touch.others, *out.mutable_touch()->mutable_others());
  }

  Status operator()(const PairsSpec& pairs) const {
    AMBIT_TRY(CheckPairsOptions(pairs));
    v1::Pairs& wire = *out.mutable_pairs();
    if (pairs.layers.size() > kMaxLayers) {
      return Invalid("pairs.layers", "has more than " + std::to_string(kMaxLayers));
    }
    for (const auto& [tags, other_tags] : pairs.layers) {
      v1::Layer& layer = *wire.add_layers();
      layer.set_tags(tags);
      layer.set_other_tags(other_tags);
    }
    if (pairs.seconds) {
      AMBIT_TRY(CheckRadii("pairs.seconds", {&*pairs.seconds, 1}));
      wire.set_seconds(*pairs.seconds);
    }
    wire.set_standing(pairs.standing);
    wire.set_restart(pairs.restart);
    return {};
  }

  Status CheckPairsOptions(const PairsSpec& pairs) const {
    AMBIT_TRY(Forbid({{"anchors", query.anchors.has_value()},
                      {"fields.places", query.places},
                      {"fields.line_offsets", query.line_offsets}},
                     "Pairs"));
    AMBIT_TRY(ForbidEntityFields(query, "Pairs"));
    if (columns.questions() != 1) {
      return Invalid("region", "has a row per question, but Pairs is one question");
    }
    if (pairs.standing == 0) return {};
    return Forbid({{"limit", query.limit.has_value()}, {"count_only", query.count_only}},
                  "a ContactTracker");
  }

  template <typename Wire>
  Status Place(const char* field, Placement placement, Wire& wire) const {
    wire.set_placement(static_cast<v1::Placement>(placement));
    return columns.CheckPlacement(field, placement);
  }

  template <typename Wire>
  Status AddBody(const std::string& name, const OrientationParameter& orientation,
                 Wire& wire) const {
    AMBIT_TRY(CheckName("body", name));
    wire.set_body(name);
    return columns.Add("orientation", Role::kOrientation, orientation, *wire.mutable_orientation());
  }

  const QuerySpec& query;
  TemplateColumns& columns;
  v1::Query& out;
};

}  // namespace

Status EncodeCollision(const QuerySpec& query, TemplateColumns& columns, v1::Query& out) {
  if (!std::holds_alternative<std::monostate>(query.collision)) {
    AMBIT_TRY(ForbidRegionOptions(query, "a collision query"));
  }
  return std::visit(CollisionEncoder{query, columns, out}, query.collision);
}

}  // namespace ambit::internal
