#pragma once

#include "grpc/reflection/v1alpha/reflection.pb.h"

namespace ambit::server {

// Describes the server's services and their messages. A failure is reported in the response.
grpc::reflection::v1alpha::ServerReflectionResponse Reflect(
    const grpc::reflection::v1alpha::ServerReflectionRequest& request);

}  // namespace ambit::server
