#pragma once

#include <cstdint>
#include <memory>

namespace grpc {
class ServerBuilder;
class Service;
}  // namespace grpc

namespace ambit::server {

enum class Callers : uint8_t;
class Gate;
class PipeListener;
struct Engine;

// The ambit.v1.Ambit service, on gRPC's synchronous API: each call reads, runs and writes on its
// own thread, so a slow client holds up only itself. `engine` must outlive it, as must
// `pipes`, which is null for no shared memory.
std::unique_ptr<grpc::Service> MakeService(Engine& engine, const Gate& gate, Callers callers,
                                           PipeListener* pipes);
// The service with no tokens, which lets every caller write.
std::unique_ptr<grpc::Service> MakeService(Engine& engine);

// Sets gRPC's own limits, and the allocator's, to suit the engine's.
void ConfigureLimits(const Engine& engine, grpc::ServerBuilder& builder);

}  // namespace ambit::server
