#include "core/tick/stream_state.h"

#include "core/base/checks.h"
#include "core/delivery/consumer.h"

namespace ambit::core {
namespace {

// A call forgets the writers that own nothing once it has carried this many.
constexpr size_t kUsualWriters = 4096;

}  // namespace

StreamState::StreamState(ThreadPool& pool, const TickOptions& options) : context_{pool, options} {}

StreamState::~StreamState() = default;

absl::StatusOr<World::Commit> StreamState::Take(World& world, const WriteRequest& request,
                                                WriteResult& result) {
  result.unknown.Clear();
  result.events.Clear();
  result.ownership_begun = false;
  result.receipt = {};
  result.watch_time = {};
  PerWorld& state = StateIn(WorldCoordinator::Of(world));
  if (request.stamp.writer != 0) AttachWriter(state, request.stamp.writer);
  if (state.consumer == nullptr && !request.edits.watches.empty()) {
    state.consumer = std::make_unique<Consumer>(Consumer::Kind::kStream, 0, context_.options);
  }
  const WriterRoster& roster = state.coordinator->roster();
  const bool registered =
      request.recovery != nullptr && state.registered.contains(request.stamp.writer);
  const bool returns =
      request.recovery != nullptr && request.recovery->kind != Recovery::Kind::kOrdinary;
  if (state.consumer == nullptr && request.writes == nullptr && !request.grace && !registered &&
      !returns) {
    // Read before the world is, so that a version which is not yet whole is never taken to be.
    result.restoring = roster.restoring();
    World::Commit commit{world.Read(), false};
    if (request.recovery != nullptr) result.writers = roster.list();
    return commit;
  }
  if (request.recovery != nullptr && !registered) {
    state.registered.reserve(state.registered.size() + 1);
    AMBIT_RETURN_IF_ERROR(state.coordinator->RegisterWriter(request.stamp.writer));
    state.registered.insert(request.stamp.writer);
  }
  absl::StatusOr<World::Commit> commit =
      state.coordinator->ApplyTick(request, state.consumer.get(), context_, result);
  if (state.consumer != nullptr && state.consumer->idle) state.consumer = nullptr;
  if (request.recovery != nullptr) result.writers = roster.list();
  return commit;
}

std::optional<Instant> StreamState::Close(Instant now) {
  std::optional<Instant> first;
  for (auto& [coordinator, state] : worlds_) {
    if (state.consumer != nullptr) state.coordinator->RemoveConsumer(*state.consumer, context_);
    for (const uint64_t writer : state.writers) {
      first = Earlier(first, state.coordinator->ownership().Detach(writer, now));
    }
    for (const uint64_t writer : state.registered) {
      state.coordinator->UnregisterWriter(writer, now);
      first = Earlier(first, state.coordinator->roster().next_due());
    }
  }
  worlds_.clear();
  worlds_kept_ = 0;
  return first;
}

StreamState::PerWorld& StreamState::StateIn(const std::shared_ptr<WorldCoordinator>& coordinator) {
  if (const auto known = worlds_.find(coordinator.get()); known != worlds_.end())
    return known->second;
  if (worlds_.size() >= 2 * worlds_kept_) {
    absl::erase_if(worlds_,
                   [](const auto& each) { return each.second.coordinator->world_is_gone(); });
    worlds_kept_ = worlds_.size();
  }
  return worlds_.emplace(coordinator.get(), PerWorld{coordinator}).first->second;
}

void StreamState::AttachWriter(PerWorld& state, uint64_t writer) {
  if (state.writers.contains(writer)) return;
  Ownership& ownership = state.coordinator->ownership();
  if (state.writers.size() >= kUsualWriters + 2 * state.writers_kept) {
    absl::erase_if(state.writers,
                   [&ownership](uint64_t each) { return ownership.DetachUnlessOwner(each); });
    state.writers_kept = state.writers.size();
  }
  // In this order, so that running out of memory leaves the two in step.
  state.writers.reserve(state.writers.size() + 1);
  ownership.Attach(writer);
  state.writers.insert(writer);
}

}  // namespace ambit::core
