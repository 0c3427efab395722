#pragma once

#include <string>

#include "absl/status/status.h"
#include "proto/wire/messages.h"

namespace ambit::server {

// The message of `status`, with its middle cut out if it is too long for gRPC's trailers. The field
// at its start, and the cause and any limit's flag at its end, are kept.
std::string ShortMessage(const absl::Status& status);

// Empty, and so left out of a message, if `status` is OK.
wire::Error ErrorOf(const absl::Status& status);

}  // namespace ambit::server
