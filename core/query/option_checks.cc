#include "core/query/option_checks.h"

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {

absl::Status RefuseIf(bool wrong, std::string_view field, std::string_view cause) {
  return wrong ? FieldError(field, cause) : absl::OkStatus();
}

absl::Status CheckNoRegionOptions(const Query& query, const char* kind) {
  const auto refuse = [kind](std::string_view field) {
    return FieldError(field, absl::StrCat("a ", kind, " question does not take this"));
  };
  if (query.order != Order::kAny) return refuse("order");
  if (query.conservative) return refuse("conservative");
  if (query.include_anchor) return refuse("include_anchor");
  if (query.fields.distances) return refuse("fields.distances");
  if (!query.max_distance.empty()) return refuse("max_distance");
  return query.distance_from.empty() ? absl::OkStatus() : refuse("distance_from");
}

}  // namespace ambit::core
