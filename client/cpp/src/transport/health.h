#pragma once

#include <string>

#include "ambit/client.h"
#include "client/cpp/src/transport/credentials.h"

namespace ambit::internal {

// OK if the server says, through gRPC's health service, that it is serving. It sends no token.
// kUnverified requires `options.tls` to have a certificate.
Status CheckHealth(const std::string& address, const ClientOptions& options,
                   ServerIdentity identity);

}  // namespace ambit::internal
