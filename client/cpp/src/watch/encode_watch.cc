#include "client/cpp/src/watch/encode_watch.h"

#include <algorithm>
#include <functional>
#include <string>

#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/query/encode_region.h"
#include "client/cpp/src/query/template_columns.h"

namespace ambit::internal {
namespace {

Status CheckBands(const std::vector<double>& bands) {
  if (bands.size() > kMaxBands) {
    return Invalid("bands", "has more than " + std::to_string(kMaxBands) + " distances");
  }
  AMBIT_TRY(CheckRadii("bands", bands));
  const auto fall = std::ranges::adjacent_find(bands, std::greater_equal());
  if (fall == bands.end()) return {};
  return Invalid("bands", "must rise (index " + std::to_string(fall + 1 - bands.begin()) + ")");
}

Status CheckCanMeasure(const WatchSettings& settings) {
  const bool capped = settings.cap && std::ranges::any_of(settings.cap->values,
                                                          [](uint32_t cap) { return cap != 0; });
  if ((!capped && settings.bands.empty()) || settings.anchors || settings.distance_from) return {};
  return Invalid("distance_from", "a cap or bands need a point or an anchor; use From() or For()");
}

Status Encode(const WatchSettings& settings, TemplateColumns& columns, v1::Watches& out) {
  if (settings.anchors) {
    AMBIT_TRY(columns.Add("anchors", *settings.anchors, *out.mutable_anchors()));
  }
  AMBIT_TRY(Prefixed("region", EncodeRegion(settings.region, columns, *out.mutable_region())));
  if (settings.stay) {
    AMBIT_TRY(Prefixed("stay", EncodeRegion(*settings.stay, columns, *out.mutable_stay())));
  }
  AMBIT_TRY(columns.Add("leave_margin", Role::kLength, settings.leave_margin,
                        *out.mutable_leave_margin()));
  if (settings.cap) AMBIT_TRY(columns.Add("cap", *settings.cap, *out.mutable_cap()));
  AMBIT_TRY(columns.Add("distance_from", Role::kPoint, settings.distance_from,
                        *out.mutable_distance_from()));
  if (settings.always) AMBIT_TRY(columns.Add("always", *settings.always, *out.mutable_always()));
  out.set_include_anchor(settings.include_anchor);
  out.mutable_bands()->Add(settings.bands.begin(), settings.bands.end());
  return {};
}

}  // namespace

Result<size_t> CheckWatches(const WatchSettings& settings, size_t dimensions,
                            std::optional<size_t> count) {
  AMBIT_TRY(CheckBands(settings.bands));
  AMBIT_TRY(CheckCanMeasure(settings));
  TemplateColumns columns(dimensions, settings.anchors.has_value());
  if (count) AMBIT_TRY(columns.CountRows("the list of watches", *count));
  v1::Watches message;
  AMBIT_TRY(Encode(settings, columns, message));
  if (columns.questions() > kMaxWatches) {
    return Invalid("watches", "are more than " + std::to_string(kMaxWatches));
  }
  if (message.ByteSizeLong() > kMaxWatchesBytes) {
    return Invalid("watches", "are larger than 128 MiB");
  }
  return columns.questions();
}

void EncodeWatches(const WatchSettings& settings, size_t dimensions, std::span<const uint32_t> rows,
                   v1::Watches& out) {
  TemplateColumns columns(dimensions, settings.anchors.has_value());
  columns.Select(rows);
  if (const Status status = Encode(settings, columns, out); !status.ok()) Abort(status.message());
  if (settings.anchors && !settings.anchors->per_question) {
    // Anchors are the one column that cannot be shared on the wire.
    out.mutable_anchors()->Resize(static_cast<int>(rows.size()), settings.anchors->values[0]);
  }
}

void EncodeMembers(const MemberSet& members, v1::Watches& out) {
  v1::IdLists& lists = *out.mutable_members();
  lists.add_counts(members.ids.size());
  lists.mutable_ids()->Add(members.ids.begin(), members.ids.end());
  for (size_t i = 0; i < members.ids.size(); ++i) out.add_member_bands(members.band(i));
}

}  // namespace ambit::internal
