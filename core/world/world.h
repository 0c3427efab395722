#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "core/base/limits.h"
#include "core/base/thread_pool.h"
#include "core/world/writes.h"

namespace ambit::core {

class Snapshot;

// Says who sent a tick, so that a resend is applied once. Writer 0 is anonymous, and always
// applied.
struct Stamp {
  uint64_t writer = 0;
  uint64_t sequence = 0;
};

struct WorldSettings {
  int dimensions = 3;  // 1 to kMaxDimensions.

  bool operator==(const WorldSettings&) const = default;
};

// A set of entities that changes a whole tick at a time. Use it through a TickRunner.
//
// Threads: safe. Writers take turns. A reader never delays a writer, and waits at most for the
// write in progress.
class World {
 public:
  struct Summary {
    uint64_t version = 0;
    size_t entities = 0;
  };

  explicit World(WorldSettings settings);
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  const WorldSettings& settings() const { return settings_; }

  // Random, and never 0.
  uint64_t epoch() const { return epoch_; }

  Summary Summarize();

 private:
  const WorldSettings settings_;
  const uint64_t epoch_;
};

}  // namespace ambit::core
