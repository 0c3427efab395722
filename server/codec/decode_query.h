#pragma once

#include "absl/status/status.h"
#include "ambit/v1/query.pb.h"
#include "core/base/dimensions.h"
#include "core/schema/query.h"

namespace ambit::server {

// Leaves sizes and values to the core. An error starts with the field within the query.
absl::Status DecodeQuery(const v1::Query& query, const core::Space& space, core::Query& out);

}  // namespace ambit::server
