#include "client/cpp/src/query/encode_query.h"

#include <variant>

#include "ambit/v1/tick.pb.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/query/encode_collision.h"
#include "client/cpp/src/query/encode_race.h"
#include "client/cpp/src/query/encode_region.h"
#include "client/cpp/src/query/template_columns.h"

namespace ambit::internal {
namespace {

Status EncodeDistances(const QuerySpec& query, TemplateColumns& columns, v1::Query& out) {
  if (query.max_distance) {
    AMBIT_TRY(columns.Add("max_distance", Role::kLength, *query.max_distance,
                          *out.mutable_max_distance()));
  }
  if (query.distance_from) {
    return columns.Add("distance_from", Role::kPoint, *query.distance_from,
                       *out.mutable_distance_from());
  }
  const bool measures = query.order == Order::kDistance || query.distances || query.max_distance;
  if (!measures || query.anchors) return {};
  return Invalid("distance_from", "distances need a point or an anchor; use From() or For()");
}

Status EncodeMoment(const QuerySpec& query, v1::Query& out) {
  if (const auto* version = std::get_if<QuerySpec::Version>(&query.past)) {
    out.mutable_moment()->set_version(version->number);
  } else if (const auto* frame = std::get_if<QuerySpec::Frame>(&query.past)) {
    out.mutable_moment()->set_frame(frame->number);
  } else if (const auto* time = std::get_if<QuerySpec::Time>(&query.past)) {
    AMBIT_TRY(CheckCoordinates("moment.time", std::span(&time->seconds, 1)));
    out.mutable_moment()->set_time(time->seconds);
  }
  if (query.ahead != 0) out.mutable_moment()->set_ahead(query.ahead);
  return CheckRadii("moment.ahead", {&query.ahead, 1});
}

void EncodeOptions(const QuerySpec& query, v1::Query& out) {
  out.set_order(static_cast<v1::Order>(query.order));
  if (query.limit) out.set_limit(*query.limit);
  out.set_include_anchor(query.include_anchor);
  out.set_conservative(query.conservative);
  out.set_count_only(query.count_only);
  v1::Fields& fields = *out.mutable_fields();
  fields.set_positions(query.positions);
  fields.set_radii(query.radii);
  fields.set_tags(query.tags);
  fields.set_distances(query.distances);
  fields.set_velocities(query.velocities);
  fields.set_orientations(query.orientations);
  fields.set_bodies(query.bodies);
  fields.set_contacts(query.contacts);
  fields.set_groups(query.groups);
  fields.set_phases(query.phases);
  fields.set_sights(query.sights);
  fields.set_visible_ranges(query.visible_ranges);
  fields.set_tracks(query.tracks);
  fields.set_places(query.places);
  fields.set_line_offsets(query.line_offsets);
}

}  // namespace

Result<size_t> AppendQuery(const QuerySpec& query, size_t dimensions, std::string& bytes) {
  v1::TickRequest request;
  v1::Query& out = *request.add_queries();
  TemplateColumns columns(dimensions, query.anchors.has_value());
  if (query.anchors) AMBIT_TRY(columns.Add("anchors", *query.anchors, *out.mutable_anchors()));
  if (query.region) {
    AMBIT_TRY(Prefixed("region", EncodeRegion(*query.region, columns, *out.mutable_region())));
  } else if (std::holds_alternative<std::monostate>(query.race)) {
    out.mutable_region()->mutable_all_of();
  }
  AMBIT_TRY(EncodeRace(query, columns, out));
  AMBIT_TRY(EncodeCollision(query, columns, out));
  AMBIT_TRY(EncodeDistances(query, columns, out));
  AMBIT_TRY(EncodeMoment(query, out));
  EncodeOptions(query, out);

  if (columns.questions() == 0) {
    // On the wire, an empty column looks like a missing one. The query only has to keep its place.
    out.Clear();
    out.mutable_region()->mutable_any_of();
  } else if (query.anchors && !query.anchors->per_question) {
    // Anchors are the one column that cannot be shared on the wire.
    out.mutable_anchors()->Resize(static_cast<int>(columns.questions()), query.anchors->values[0]);
  }
  out.set_questions(static_cast<uint32_t>(columns.questions()));
  if (request.ByteSizeLong() > kMaxQueryBytes) return Invalid("query", "is larger than 250 MiB");
  request.AppendToString(&bytes);
  return columns.questions();
}

}  // namespace ambit::internal
