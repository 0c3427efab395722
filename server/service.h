#pragma once

#include <memory>

namespace grpc {
class Service;
}  // namespace grpc

namespace ambit::server {

struct Engine;

// The ambit.v1.Ambit service, on gRPC's synchronous API: each call reads, runs and writes on its
// own thread, so a slow client holds up only itself. `engine` must outlive it.
std::unique_ptr<grpc::Service> MakeService(Engine& engine);

}  // namespace ambit::server
