#include "core/delivery/switchboard.h"
#include "core/tick/audience.h"

namespace ambit::core {

void Audience::Inspect(absl::FunctionRef<void(const Snapshot&, const WatchEngine*)> look) {
  const std::lock_guard lock(mutex_);
  const World::View view = world_->Read();
  look(*view, board_ == nullptr ? nullptr : &board_->engine());
}

}  // namespace ambit::core
