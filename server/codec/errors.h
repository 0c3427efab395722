#pragma once

#include <string>

#include "absl/status/status.h"
#include "ambit/v1/query.pb.h"

namespace ambit::server {

// The message of `status`, with its middle cut out if it is too long for gRPC's trailers. The field
// at its start, and the cause and any limit's flag at its end, are kept.
std::string ShortMessage(const absl::Status& status);

void EncodeError(const absl::Status& status, v1::Error& error);

}  // namespace ambit::server
