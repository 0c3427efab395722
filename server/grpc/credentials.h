// How AccessOptions apply to the gRPC port.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "server/access/gate.h"

namespace grpc {
class ServerCredentials;
}  // namespace grpc

namespace ambit::server {

// Opens a gate that logs each change of the token file. With tokens, it turns gRPC's traces off.
absl::StatusOr<Gate> OpenLoggedGate(const AccessOptions& options);

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(
    const AccessOptions& options);

}  // namespace ambit::server
