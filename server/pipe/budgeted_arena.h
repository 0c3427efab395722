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
// Threads: as for an Arena, and one at a time calls NoteMessage().
class BudgetedArena final : public wire::Arena {
 public:
  // `engine` must outlive it.
  BudgetedArena(wire::Direction direction, Engine& engine, Right right, size_t most_room);
  ~BudgetedArena() override;

  bool MakeRoom(size_t bytes) override;
  // Gives the client a moment to read what it has been sent.
  void AwaitReader() const;
  // Call it after each message in the arena's direction, wherever that lay.
  void NoteMessage(size_t bytes);

 private:
  size_t room() const override { return room_; }
  // Returns false if the client is still using it.
  bool GiveBack();

  Engine& engine_;
  const Right right_;
  const size_t most_room_;
  std::atomic<size_t> room_ = 0;
  std::atomic<bool> has_grown_ = false;  // Since the last message.

  std::mutex mutex_;
  std::vector<Tally::Share> shares_ ABSL_GUARDED_BY(mutex_);
  BufferReclaimer::Entry quiet_;
};

}  // namespace ambit::server
