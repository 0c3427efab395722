#pragma once

#include <string>

#include "ambit/status.h"

namespace ambit::internal {

// Accepts host:port and unix:PATH. gRPC would take anything else for a name to look up. The other
// functions here require an address that it accepts.
Status CheckAddress(const std::string& address);

// The URI by which gRPC dials exactly that address.
std::string GrpcTarget(const std::string& address);

// Whether the address is certainly on this machine. It looks nothing up, so the only such name is
// "localhost".
bool IsLocal(const std::string& address);

}  // namespace ambit::internal
