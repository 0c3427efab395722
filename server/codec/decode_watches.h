#pragma once

#include <vector>

#include "absl/status/status.h"
#include "ambit/v1/watch.pb.h"
#include "core/base/dimensions.h"
#include "core/schema/values.h"

namespace ambit::server {

// Leaves sizes and values to the core. An error starts with "watches" and the index in `out`.
absl::Status DecodeWatches(const v1::Watches& watches, const core::Space& space,
                           core::Watches& out);

absl::Status AppendWatches(const google::protobuf::RepeatedPtrField<v1::Watches>& templates,
                           const core::Space& space, std::vector<core::Watches>& out);

}  // namespace ambit::server
