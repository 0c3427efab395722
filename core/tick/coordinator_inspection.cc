#include "core/delivery/router.h"
#include "core/tick/coordinator.h"

namespace ambit::core {

void WorldCoordinator::Inspect(absl::FunctionRef<void(const Snapshot&, const WatchEngine*)> look) {
  const std::lock_guard lock(mutex_);
  const World::View view = world_->Read();
  look(*view, router_ == nullptr ? nullptr : &router_->engine());
}

}  // namespace ambit::core
