#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "core/base/instant.h"

namespace ambit::core {

// Which writers own entities in one world, and for how long each has been gone.
//
// Threads: safe. Its lock is never held during a write.
class Ownership {
 public:
  // Counts one more open stream that has run a tick of the writer.
  void Attach(uint64_t writer);
  // Undoes one Attach(). If the writer is an owner and is now gone, returns when its grace runs
  // out.
  std::optional<Instant> Detach(uint64_t writer, Instant now);
  // Undoes one Attach(), and returns true, only if the writer is not an owner.
  bool DetachUnlessOwner(uint64_t writer);

  bool IsOwner(uint64_t writer) const;
  // Fails if the writer would be one owner too many. Requires that it is attached.
  absl::Status CheckRoom(uint64_t writer, size_t most_owners) const;
  // Makes the writer an owner, and returns whether it was not one before. Requires that it is
  // attached.
  bool Claim(uint64_t writer, double grace);

  // Appends the owners whose grace has run out, and returns when the next one's will.
  std::optional<Instant> ListDue(Instant now, std::vector<uint64_t>& due) const;
  // Notes that the writers' entities have been removed.
  void Disown(const std::vector<uint64_t>& writers);
  void DisownAll();

 private:
  struct Writer {
    size_t streams = 0;
    bool owns = false;
    Instant::duration grace{};
    Instant deadline;  // While it has no streams.
  };

  using Writers = absl::flat_hash_map<uint64_t, Writer>;

  void Disown(Writers::iterator writer) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable std::mutex mutex_;
  Writers writers_ ABSL_GUARDED_BY(mutex_);  // Each is attached, or owns.
  size_t owners_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace ambit::core
