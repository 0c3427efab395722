#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "proto/pipe/arena.h"
#include "server/session/engine.h"

namespace ambit::server {

// The server's side of an arena. Its room is taken from the budget before anyone may use it, and
// its pages are discarded once it has gone quiet, or is destroyed.
//
// Threads: one at a time.
class BudgetedArena final : public wire::Arena {
 public:
  // `engine` must outlive it.
  BudgetedArena(wire::Direction direction, Engine& engine, Right right, size_t most_room);
  ~BudgetedArena() override;

  bool MakeRoom(size_t bytes) override;
  // Call it after each message in the arena's direction, wherever that lay.
  void NoteMessage(size_t bytes);

 private:
  size_t room() const override { return room_; }
  void GiveBackIfUnused();

  Engine& engine_;
  const Right right_;
  const size_t most_room_;
  std::atomic<size_t> room_ = 0;
  // It has room and no time set to give that back: it has grown, or was in use when it went quiet.
  std::atomic<bool> untimed_ = false;

  std::mutex mutex_;
  std::vector<Tally::Share> shares_ ABSL_GUARDED_BY(mutex_);
  BufferReclaimer::Entry quiet_;
};

}  // namespace ambit::server
