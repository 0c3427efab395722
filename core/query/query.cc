#include "core/query/query.h"

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

absl::Status CheckMoment(const Moment& moment) {
  if (const std::string problem = RealProblem(moment.time, Sign::kAny); !problem.empty()) {
    return FieldError("moment.time", problem);
  }
  const std::string problem = RealProblem(moment.ahead, Sign::kNonNegative);
  return problem.empty() ? absl::OkStatus() : FieldError("moment.ahead", problem);
}

}  // namespace

absl::Status CheckQuery(const Query& query, int dimensions) {
  if (!query.anchors.empty() && query.anchors.size() != query.questions) {
    return FieldError("anchors", absl::StrCat("has ", query.anchors.size(), " ids, but there are ",
                                              query.questions, " questions"));
  }
  const bool has_anchors = query.anchors.size() == query.questions;
  AMBIT_RETURN_IF_ERROR(CheckRegion(query.region, {dimensions, query.questions, has_anchors}));
  AMBIT_RETURN_IF_ERROR(CheckMoment(query.moment));
  const bool collides = !std::holds_alternative<std::monostate>(query.collision);
  const bool races = !std::holds_alternative<std::monostate>(query.race);
  if (collides && races) {
    return FieldError("race", "cannot be asked together with a collision question");
  }
  if (query.fields.contacts && !collides) {
    return FieldError("fields.contacts", "only a collision question has contacts");
  }

  if (!query.max_distance.empty()) {
    AMBIT_RETURN_IF_ERROR(
        CheckTemplateSize("max_distance", query.max_distance.size(), query.questions));
    AMBIT_RETURN_IF_ERROR(CheckReals("max_distance", query.max_distance, Sign::kNonNegative));
  }
  if (query.distance_from.empty()) {
    if (has_anchors || collides || races || !query.MeasuresDistance()) return absl::OkStatus();
    return FieldError("distance_from", "distances need a point or an anchor to be measured from");
  }
  AMBIT_RETURN_IF_ERROR(
      CheckTemplateSize("distance_from", query.distance_from.size(), query.questions, dimensions));
  return CheckReals("distance_from", query.distance_from, Sign::kAny);
}

}  // namespace ambit::core
