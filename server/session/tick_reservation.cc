#include "server/session/tick_reservation.h"

#include <algorithm>
#include <new>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/base/checks.h"
#include "core/tick/population.h"
#include "core/world/snapshot.h"
#include "server/limits/limit_table.h"
#include "server/limits/memory_estimate.h"
#include "server/session/readers.h"

namespace ambit::server {
namespace {

using Use = MemoryBudget::Use;

// By how many the writes would grow the world. An id that they repeat counts each time.
size_t CountAdded(core::World& world, const core::Writes& writes) {
  const core::World::View view = world.Read();
  const auto exists = [&view](core::EntityId id) { return view->FindRow(id) != core::kNone; };
  const size_t added =
      writes.upserts.ids.size() - std::ranges::count_if(writes.upserts.ids, exists);
  if (added == 0 || added > writes.removes.size()) return added;
  // Only what is gone afterwards makes room.
  absl::flat_hash_set<core::EntityId> gone(writes.removes.begin(), writes.removes.end());
  for (const core::EntityId id : writes.upserts.ids) gone.erase(id);
  return added - std::min<size_t>(added, std::ranges::count_if(gone, exists));
}

}  // namespace

TickReservation::TickReservation(Engine& engine, std::shared_ptr<core::World> world, Right right)
    : engine_(engine), world_(std::move(world)), right_(right) {}

TickReservation::~TickReservation() {
  if (resizes_) SettleEntities(engine_.memory, world_);
}

absl::Status TickReservation::Claim(core::Tick& tick) {
  absl::Status status = TryClaim(tick);
  if (right_ != Right::kWrite || !ReadersHoldMuch(engine_)) return status;
  if (status.ok() && tick.no_room_for_watches.ok() && !engine_.memory.IsTight()) return status;
  EvictReaders(engine_);
  shares_ = {};
  if (resizes_) SettleEntities(engine_.memory, world_);
  return TryClaim(tick);
}

absl::Status TickReservation::TryClaim(core::Tick& tick) {
  MemoryBudget& memory = engine_.MemoryFor(right_);
  const core::Writes& writes = tick.writes;
  resizes_ = !writes.upserts.ids.empty() || !writes.removes.empty();
  AMBIT_RETURN_IF_ERROR(ClaimEntities(writes));
  if (const size_t bytes = DefinitionBytes(writes); bytes > 0) {
    shares_.definitions = memory.Reserve(Use::kGrowth, bytes);
    const char* field = writes.tracks.empty() ? "bodies" : "tracks";
    if (shares_.definitions == nullptr) return engine_.NoMemory(field);
  }
  tick.no_room_for_watches = ClaimWatches(engine_, right_, tick.watches, 0, shares_.watches);
  if (tick.queries.empty()) return absl::OkStatus();

  question_bytes_ = QuestionBytes(tick, engine_.limits, engine_.PoolFor(right_).threads());
  shares_.questions = memory.Reserve(Use::kWork, question_bytes_);
  if (shares_.questions == nullptr) return engine_.NoMemory("queries", right_);
  tick.room_for_answers = AnswerBytesWithin(memory.ShareOfAvailable(shares_.answers));
  return absl::OkStatus();
}

size_t TickReservation::Finish(const core::Tick& tick, bool overdrawn,
                               core::TickResult& result) const {
  const bool short_of_memory = tick.room_for_answers < engine_.limits.result_bytes;
  for (core::Answers& answers : result.answers) {
    const Limit* limit = LimitPassed(answers.status());
    if ((short_of_memory && limit != nullptr && limit->member == &ServerLimits::result_bytes) ||
        (overdrawn && absl::IsCancelled(answers.status()))) {
      answers.Fail(engine_.NoMemory("region", right_));
    }
  }
  return question_bytes_ + ResultBytes(result, engine_.limits);
}

// The ids are looked up only if there is no room for all of them to be new.
absl::Status TickReservation::ClaimEntities(const core::Writes& writes) {
  if (TryEntities(writes.upserts.ids.size())) return absl::OkStatus();
  return TryEntities(CountAdded(*world_, writes)) ? absl::OkStatus() : engine_.NoMemory("upserts");
}

bool TickReservation::TryEntities(size_t count) {
  if (count == 0) return true;
  const core::WorldSettings& settings = world_->settings();
  shares_.entities = engine_.memory.Reserve(Use::kGrowth, count * EntityBytes(settings));
  if (shares_.entities != nullptr &&
      engine_.memory.Promise(world_, count * PeakEntityBytes(settings))) {
    return true;
  }
  shares_.entities = nullptr;
  return false;
}

absl::Status ClaimWatches(Engine& engine, Right right, std::span<const core::Watches> watches,
                          size_t follows, Tally::Share& share) {
  const size_t bytes = WatchBytes(watches, follows);
  if (bytes == 0) return absl::OkStatus();
  share = engine.MemoryFor(right).Reserve(Use::kGrowth, bytes);
  if (share != nullptr) return absl::OkStatus();
  return engine.NoMemory(watches.empty() ? "follows" : "watches", right);
}

void SettleEntities(MemoryBudget& memory, const std::shared_ptr<core::World>& world) {
  try {
    memory.Settle(world, PeakWorldBytes(world->settings(), core::EntitiesIn(*world)));
  } catch (const std::bad_alloc&) {
    return;  // The next tick that adds or removes entities settles it.
  }
}

}  // namespace ambit::server
