#include "server/codec/decode_watches.h"

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "server/codec/columns.h"
#include "server/codec/decode_region.h"

namespace ambit::server {
absl::Status DecodeWatches(const v1::Watches& watches, const core::Space& space,
                           core::Watches& out) {
  out = {.keys = ToVector(watches.keys()),
         .anchors = ToVector(watches.anchors()),
         .include_anchor = watches.include_anchor(),
         .leave_margin = ToVector(watches.leave_margin()),
         .cap = ToVector(watches.cap()),
         .bands = ToVector(watches.bands()),
         .distance_from = ToVector(watches.distance_from()),
         .always = DecodeIdLists(watches.always()),
         .members = DecodeIdLists(watches.members()),
         .member_bands = ToVector(watches.member_bands())};
  AMBIT_RETURN_IF_ERROR(
      core::Prefixed("region", DecodeRegion(watches.region(), space, out.region)));
  if (!watches.has_stay()) return absl::OkStatus();
  return core::Prefixed("stay", DecodeRegion(watches.stay(), space, out.stay.emplace()));
}

absl::Status AppendWatches(const google::protobuf::RepeatedPtrField<v1::Watches>& templates,
                           const core::Space& space, std::vector<core::Watches>& out) {
  for (const v1::Watches& watches : templates) {
    const absl::Status status = DecodeWatches(watches, space, out.emplace_back());
    if (!status.ok()) return core::Prefixed(absl::StrCat("watches[", out.size() - 1, "]."), status);
  }
  return absl::OkStatus();
}

}  // namespace ambit::server
