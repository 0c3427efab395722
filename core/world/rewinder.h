#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <span>

#include "absl/base/thread_annotations.h"
#include "core/base/thread_pool.h"
#include "core/world/snapshot.h"
#include "core/world/timeline.h"
#include "core/world/undo.h"

namespace ambit::core {

// Makes the past versions that a world holds only as undos.
//
// It moves one copy of the world from version to version, at a cost in proportion to what changed
// between them. It adds copies, and so keeps the versions that are asked for again, while that
// costs more between two writes than moving every entity would.
//
// Threads: safe. Callers take turns.
class Rewinder {
 public:
  // Consecutive versions of one epoch, oldest first.
  struct Run {
    uint64_t epoch;
    std::span<const Dating> datings;
    // By version: what undoes the tick that made it. None after the first is null.
    std::span<const std::shared_ptr<const Undo>> undos;
    const Snapshot& last;
  };

  // One of those versions. It stays as it is for as long as the pointer is held. `now` is the
  // world's latest version.
  std::shared_ptr<const Snapshot> Make(const Run& run, uint64_t version, uint64_t now,
                                       ThreadPool& pool);

  // Frees the copies that have not been asked for since a version, unless another call is in
  // progress.
  void FreeUnusedSince(uint64_t version);

 private:
  struct Copy {
    explicit Copy(const Snapshot& original) : snapshot(original) {}

    Snapshot snapshot;
    uint64_t epoch = 0;  // 0 while it is no version.
    uint64_t used_at = 0;
    std::atomic<int> readers = 0;
  };

  // Null if a new copy should be made.
  std::shared_ptr<Copy> ChooseCopy(size_t entities) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  std::mutex mutex_;
  std::list<std::shared_ptr<Copy>> copies_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<WriteWorkspace> workspace_ ABSL_GUARDED_BY(mutex_);
  uint64_t now_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t rows_replayed_ ABSL_GUARDED_BY(mutex_) = 0;  // Since `now_`, or since a copy was added.
};

}  // namespace ambit::core
