#pragma once

#include <memory>

#include "grpcpp/impl/rpc_service_method.h"

namespace ambit::server {

struct Engine;

// Serves Subscribe with two threads for each call: one writes updates, and one reads requests.
// `engine` must outlive it.
std::unique_ptr<grpc::internal::MethodHandler> MakeSubscribeHandler(Engine& engine);

}  // namespace ambit::server
