#include "core/tick/stream_state.h"

#include "core/base/checks.h"

namespace ambit::core {
namespace {

// A stream detaches the writers that own nothing once it has attached this many.
constexpr size_t kUsualWriters = 4096;

}  // namespace

StreamState::PerWorld& StreamState::Join(World& world, const WriteRequest& request) {
  PerWorld& state = FindOrAdd(WorldCoordinator::Of(world));
  if (request.stamp.writer != 0) state.AttachWriter(request.stamp.writer);
  if (state.consumer == nullptr && !request.edits.watches.empty()) {
    state.consumer =
        std::make_unique<Consumer>(Consumer::Kind::kStream, Interest(), context_.options);
  }
  const Recovery* const recovery = request.recovery;
  if (state.doorbell == nullptr && recovery != nullptr && recovery->doorbell != nullptr) {
    state.coordinator->Listen(request.stamp.writer, recovery->doorbell);
    state.listener = request.stamp.writer;
    state.doorbell = recovery->doorbell.get();
  }
  if (!state.writes &&
      (request.writes != nullptr || (request.recovery != nullptr && !state.OnlyReads(request)))) {
    state.coordinator->AddWritingStream(hung_up_);
    state.writes = true;
  }
  return state;
}

std::optional<Instant> StreamState::Close(Instant now) {
  std::optional<Instant> first;
  for (auto& [coordinator, state] : worlds_) {
    // A stream of several writers has no one writer to keep its watches for.
    const bool orphans = state.consumer != nullptr && state.registered.size() == 1;
    if (state.consumer != nullptr && !orphans)
      state.coordinator->RemoveConsumer(*state.consumer, context_);
    std::optional<Instant> grace_end;
    for (const uint64_t writer : state.attached) {
      grace_end = Earlier(grace_end, state.coordinator->ownership().Detach(writer, now));
    }
    first = Earlier(first, grace_end);
    if (orphans)
      state.coordinator->Orphan(std::move(state.consumer), *state.registered.begin(), grace_end,
                                now, context_);
    for (const uint64_t writer : state.registered) {
      state.coordinator->UnregisterWriter(writer, now);
      first = Earlier(first, state.coordinator->roster().next_due());
    }
    if (state.doorbell != nullptr) state.coordinator->StopListening(state.listener, state.doorbell);
    if (state.writes) state.coordinator->RemoveWritingStream(hung_up_);
  }
  worlds_.clear();
  worlds_after_pruning_ = 0;
  return first;
}

StreamState::PerWorld& StreamState::FindOrAdd(
    const std::shared_ptr<WorldCoordinator>& coordinator) {
  if (const auto known = worlds_.find(coordinator.get()); known != worlds_.end())
    return known->second;
  if (worlds_.size() >= 2 * worlds_after_pruning_) {
    absl::erase_if(worlds_,
                   [](const auto& each) { return each.second.coordinator->world_is_gone(); });
    worlds_after_pruning_ = worlds_.size();
  }
  return worlds_.emplace(coordinator.get(), PerWorld{coordinator}).first->second;
}

bool StreamState::PerWorld::OnlyReads(const WriteRequest& request) const {
  if (consumer != nullptr || request.writes != nullptr || request.grace) return false;
  return request.recovery == nullptr ||
         (request.recovery->kind == Recovery::Kind::kOrdinary && !request.recovery->aside &&
          !registered.contains(request.stamp.writer));
}

void StreamState::PerWorld::AttachWriter(uint64_t writer) {
  if (attached.contains(writer)) return;
  Ownership& ownership = coordinator->ownership();
  if (attached.size() >= kUsualWriters + 2 * attached_after_pruning) {
    absl::erase_if(attached,
                   [&ownership](uint64_t each) { return ownership.DetachUnlessOwner(each); });
    attached_after_pruning = attached.size();
  }
  // Room is made first, so that running out of memory leaves the set and the ownership in step.
  attached.reserve(attached.size() + 1);
  ownership.Attach(writer);
  attached.insert(writer);
}

absl::Status StreamState::PerWorld::RegisterWriter(uint64_t writer) {
  if (registered.contains(writer)) return absl::OkStatus();
  registered.reserve(registered.size() + 1);
  AMBIT_RETURN_IF_ERROR(coordinator->RegisterWriter(writer));
  registered.insert(writer);
  return absl::OkStatus();
}

}  // namespace ambit::core
