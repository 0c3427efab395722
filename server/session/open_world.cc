#include "server/session/open_world.h"

#include "core/base/checks.h"
#include "server/codec/world_info.h"
#include "server/limits/limit_table.h"
#include "server/limits/memory_estimate.h"
#include "server/session/readers.h"
#include "server/session/tick_reservation.h"

namespace ambit::server {

absl::StatusOr<std::shared_ptr<core::World>> OpenWorld(Engine& engine,
                                                       const wire::CreateWorldRequest& request,
                                                       Right right) {
  const auto settings = DecodeSettings(request);
  AMBIT_RETURN_IF_ERROR(settings.status());
  // With a limit of 0 worlds, Create() only checks the request and finds a world that exists.
  auto world = engine.worlds.Create(request.name, *settings, 0);
  if (!absl::IsResourceExhausted(world.status())) return world;

  const ServerLimits& limits = engine.limits;
  if (right != Right::kWrite) return ReadOnlyError("create a world");
  if (settings->history > limits.history) {
    return PastLimit("history: the world", limits, &ServerLimits::history);
  }
  const size_t bytes = PeakWorldBytes(*settings, 0);
  const Tally::Share reserved = engine.memory.Reserve(MemoryBudget::Use::kGrowth, bytes);
  if (reserved == nullptr || !engine.memory.CanPromise(bytes)) return engine.NoMemory("name");
  world = engine.worlds.Create(request.name, *settings, limits.worlds);
  if (world.ok()) SettleEntities(engine.memory, *world);
  return world;
}

}  // namespace ambit::server
