#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "core/schema/recovery.h"
#include "core/writers/recovery.h"

namespace ambit::core {

class Level;

// The edits of a level that some keeper has yet to hear. One that needs an edit that is no longer
// here is told the whole level. An author is 0 unless it keeps, and so has its own edits.
class LevelLog {
 public:
  void Add(uint64_t moment, uint64_t author, std::span<const LevelEdit> edits);
  // Notes a change that is not logged.
  void Skip(uint64_t moment, uint64_t author);
  // Drops the edits up to a moment.
  void Forget(uint64_t moment);
  void NoteFile() { from_file_ = true; }

  // Adds what brings a writer's copy from one moment up to `level`.
  void Tell(const std::shared_ptr<const Level>& level, uint64_t writer, uint64_t since,
            Receipt& receipt) const;

 private:
  struct Entry {
    uint64_t moment;
    uint64_t author;
    std::shared_ptr<const std::vector<LevelEdit>> edits;
    size_t bytes;
  };

  void NoteDropped(uint64_t moment, uint64_t author);

  std::deque<Entry> entries_;
  size_t bytes_ = 0;
  // The last change that is not in `entries_`, and the last such by anyone but its author.
  uint64_t dropped_at_ = 0;
  uint64_t dropped_author_ = 0;
  uint64_t others_dropped_at_ = 0;
  bool from_file_ = false;
};

}  // namespace ambit::core
