#include "server/pipe/budgeted_arena.h"

#include <algorithm>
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
      quiet_(engine.reclaimer, [this] { GiveBackIfUnused(); }) {}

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
  untimed_ = true;
  return true;
}

void BudgetedArena::NoteMessage(size_t bytes) {
  if (!untimed_.exchange(false) && bytes < wire::kLeastLentBytes) return;
  quiet_.MarkBusy();
  quiet_.MarkIdle();
}

void BudgetedArena::GiveBackIfUnused() {
  const std::lock_guard lock(mutex_);
  if (room_ == 0) return;
  if (uint32_t none = 0; !state().held.compare_exchange_strong(none, ArenaState::kShut)) {
    untimed_ = true;
    return;
  }
  state().room = room_ = 0;
  Discard();
  shares_.clear();
  state().held &= ~ArenaState::kShut;
}

}  // namespace ambit::server
