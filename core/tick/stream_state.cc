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
  Stake& stake = StakeIn(WorldCoordinator::Of(world));
  if (request.stamp.writer != 0) Carry(stake, request.stamp.writer);
  if (stake.consumer == nullptr && !request.edits.watches.empty()) {
    stake.consumer = std::make_unique<Consumer>(Consumer::Kind::kStream, 0, context_.options);
  }
  const WriterRoster& roster = stake.coordinator->roster();
  const bool enrolled =
      request.recovery != nullptr && stake.enrolled.contains(request.stamp.writer);
  const bool returns =
      request.recovery != nullptr && request.recovery->kind != Recovery::Kind::kOrdinary;
  if (stake.consumer == nullptr && request.writes == nullptr && !request.grace && !enrolled &&
      !returns) {
    // Read before the world is, so that a version which is not yet whole is never taken to be.
    result.restoring = roster.restoring();
    World::Commit commit{world.Read(), false};
    if (request.recovery != nullptr) result.writers = roster.list();
    return commit;
  }
  if (request.recovery != nullptr && !enrolled) {
    stake.enrolled.reserve(stake.enrolled.size() + 1);
    AMBIT_RETURN_IF_ERROR(stake.coordinator->Enrol(request.stamp.writer));
    stake.enrolled.insert(request.stamp.writer);
  }
  absl::StatusOr<World::Commit> commit =
      stake.coordinator->Take(request, stake.consumer.get(), context_, result);
  if (stake.consumer != nullptr && stake.consumer->idle) stake.consumer = nullptr;
  if (request.recovery != nullptr) result.writers = roster.list();
  return commit;
}

std::optional<Instant> StreamState::Close(Instant now) {
  std::optional<Instant> first;
  for (auto& [coordinator, stake] : stakes_) {
    if (stake.consumer != nullptr) stake.coordinator->Dismiss(*stake.consumer, context_);
    for (const uint64_t writer : stake.writers) {
      first = Earlier(first, stake.coordinator->ownership().Release(writer, now));
    }
    for (const uint64_t writer : stake.enrolled) {
      stake.coordinator->Release(writer, now);
      first = Earlier(first, stake.coordinator->roster().next_due());
    }
  }
  stakes_.clear();
  stakes_kept_ = 0;
  return first;
}

StreamState::Stake& StreamState::StakeIn(const std::shared_ptr<WorldCoordinator>& coordinator) {
  if (const auto known = stakes_.find(coordinator.get()); known != stakes_.end())
    return known->second;
  if (stakes_.size() >= 2 * stakes_kept_) {
    absl::erase_if(stakes_,
                   [](const auto& each) { return each.second.coordinator->world_is_gone(); });
    stakes_kept_ = stakes_.size();
  }
  return stakes_.emplace(coordinator.get(), Stake{coordinator}).first->second;
}

void StreamState::Carry(Stake& stake, uint64_t writer) {
  if (stake.writers.contains(writer)) return;
  Ownership& ownership = stake.coordinator->ownership();
  if (stake.writers.size() >= kUsualWriters + 2 * stake.writers_kept) {
    absl::erase_if(stake.writers,
                   [&ownership](uint64_t each) { return ownership.ReleaseUnlessOwner(each); });
    stake.writers_kept = stake.writers.size();
  }
  // In this order, so that running out of memory leaves the two in step.
  stake.writers.reserve(stake.writers.size() + 1);
  ownership.Carry(writer);
  stake.writers.insert(writer);
}

}  // namespace ambit::core
