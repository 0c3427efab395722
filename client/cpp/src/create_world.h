#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "ambit/client.h"

namespace ambit::internal {

// What becomes of the entities of writers that vanished without closing.
enum class Abandoned : uint8_t { kKeep, kRemove };

// As Client::CreateWorld(), which removes them.
Result<World> CreateWorld(const std::shared_ptr<const Connection>& connection,
                          const std::string& name, const WorldSettings& settings,
                          const WorldOptions& options, Abandoned abandoned);

}  // namespace ambit::internal
