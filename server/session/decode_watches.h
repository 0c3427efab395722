#pragma once

#include <vector>

#include "absl/status/status.h"
#include "ambit/v1/watch.pb.h"
#include "core/interest/watches.h"

namespace ambit::server {

// Leaves sizes and values to the core. An error starts with "watches" and the index in `out`.
absl::Status AppendWatches(const google::protobuf::RepeatedPtrField<v1::Watches>& templates,
                           int dimensions, std::vector<core::Watches>& out);

}  // namespace ambit::server
