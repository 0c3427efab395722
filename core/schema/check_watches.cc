#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/schema/checks.h"

namespace ambit::core {
namespace {

absl::Status CheckBands(const Watches& watches) {
  const std::vector<double>& bands = watches.bands;
  if (bands.size() > kMaxBands) {
    return FieldError("bands",
                      absl::StrCat("has ", bands.size(), " values, but may have ", kMaxBands));
  }
  for (size_t i = 1; i < bands.size(); ++i) {
    if (bands[i] > bands[i - 1]) continue;
    return FieldError("bands", absl::StrCat("must rise, but ", RealText(bands[i]), " follows ",
                                            RealText(bands[i - 1])));
  }
  if (watches.member_bands.empty()) return absl::OkStatus();
  AMBIT_RETURN_IF_ERROR(CheckSize({.name = "member_bands"}, watches.member_bands.size(),
                                  {.ids = watches.members.ids}));
  for (const uint32_t band : watches.member_bands) {
    if (band <= kMaxBands) continue;
    return FieldError("member_bands", absl::StrCat(band, " is above the last band, ", kMaxBands));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckTemplate(const Watches& watches, int dimensions, const Limits& limits,
                           Expressions expressions) {
  const size_t count = watches.keys.size();
  if (!watches.anchors.empty() && watches.anchors.size() != count) {
    return FieldError("anchors", absl::StrCat("has ", watches.anchors.size(),
                                              " ids, but there are ", count, " keys"));
  }
  const ColumnUse use{dimensions, count, watches.anchors.size() == count};
  AMBIT_RETURN_IF_ERROR(CheckRegion(watches.region, use, "region", expressions));
  AMBIT_RETURN_IF_ERROR(CheckListedIds("region", watches.region, limits));
  if (watches.stay) {
    AMBIT_RETURN_IF_ERROR(CheckRegion(*watches.stay, use, "stay", expressions));
    AMBIT_RETURN_IF_ERROR(CheckListedIds("stay", *watches.stay, limits));
  }
  AMBIT_RETURN_IF_ERROR(CheckFields(watches, use));
  AMBIT_RETURN_IF_ERROR(Prefixed("always.", CheckIdLists(watches.always, count)));
  AMBIT_RETURN_IF_ERROR(Prefixed("members.", CheckIdLists(watches.members, count)));
  AMBIT_RETURN_IF_ERROR(CheckListSize("always.ids", watches.always.ids.size(), limits));
  // One list for all is gone through for each watch.
  const IdLists& members = watches.members;
  AMBIT_RETURN_IF_ERROR(CheckListSize(
      "members.ids", members.ids.size() * (members.counts.empty() ? count : 1), limits));
  AMBIT_RETURN_IF_ERROR(CheckBands(watches));
  const bool measures = !watches.bands.empty() ||
                        std::ranges::any_of(watches.cap, [](uint32_t cap) { return cap > 0; });
  return RefuseIf(measures && watches.distance_from.empty() && !use.has_anchors, "distance_from",
                  "a cap or bands need a point or an anchor to measure from");
}

absl::Status CheckWatches(std::span<const Watches> watches, int dimensions, const Limits& limits) {
  return CheckEach("watches", watches,
                   [&](const Watches& each) { return CheckTemplate(each, dimensions, limits); });
}

}  // namespace ambit::core
