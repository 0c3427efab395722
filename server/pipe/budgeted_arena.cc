#include "server/pipe/budgeted_arena.h"

#include <chrono>
#include <thread>
#include <utility>

#include "server/session/readers.h"

namespace ambit::server {
namespace {

using wire::ArenaState;

// Room grows by whole steps.
constexpr size_t kStepBytes = size_t{64} << 10;
// All arenas together may have one part in this many of --max-memory.
constexpr size_t kMemoryParts = 16;

}  // namespace

BudgetedArena::BudgetedArena(wire::Direction direction, Engine& engine, Right right,
                             size_t most_room)
    : Arena(direction),
      engine_(engine),
      right_(right),
      most_room_(most_room),
      quiet_(engine.reclaimer, [this] { return GiveBack(); }) {}

BudgetedArena::~BudgetedArena() {
  quiet_.MarkBusy();
  if (!attached()) return;
  // Otherwise a client that kept its mapping would keep pages that are charged to the server.
  state().held |= ArenaState::kShut;
  Discard();
}

bool BudgetedArena::MakeRoom(size_t bytes) {
  if (bytes <= room_) return true;
  const std::lock_guard lock(mutex_);
  const size_t room = (bytes + kStepBytes - 1) / kStepBytes * kStepBytes;
  if (!attached() || room > most_room_ || engine_.memory.IsTight()) return false;
  const size_t most = engine_.limits.memory / kMemoryParts;
  Tally::Share share = engine_.shared_bytes.Take(
      room - room_, right_ == Right::kWrite ? most : ReadersShare(most, engine_.limits));
  if (share == nullptr) return false;
  shares_.push_back(std::move(share));
  state().room = room_ = room;
  has_grown_ = true;
  return true;
}

void BudgetedArena::NoteMessage(size_t bytes) {
  if (!has_grown_.exchange(false) && bytes < wire::kLeastLentBytes) return;
  quiet_.MarkBusy();
  quiet_.MarkIdle();
}

void BudgetedArena::AwaitReader() const {
  constexpr int kMostMilliseconds = 250;
  for (int waited = 0; waited < kMostMilliseconds && room_ > 0 && state().held != 0; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

bool BudgetedArena::GiveBack() {
  const std::lock_guard lock(mutex_);
  if (room_ == 0) return true;
  if (uint32_t none = 0; !state().held.compare_exchange_strong(none, ArenaState::kShut))
    return false;
  state().room = room_ = 0;
  Discard();
  shares_.clear();
  state().held &= ~ArenaState::kShut;
  return true;
}

}  // namespace ambit::server
