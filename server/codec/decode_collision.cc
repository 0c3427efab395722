#include "server/codec/decode_collision.h"

#include "core/base/checks.h"
#include "server/codec/columns.h"
#include "server/codec/decode_region.h"
#include "server/codec/headings.h"

namespace ambit::server {
namespace {

absl::Status DecodeCast(const v1::Cast& cast, const core::Space& space, core::Cast& out) {
  out = {.from = ToVector(cast.from()),
         .to = ToVector(cast.to()),
         .radius = ToVector(cast.radius()),
         .body = cast.body(),
         .orientation = ToVector(cast.orientation())};
  ResolveHeadings(out.orientation, space);
  return DecodePlacement("cast.placement", cast.placement(), out.placement);
}

absl::Status DecodeFit(const v1::Fit& fit, const core::Space& space, core::Fit& out) {
  out = {.body = fit.body(),
         .position = ToVector(fit.position()),
         .orientation = ToVector(fit.orientation())};
  ResolveHeadings(out.orientation, space);
  AMBIT_RETURN_IF_ERROR(DecodePlacement("fit.placement", fit.placement(), out.placement));
  if (!fit.has_shape()) return absl::OkStatus();
  return core::Prefixed("fit.shape", DecodeRegion(fit.shape(), space, out.shape.emplace()));
}

core::Pairs DecodePairs(const v1::Pairs& pairs) {
  core::Pairs out{.standing = pairs.standing(), .restart = pairs.restart()};
  if (pairs.has_seconds()) out.seconds = pairs.seconds();
  for (const v1::Layer& layer : pairs.layers()) {
    out.layers.push_back({.tags = layer.tags(), .other_tags = layer.other_tags()});
  }
  return out;
}

}  // namespace

absl::Status DecodeCollision(const v1::Query& query, const core::Space& space,
                             core::Collision& out) {
  switch (query.collision_case()) {
    case v1::Query::kCast:
      return DecodeCast(query.cast(), space, out.emplace<core::Cast>());
    case v1::Query::kFit:
      return DecodeFit(query.fit(), space, out.emplace<core::Fit>());
    case v1::Query::kLineOfSight:
      out = core::LineOfSight{ToVector(query.line_of_sight().targets())};
      break;
    case v1::Query::kCourse:
      out = core::Course{.velocity = ToVector(query.course().velocity()),
                         .seconds = ToVector(query.course().seconds())};
      break;
    case v1::Query::kTouch:
      out = core::Touch{ToVector(query.touch().others())};
      break;
    case v1::Query::kPairs:
      out = DecodePairs(query.pairs());
      break;
    case v1::Query::COLLISION_NOT_SET:
      out = std::monostate();
      break;
  }
  return absl::OkStatus();
}

}  // namespace ambit::server
