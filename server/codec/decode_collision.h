#pragma once

#include "absl/status/status.h"
#include "ambit/v1/query.pb.h"
#include "core/base/dimensions.h"
#include "core/schema/query.h"

namespace ambit::server {

// Decodes the collision question of `query`, if it has one. Leaves sizes and values to the core. An
// error starts with the field within the query.
absl::Status DecodeCollision(const v1::Query& query, const core::Space& space,
                             core::Collision& out);

}  // namespace ambit::server
