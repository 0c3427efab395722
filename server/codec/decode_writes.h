#pragma once

#include "absl/status/status.h"
#include "ambit/v1/tick.pb.h"
#include "core/base/dimensions.h"
#include "core/world/writes.h"

namespace ambit::server {

// Appends one part's writes. It checks the sizes that appending would hide, and leaves values to
// the core. After an error, which starts with the field, `writes` is good only for clearing. The
// moves of a last part may be only lent.
absl::Status AppendWrites(const v1::TickRequest& part, const core::Space& space,
                          core::Writes& writes);

}  // namespace ambit::server
