#pragma once

#include <memory>
#include <utility>

#include "ambit/client.h"
#include "client/cpp/src/connection.h"
#include "client/cpp/src/tick_encoder.h"
#include "client/cpp/src/tick_stream.h"

namespace ambit::internal {

struct WorldData {
  WorldData(std::shared_ptr<const Connection> connection, WorldInfo opened)
      : info(std::move(opened)), encoder(info.name, info.epoch), stream(std::move(connection)) {}

  const WorldInfo info;
  TickEncoder encoder;
  TickStream stream;
};

}  // namespace ambit::internal
