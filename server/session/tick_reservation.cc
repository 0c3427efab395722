#include "server/session/tick_reservation.h"

#include <algorithm>
#include <new>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/base/checks.h"
#include "core/tick/coordinator.h"
#include "core/tick/population.h"
#include "core/world/snapshot.h"
#include "server/limits/limit_table.h"
#include "server/limits/memory_estimate.h"
#include "server/session/readers.h"

namespace ambit::server {
namespace {

using Use = MemoryBudget::Use;

// By how many the writes would grow the world. An id that they repeat counts each time.
size_t CountAdded(const core::Snapshot& world, const core::Writes& writes) {
  const auto exists = [&world](core::EntityId id) { return world.FindRow(id) != core::kNone; };
  const size_t added =
      writes.upserts.ids.size() - std::ranges::count_if(writes.upserts.ids, exists);
  if (added == 0 || added > writes.removes.size()) return added;
  // Only what is gone afterwards makes room.
  absl::flat_hash_set<core::EntityId> gone(writes.removes.begin(), writes.removes.end());
  for (const core::EntityId id : writes.upserts.ids) gone.erase(id);
  return added - std::min<size_t>(added, std::ranges::count_if(gone, exists));
}

}  // namespace

TickReservation::TickReservation(Engine& engine, std::shared_ptr<core::World> world, Right right,
                                 Use growth)
    : engine_(engine), world_(std::move(world)), right_(right), growth_(growth) {}

TickReservation::~TickReservation() {
  if (resizes_) SettleEntities(engine_.memory, world_, applied_ ? fields_ : GivenFields());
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
  resizes_ = !writes.upserts.ids.empty() || !writes.removes.empty() || !tick.watches.empty() ||
             !tick.drop_watches.empty();
  AMBIT_RETURN_IF_ERROR(ClaimEntities(writes));
  if (const size_t bytes = DefinitionBytes(writes) + LevelBytes(tick); bytes > 0) {
    shares_.definitions = memory.Reserve(growth_, bytes);
    const char* field = !writes.tracks.empty()   ? "tracks"
                        : !writes.bodies.empty() ? "bodies"
                                                 : "level";
    if (shares_.definitions == nullptr) return engine_.NoMemory(field);
  }
  tick.no_room_for_watches =
      ClaimWatches(engine_, right_, tick.watches, 0, shares_.watches, growth_);
  if (tick.queries.empty()) return absl::OkStatus();

  question_bytes_ = QuestionBytes(tick, engine_.limits, engine_.PoolFor(right_).threads());
  shares_.questions = memory.Reserve(Use::kWork, question_bytes_);
  if (shares_.questions == nullptr) return engine_.NoMemory("queries", right_);
  tick.room_for_answers = AnswerBytesWithin(memory.ShareOfAvailable(shares_.answers));
  return absl::OkStatus();
}

size_t TickReservation::Finish(const core::Tick& tick, bool overdrawn, core::TickResult& result) {
  applied_ = true;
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
  if (writes.upserts.ids.empty() && writes.patches.empty() && writes.placings.empty())
    return absl::OkStatus();
  const int dimensions = world_->settings().dimensions;
  GivenFields before = fields_ = engine_.memory.AccountOf(world_).fields;
  fields_.Add(writes, dimensions, nullptr);
  if (TryEntities(writes.upserts.ids.size(), before)) return absl::OkStatus();
  size_t added = 0;
  {
    const core::World::View view = world_->Read();
    before.Recount(*view);
    fields_ = before;
    fields_.Add(writes, dimensions, &*view);
    added = CountAdded(*view, writes);
  }
  if (TryEntities(added, before)) return absl::OkStatus();
  return engine_.NoMemory(!writes.upserts.ids.empty() ? "upserts"
                          : writes.patches.empty()    ? "placings"
                                                      : "patches");
}

// Claims `count` more entities, and what `fields_` has more of than `before`.
bool TickReservation::TryEntities(size_t count, const GivenFields& before) {
  MemoryBudget& memory = engine_.memory;
  const core::WorldSettings& settings = world_->settings();
  const size_t entities = core::EntitiesIn(*world_);
  const auto bytes_of = [entities](const GivenFields& fields) {
    return fields.StoredBytes(entities) + fields.RequestBytes(entities);
  };
  const size_t widened = bytes_of(fields_) - bytes_of(before);
  resizes_ |= widened > 0 || fields_.IsRough();
  if (widened > 0 && growth_ == Use::kGrowth && !memory.CanRestore(widened)) return false;
  if (count > 0) {
    const size_t bytes = growth_ == Use::kRestore ? RestoredBytes(settings, count, fields_)
                                                  : count * EntityBytes(settings);
    shares_.entities = memory.Reserve(growth_, bytes);
    if (shares_.entities == nullptr) return false;
  }
  const size_t more = PromisedBytes(settings, entities + count, fields_) -
                      PromisedBytes(settings, entities, before);
  if (more == 0 || memory.Promise(world_, more)) return true;
  shares_.entities = nullptr;
  return false;
}

absl::Status ClaimWatches(Engine& engine, Right right, std::span<const core::Watches> watches,
                          size_t follows, Tally::Share& share, Use growth) {
  const size_t bytes = WatchBytes(watches, follows);
  if (bytes == 0) return absl::OkStatus();
  // Watches that were admitted a few at a time filled the server by what they take, which is less.
  share = engine.MemoryFor(right).Reserve(growth, growth == Use::kRestore ? bytes / 2 : bytes);
  if (share != nullptr) return absl::OkStatus();
  return engine.NoMemory(watches.empty() ? "follows" : "watches", right);
}

void SettleEntities(MemoryBudget& memory, const std::shared_ptr<core::World>& world,
                    GivenFields given) {
  // What a restore is charged for an entity beyond what that goes on to hold.
  constexpr size_t kBytesToBuild = 48;
  try {
    const bool recounts = given.IsRough();
    if (recounts) given.Recount(*world->Read());
    const size_t entities = core::EntitiesIn(*world);
    const bool recovers = !core::WorldCoordinator::Of(*world)->roster().list()->empty();
    const size_t watch_bytes = core::BytesToResendWatches(*world);
    memory.Settle(world, [&](MemoryBudget::Account& account) {
      account.fields.Merge(given, recounts);
      if (entities == 0) account.fields = {};
      account.promised = PromisedBytes(world->settings(), entities, account.fields);
      account.restore_request = RestoreRequestBytes(world->settings(), entities, account.fields) +
                                entities * kBytesToBuild + watch_bytes;
      if (!recovers) account.restore_request = 0;
    });
  } catch (const std::bad_alloc&) {
    return;  // The next tick that adds or removes entities settles it.
  }
}

}  // namespace ambit::server
