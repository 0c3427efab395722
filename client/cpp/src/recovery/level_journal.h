#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/schema/level_copy.h"
#include "core/schema/recovery.h"

namespace ambit::internal {

// A writer's copy of its world's whole level, whoever wrote it.
//
// Threads: one at a time.
class LevelJournal {
 public:
  explicit LevelJournal(int dimensions)
      : state_(dimensions, core::LevelCopy::Kind::kWhole),
        undated_(dimensions, core::LevelCopy::Kind::kChanges) {}

  // Each reply that is not a refusal calls these in order: Confirm() with the edits of its tick,
  // then TakeNews(), then EndReply(). `dated` says that it has a moment, which then dates the whole
  // copy.
  void Confirm(std::span<const core::LevelEdit> edits) {
    state_.Apply(edits);
    undated_.Apply(edits);
  }
  void TakeNews(const core::News& news);
  void EndReply(uint64_t heard, bool dated);

  // Adds the copy to a restore.
  void Recall(std::vector<core::Remembered>& out) const;

 private:
  core::LevelCopy state_;
  bool from_file_ = false;
  // The writer's own edits since the last reply with a moment, and when it last heard.
  core::LevelCopy undated_;
  uint64_t heard_ = 0;
};

}  // namespace ambit::internal
