#include "core/query/query.h"

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {

absl::Status CheckQuery(const Query& query, int dimensions) {
  if (!query.anchors.empty() && query.anchors.size() != query.questions) {
    return FieldError("anchors", absl::StrCat("has ", query.anchors.size(), " ids, but there are ",
                                              query.questions, " questions"));
  }
  const bool has_anchors = query.anchors.size() == query.questions;
  AMBIT_RETURN_IF_ERROR(CheckRegion(query.region, {dimensions, query.questions, has_anchors}));

  if (query.distance_from.empty()) {
    if (has_anchors || !query.MeasuresDistance()) return absl::OkStatus();
    return FieldError("distance_from", "distances need a point or an anchor to be measured from");
  }
  AMBIT_RETURN_IF_ERROR(
      CheckTemplateSize("distance_from", query.distance_from.size(), query.questions, dimensions));
  return CheckReals("distance_from", query.distance_from, Sign::kAny);
}

}  // namespace ambit::core
