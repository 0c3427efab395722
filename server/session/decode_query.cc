#include "server/session/decode_query.h"

#include <algorithm>
#include <optional>

#include "core/base/checks.h"
#include "server/session/columns.h"
#include "server/session/decode_region.h"
#include "server/session/enums.h"

namespace ambit::server {

absl::Status DecodeQuery(const v1::Query& query, int dimensions, core::Query& out) {
  using core::Order;
  out.anchors = ToVector(query.anchors());
  out.questions =
      query.has_questions() ? query.questions() : std::max<size_t>(out.anchors.size(), 1);
  out.include_anchor = query.include_anchor();
  out.conservative = query.conservative();
  out.distance_from = ToVector(query.distance_from());
  out.limit = query.has_limit() ? std::optional(query.limit()) : std::nullopt;
  out.count_only = query.count_only();
  out.fields = {.positions = query.fields().positions(),
                .radii = query.fields().radii(),
                .tags = query.fields().tags(),
                .distances = query.fields().distances()};
  AMBIT_RETURN_IF_ERROR(
      DecodeEnum("order", query.order(), {Order::kAny, Order::kId, Order::kDistance}, out.order));
  return core::Prefixed("region", DecodeRegion(query.region(), dimensions, out.region));
}

}  // namespace ambit::server
