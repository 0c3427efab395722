#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "core/base/thread_pool.h"
#include "core/world/snapshot.h"
#include "core/world/timeline.h"
#include "core/world/undo.h"

namespace ambit::core {

// Makes the past versions that a world holds only as undos.
//
// It moves one copy of the world from version to version, at a cost in proportion to what changed
// between them. While many versions are asked for between two writes it adds copies, up to 16, and
// so keeps those that are asked for again.
//
// Threads: safe. No caller waits for another's copy to be made.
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

  explicit Rewinder(const WorldSettings& settings) : settings_(settings) {}

  // One of those versions. It stays as it is for as long as the pointer is held. `now` is the
  // world's latest version.
  std::shared_ptr<const Snapshot> Make(const Run& run, uint64_t version, uint64_t now,
                                       ThreadPool& pool);

  // Follows each write. It frees the copies that are long unused, and keeps no more than the world
  // holds `undos`, so that history never takes more copies than it has versions.
  void Trim(uint64_t now, size_t undos);

 private:
  static constexpr size_t kNoIndex = SIZE_MAX;

  // The mutex guards all but `snapshot`, which is changed only by a sole reader while `epoch` is 0.
  struct Copy {
    explicit Copy(const WorldSettings& settings) : snapshot(settings) {}

    size_t IndexIn(const Run& run) const;

    Snapshot snapshot;
    uint64_t epoch = 0;  // 0 while it is no version.
    uint64_t version = 0;
    // When it was last asked for: the world's version, and the count of all askings.
    uint64_t used_at = 0;
    uint64_t turn = 0;
    std::atomic<int> readers = 0;
  };

  static std::shared_ptr<const Snapshot> Pin(const std::shared_ptr<Copy>& copy);
  // Also notes that it was asked for.
  std::shared_ptr<const Snapshot> Lend(const std::shared_ptr<Copy>& copy)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // One that nobody is reading, which may be new.
  std::shared_ptr<Copy> ChooseCopy(size_t entities) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const WorldSettings settings_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Copy>> copies_ ABSL_GUARDED_BY(mutex_);
  size_t most_copies_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t turns_ ABSL_GUARDED_BY(mutex_) = 0;
  std::unique_ptr<WriteWorkspace> workspace_ ABSL_GUARDED_BY(mutex_);
  uint64_t now_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t rows_replayed_ ABSL_GUARDED_BY(mutex_) = 0;  // Since `now_`, or since a copy was added.
};

}  // namespace ambit::core
