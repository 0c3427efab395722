#include "core/tick/call.h"

#include "core/base/checks.h"
#include "core/delivery/consumer.h"

namespace ambit::core {
namespace {

// A call forgets the writers that own nothing once it has carried this many.
constexpr size_t kUsualWriters = 4096;

}  // namespace

Call::Call(ThreadPool& pool, const TickOptions& options) : means_{pool, options} {}

Call::~Call() = default;

absl::StatusOr<World::Commit> Call::Take(World& world, const Turn& turn, TurnResult& result) {
  result.unknown.Clear();
  result.events.Clear();
  result.ownership_begun = false;
  result.receipt = {};
  result.watch_time = {};
  Stake& stake = StakeIn(Audience::Of(world));
  if (turn.stamp.writer != 0) Carry(stake, turn.stamp.writer);
  if (stake.consumer == nullptr && !turn.orders.watches.empty()) {
    stake.consumer = std::make_unique<Consumer>(Consumer::Kind::kStream, 0, means_.options);
  }
  const WriterRoster& roster = stake.audience->roster();
  const bool enrolled = turn.recovery != nullptr && stake.enrolled.contains(turn.stamp.writer);
  const bool returns = turn.recovery != nullptr && turn.recovery->kind != Recovery::Kind::kOrdinary;
  if (stake.consumer == nullptr && turn.writes == nullptr && !turn.grace && !enrolled && !returns) {
    // Read before the world is, so that a version which is not yet whole is never taken to be.
    result.restoring = roster.restoring();
    World::Commit commit{world.Read(), false};
    if (turn.recovery != nullptr) result.writers = roster.list();
    return commit;
  }
  if (turn.recovery != nullptr && !enrolled) {
    stake.enrolled.reserve(stake.enrolled.size() + 1);
    AMBIT_RETURN_IF_ERROR(stake.audience->Enrol(turn.stamp.writer));
    stake.enrolled.insert(turn.stamp.writer);
  }
  absl::StatusOr<World::Commit> commit =
      stake.audience->Take(turn, stake.consumer.get(), means_, result);
  if (stake.consumer != nullptr && stake.consumer->idle) stake.consumer = nullptr;
  if (turn.recovery != nullptr) result.writers = roster.list();
  return commit;
}

std::optional<Instant> Call::Close(Instant now) {
  std::optional<Instant> first;
  for (auto& [audience, stake] : stakes_) {
    if (stake.consumer != nullptr) stake.audience->Dismiss(*stake.consumer, means_);
    for (const uint64_t writer : stake.writers) {
      first = Earlier(first, stake.audience->ownership().Release(writer, now));
    }
    for (const uint64_t writer : stake.enrolled) {
      stake.audience->Release(writer, now);
      first = Earlier(first, stake.audience->roster().next_due());
    }
  }
  stakes_.clear();
  stakes_kept_ = 0;
  return first;
}

Call::Stake& Call::StakeIn(const std::shared_ptr<Audience>& audience) {
  if (const auto known = stakes_.find(audience.get()); known != stakes_.end()) return known->second;
  if (stakes_.size() >= 2 * stakes_kept_) {
    absl::erase_if(stakes_, [](const auto& each) { return each.second.audience->world_is_gone(); });
    stakes_kept_ = stakes_.size();
  }
  return stakes_.emplace(audience.get(), Stake{audience}).first->second;
}

void Call::Carry(Stake& stake, uint64_t writer) {
  if (stake.writers.contains(writer)) return;
  Ownership& ownership = stake.audience->ownership();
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
