#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <utility>

#include "ambit/client.h"
#include "client/cpp/src/recovery/closing_notice.h"
#include "client/cpp/src/recovery/reconnector.h"
#include "client/cpp/src/tick/tick_encoder.h"
#include "client/cpp/src/transport/connection.h"
#include "client/cpp/src/transport/tick_stream.h"
#include "client/cpp/src/watch/watch_registry.h"

namespace ambit::internal {

wire::CreateWorldRequest EncodeSettings(const std::string& name, const WorldSettings& settings);

struct WorldData {
  WorldData(std::shared_ptr<const Connection> connection, WorldInfo opened,
            std::optional<double> grace, bool recover)
      : info(std::move(opened)),
        epoch(info.epoch),
        encoder(info.name, info.epoch, grace),
        watches(std::make_shared<WatchRegistry>(
            WatchRegistry::Options{.dimensions = static_cast<size_t>(info.settings.dimensions)})),
        stream(std::move(connection), info.settings.dimensions),
        closing(stream.connection(),
                {.world = info.name, .writer = encoder.writer(), .wrote = !recover}) {
    if (recover) reconnector.emplace(*this);
  }

  const WorldInfo info;  // As it was opened.
  std::atomic<uint64_t> epoch;
  TickEncoder encoder;
  const std::shared_ptr<WatchRegistry> watches;
  TickStream stream;
  uint64_t last_stream = 0;  // The one that the last tick was made for.
  bool has_written = false;  // Kept only without a reconnector.
  ClosingNotice closing;
  std::optional<Reconnector> reconnector;
};

}  // namespace ambit::internal
