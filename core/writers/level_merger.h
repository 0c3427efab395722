#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/level/editor.h"
#include "core/schema/level_copy.h"
#include "core/writers/recovery.h"

namespace ambit::core {

// Joins the level that writers remember with what the world already has, so that the order in which
// they return does not matter. Each has all of the level as of some moment, so the latest copy wins
// whole, and the edits that came after it apply again.
//
// Threads: every call needs the lock of the WorldCoordinator.
class LevelMerger {
 public:
  struct Plan {
    EditedLevel edited;
    bool as_remembered = false;  // The result is the writer's own copy, with its backlog.

    std::optional<uint64_t> base_moment;  // Set if its copy won.
    std::map<uint64_t, std::vector<LevelEdit>> dated;
  };

  // Makes the level older than any copy.
  void NoteFile(int dimensions);
  // Follows the time in which other writers were awaited. No later copy counts.
  void Close();

  // `moment` is that of the writer's copy, or nothing if the world has had that already. `backlog`
  // are its edits of the present.
  absl::StatusOr<Plan> Merge(const std::shared_ptr<const Level>& level,
                             std::optional<uint64_t> moment, std::span<const Remembered> remembered,
                             std::span<const LevelEdit> backlog, const Limits& limits);
  // Each follows a tick that was applied. NoteEdits() takes a backlog too.
  void NoteMerge(Plan plan);
  void NoteEdits(std::span<const LevelEdit> edits) {
    if (fresh_) fresh_->Apply(edits);
  }

 private:
  bool from_file_ = false;
  std::optional<uint64_t> base_moment_;  // Of the latest copy so far.
  // Edits that are later than that: from an earlier server, by moment, and on this one.
  std::map<uint64_t, std::vector<LevelEdit>> dated_;
  std::optional<LevelCopy> fresh_;
};

}  // namespace ambit::core
