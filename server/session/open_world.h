#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "proto/wire/messages.h"
#include "server/access/gate.h"
#include "server/session/engine.h"

namespace ambit::server {

// The world of that name and those settings, which is created if the caller and the limits allow.
absl::StatusOr<std::shared_ptr<core::World>> OpenWorld(Engine& engine,
                                                       const wire::CreateWorldRequest& request,
                                                       Right right);

}  // namespace ambit::server
