#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/flat_hash_map.h"

namespace ambit::core {

// Says who sent a tick, so that a resend is applied once. Writer 0 is anonymous, and always
// applied.
struct Stamp {
  uint64_t writer = 0;
  uint64_t sequence = 0;
};

// The last tick applied for each writer. A writer is remembered until at least kRemembered others
// have written since.
class WriterLog {
 public:
  static constexpr size_t kRemembered = 32'768;

  bool HasApplied(Stamp stamp) const {
    for (const auto* generation : {&recent_, &older_}) {
      const auto found = generation->find(stamp.writer);
      if (found != generation->end()) return stamp.sequence <= found->second;
    }
    return false;
  }

  void Record(Stamp stamp) {
    if (stamp.writer == 0) return;
    recent_[stamp.writer] = stamp.sequence;
    if (recent_.size() < kRemembered) return;
    older_.swap(recent_);
    recent_.clear();
  }

 private:
  absl::flat_hash_map<uint64_t, uint64_t> recent_;
  absl::flat_hash_map<uint64_t, uint64_t> older_;
};

}  // namespace ambit::core
