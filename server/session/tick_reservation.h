#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "core/tick/tick.h"
#include "server/session/engine.h"

namespace ambit::server {

// The memory that is set aside for one tick while it runs.
class TickReservation {
 public:
  // `engine` must outlive it. `growth` is what the tick's additions count as.
  TickReservation(Engine& engine, std::shared_ptr<core::World> world, Right right,
                  MemoryBudget::Use growth = MemoryBudget::Use::kGrowth);
  ~TickReservation();
  TickReservation(const TickReservation&) = delete;
  TickReservation& operator=(const TickReservation&) = delete;

  // Reserves memory for the tick and sets how much its answers may take, or refuses it. Readers'
  // watches are ended if a writer's tick needs their memory.
  absl::Status Claim(core::Tick& tick);

  // Once the tick has run: has the queries that failed for want of memory say so, and returns how
  // much its results take. `overdrawn` says that the last of them were cancelled for that reason.
  size_t Finish(const core::Tick& tick, bool overdrawn, core::TickResult& result);

 private:
  absl::Status TryClaim(core::Tick& tick);
  absl::Status ClaimEntities(const core::Writes& writes);
  bool TryEntities(size_t count, const GivenFields& before);

  Engine& engine_;
  const std::shared_ptr<core::World> world_;
  const Right right_;
  const MemoryBudget::Use growth_;
  bool resizes_ = false;  // It may change the world's account.
  GivenFields fields_;    // As they will be if the tick is applied.
  bool applied_ = false;
  size_t question_bytes_ = 0;
  struct {
    Tally::Share entities, definitions, watches, questions, answers;
  } shares_;
};

// Reserves memory for watches in `share`, and returns a value for core::WatchEdits::no_room.
absl::Status ClaimWatches(Engine& engine, Right right, std::span<const core::Watches> watches,
                          size_t follows, Tally::Share& share,
                          MemoryBudget::Use growth = MemoryBudget::Use::kGrowth);

// Brings the budget's account of the world in line with what it has, and with the fields `given`.
void SettleEntities(MemoryBudget& memory, const std::shared_ptr<core::World>& world,
                    GivenFields given = {});

}  // namespace ambit::server
