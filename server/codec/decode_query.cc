#include "server/codec/decode_query.h"

#include <algorithm>
#include <optional>

#include "core/base/checks.h"
#include "server/codec/columns.h"
#include "server/codec/decode_collision.h"
#include "server/codec/decode_region.h"
#include "server/codec/decode_track.h"
#include "server/codec/enums.h"

namespace ambit::server {
namespace {

core::Fields DecodeFields(const v1::Fields& fields) {
  return {.positions = fields.positions(),
          .radii = fields.radii(),
          .tags = fields.tags(),
          .distances = fields.distances(),
          .velocities = fields.velocities(),
          .orientations = fields.orientations(),
          .bodies = fields.bodies(),
          .contacts = fields.contacts(),
          .groups = fields.groups(),
          .phases = fields.phases(),
          .sights = fields.sights(),
          .visible_ranges = fields.visible_ranges(),
          .tracks = fields.tracks(),
          .places = fields.places(),
          .line_offsets = fields.line_offsets()};
}

core::Moment DecodeMoment(const v1::Moment& moment) {
  using Past = core::Moment::Past;
  const double ahead = moment.ahead();
  if (moment.has_version())
    return {.past = Past::kVersion, .number = moment.version(), .ahead = ahead};
  if (moment.has_frame()) return {.past = Past::kFrame, .number = moment.frame(), .ahead = ahead};
  if (moment.has_time()) return {.past = Past::kTime, .time = moment.time(), .ahead = ahead};
  return {.ahead = ahead};
}

}  // namespace

absl::Status DecodeQuery(const v1::Query& query, const core::Space& space, core::Query& out) {
  using core::Order;
  out.anchors = ToVector(query.anchors());
  out.questions =
      query.has_questions() ? query.questions() : std::max<size_t>(out.anchors.size(), 1);
  out.include_anchor = query.include_anchor();
  out.conservative = query.conservative();
  out.distance_from = ToVector(query.distance_from());
  out.limit = query.has_limit() ? std::optional(query.limit()) : std::nullopt;
  out.count_only = query.count_only();
  out.fields = DecodeFields(query.fields());
  out.max_distance = ToVector(query.max_distance());
  out.moment = DecodeMoment(query.moment());
  AMBIT_RETURN_IF_ERROR(
      DecodeEnum("order", query.order(), {Order::kAny, Order::kId, Order::kDistance}, out.order));
  AMBIT_RETURN_IF_ERROR(DecodeCollision(query, space, out.collision));
  out.race = DecodeRace(query);
  out.narrow_ids = true;
  const bool needs_region = query.collision_case() == v1::Query::COLLISION_NOT_SET &&
                            query.race_case() == v1::Query::RACE_NOT_SET;
  if (!query.has_region() && !needs_region) {
    out.region = {};
    return absl::OkStatus();
  }
  return core::Prefixed("region", DecodeRegion(query.region(), space, out.region));
}

}  // namespace ambit::server
