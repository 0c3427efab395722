#pragma once

#include <cstddef>

#include "server/limits/memory_budget.h"

namespace ambit::server {

// Decides whether a stream keeps its buffers for its next tick or update. Large ones are worth
// keeping only while work of about their size keeps coming, and while all streams together keep
// little. Each size is what memory_estimate.h gives for one piece of work.
class BufferRetention {
 public:
  // `memory` must outlive it.
  explicit BufferRetention(MemoryBudget& memory) : memory_(memory) {}

  // Whether work of this size is far larger than any that the buffers have held.
  bool IsUnusual(size_t bytes) const;

  // Notes a piece of work that is done. If it returns false, free the buffers and call NoteFreed().
  bool Keeps(size_t bytes);
  void NoteFreed();

  // Whether the buffers are worth freeing if the stream goes quiet.
  bool keeps_much() const { return largest_ > MemoryBudget::kSmallWork; }

 private:
  MemoryBudget& memory_;
  size_t previous_ = 0;
  size_t largest_ = 0;  // Since the buffers were last freed.
  Tally::Share kept_;
};

}  // namespace ambit::server
