#include "core/watch/watches.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

absl::Status CheckListSize(std::string_view field, size_t ids, const Limits& limits) {
  if (ids <= limits.listed_ids) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(std::string(field), ": lists ", ids,
                                                   " ids, past the limit of ", limits.listed_ids));
}

absl::Status CheckStay(const Region& stay, const RegionUse& use) {
  absl::Status status = CheckRegion(stay, use);
  absl::string_view message = status.message();
  if (!absl::ConsumePrefix(&message, "region")) return status;
  return {status.code(), absl::StrCat("stay", message)};
}

absl::Status CheckBands(const Watches& watches) {
  const std::vector<double>& bands = watches.bands;
  if (bands.size() > kMaxBands) {
    return FieldError("bands",
                      absl::StrCat("has ", bands.size(), " values, but may have ", kMaxBands));
  }
  AMBIT_RETURN_IF_ERROR(CheckReals("bands", bands, Sign::kNonNegative));
  for (size_t i = 1; i < bands.size(); ++i) {
    if (bands[i] > bands[i - 1]) continue;
    return FieldError("bands", absl::StrCat("must rise, but ", RealText(bands[i]), " follows ",
                                            RealText(bands[i - 1])));
  }
  if (watches.member_bands.empty()) return absl::OkStatus();
  AMBIT_RETURN_IF_ERROR(
      CheckColumnSize("member_bands", watches.member_bands.size(), watches.members.ids.size()));
  for (const uint32_t band : watches.member_bands) {
    if (band <= kMaxBands) continue;
    return FieldError("member_bands", absl::StrCat(band, " is above the last band, ", kMaxBands));
  }
  return absl::OkStatus();
}

absl::Status CheckDistanceFrom(const Watches& watches, const RegionUse& use) {
  if (!watches.distance_from.empty()) {
    AMBIT_RETURN_IF_ERROR(CheckTemplateSize("distance_from", watches.distance_from.size(),
                                            use.questions, use.dimensions));
    return CheckReals("distance_from", watches.distance_from, Sign::kAny);
  }
  bool measures = !watches.bands.empty();
  for (const uint32_t cap : watches.cap) measures = measures || cap > 0;
  if (use.has_anchors || !measures) return absl::OkStatus();
  return FieldError("distance_from", "a cap or bands need a point or an anchor to measure from");
}

}  // namespace

absl::Status CheckTemplate(const Watches& watches, int dimensions, const Limits& limits) {
  const size_t count = watches.keys.size();
  if (!watches.anchors.empty() && watches.anchors.size() != count) {
    return FieldError("anchors", absl::StrCat("has ", watches.anchors.size(),
                                              " ids, but there are ", count, " keys"));
  }
  const RegionUse use{dimensions, count, watches.anchors.size() == count};
  AMBIT_RETURN_IF_ERROR(CheckRegion(watches.region, use));
  if (watches.stay) {
    AMBIT_RETURN_IF_ERROR(CheckStay(*watches.stay, use));
  }
  if (!watches.leave_margin.empty()) {
    AMBIT_RETURN_IF_ERROR(CheckTemplateSize("leave_margin", watches.leave_margin.size(), count));
    AMBIT_RETURN_IF_ERROR(CheckReals("leave_margin", watches.leave_margin, Sign::kNonNegative));
  }
  if (!watches.cap.empty()) {
    AMBIT_RETURN_IF_ERROR(CheckTemplateSize("cap", watches.cap.size(), count));
  }
  AMBIT_RETURN_IF_ERROR(Prefixed("always.", CheckIdLists(watches.always, count)));
  AMBIT_RETURN_IF_ERROR(Prefixed("members.", CheckIdLists(watches.members, count)));
  AMBIT_RETURN_IF_ERROR(CheckListedIds("region", watches.region, limits));
  if (watches.stay) {
    AMBIT_RETURN_IF_ERROR(CheckListedIds("stay", *watches.stay, limits));
  }
  AMBIT_RETURN_IF_ERROR(CheckListSize("always.ids", watches.always.ids.size(), limits));
  // One list for all is gone through for each watch.
  const IdLists& members = watches.members;
  AMBIT_RETURN_IF_ERROR(CheckListSize(
      "members.ids", members.ids.size() * (members.counts.empty() ? count : 1), limits));
  AMBIT_RETURN_IF_ERROR(CheckBands(watches));
  return CheckDistanceFrom(watches, use);
}

absl::Status CheckListedIds(std::string_view field, const Region& region, const Limits& limits) {
  if (const auto* lists = std::get_if<IdLists>(&region.part)) {
    return CheckListSize(field, lists->ids.size(), limits);
  }
  for (const Region& operand : OperandsOf(region)) {
    AMBIT_RETURN_IF_ERROR(CheckListedIds(field, operand, limits));
  }
  return absl::OkStatus();
}

absl::Status CheckWatches(std::span<const Watches> watches, int dimensions, const Limits& limits) {
  for (size_t i = 0; i < watches.size(); ++i) {
    const absl::Status status = CheckTemplate(watches[i], dimensions, limits);
    if (!status.ok()) return Prefixed(absl::StrCat("watches[", i, "]."), status);
  }
  return absl::OkStatus();
}

}  // namespace ambit::core
