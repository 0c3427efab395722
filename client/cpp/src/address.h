#pragma once

#include <string>

#include "ambit/status.h"

namespace ambit::internal {

// Accepts host:port and unix:PATH. gRPC would take anything else for a name to look up.
Status CheckAddress(const std::string& address);

}  // namespace ambit::internal
