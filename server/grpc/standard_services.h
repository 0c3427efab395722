#pragma once

namespace grpc {
class ServerBuilder;
}  // namespace grpc

namespace ambit::server {

struct Health;

// Adds the health service, and reflection if asked. gRPC's own cannot read a compressed request,
// since gRPC is told to inflate none. Their calls need no token, and so are given no thread and no
// share of the limits on calls. `health` must outlive the server.
void AddStandardServices(const Health& health, bool reflection, grpc::ServerBuilder& builder);

}  // namespace ambit::server
