#include "client/cpp/src/encode_query.h"

#include "ambit/v1/tick.pb.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/encode_region.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/template_columns.h"

namespace ambit::internal {

Result<size_t> Access::QueryEncoder::Append(const Query& query, size_t dimensions,
                                            std::string& bytes) {
  v1::TickRequest request;
  v1::Query& out = *request.add_queries();
  TemplateColumns columns(dimensions);
  if (query.anchors_) AMBIT_TRY(columns.AddAnchors(*query.anchors_, *out.mutable_anchors()));
  AMBIT_TRY(Prefixed("region", EncodeRegion(query.region_, columns, *out.mutable_region())));

  const bool by_distance = query.order_ == Query::Order::kDistance;
  if (query.distance_from_) {
    AMBIT_TRY(
        columns.AddPoints("distance_from", *query.distance_from_, *out.mutable_distance_from()));
  } else if ((by_distance || query.distances_) && !query.anchors_) {
    return Invalid("distance_from", "distances need a point or an anchor; use From() or For()");
  }
  if (by_distance) out.set_order(v1::ORDER_DISTANCE);
  if (query.order_ == Query::Order::kId) out.set_order(v1::ORDER_ID);
  if (query.limit_) out.set_limit(*query.limit_);
  out.set_include_anchor(query.include_anchor_);
  out.set_conservative(query.conservative_);
  out.set_count_only(query.count_only_);
  v1::Fields& fields = *out.mutable_fields();
  fields.set_positions(query.positions_);
  fields.set_radii(query.radii_);
  fields.set_tags(query.tags_);
  fields.set_distances(query.distances_);

  if (columns.questions() == 0) {
    // On the wire, an empty column looks like a missing one. The query only has to keep its place.
    out.Clear();
    out.mutable_region()->mutable_any_of();
  }
  out.set_questions(static_cast<uint32_t>(columns.questions()));
  if (request.ByteSizeLong() > kMaxQueryBytes) return Invalid("query", "is larger than 250 MiB");
  request.AppendToString(&bytes);
  return columns.questions();
}

}  // namespace ambit::internal
