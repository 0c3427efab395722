#pragma once

#include <memory>

#include "grpcpp/impl/rpc_service_method.h"
#include "server/grpc/call.h"

namespace ambit::server {

// Serves Subscribe with two threads for each call: one writes updates, and one reads requests.
std::unique_ptr<grpc::internal::MethodHandler> MakeSubscribeHandler(const CallAdmission& admission);

}  // namespace ambit::server
