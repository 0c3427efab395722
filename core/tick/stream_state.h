#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "core/tick/coordinator.h"

namespace ambit::core {

// What one call of a client has in the worlds that it ticks: watches, and writers that it keeps
// from expiring. It keeps no world alive.
//
// Threads: one at a time.
class StreamState {
 public:
  // The arguments must outlive the call, which must be closed before it is destroyed.
  StreamState(ThreadPool& pool, const TickOptions& options);
  ~StreamState();
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;

  // As WorldCoordinator::Take(). It waits for no turn if it only reads, and has no watches in the
  // world.
  absl::StatusOr<World::Commit> Take(World& world, const WriteRequest& request,
                                     WriteResult& result);

  // As TickRunner::Close(). The call may then start afresh.
  std::optional<Instant> Close(Instant now);

 private:
  struct PerWorld {
    std::shared_ptr<WorldCoordinator> coordinator;
    std::unique_ptr<Consumer> consumer;  // Null while there are no watches.
    absl::flat_hash_set<uint64_t> writers;
    absl::flat_hash_set<uint64_t> registered;  // Those of them that recover.
    size_t writers_kept = 0;                   // By the last pruning.
  };

  PerWorld& StateIn(const std::shared_ptr<WorldCoordinator>& coordinator);
  static void AttachWriter(PerWorld& state, uint64_t writer);

  const WorldCoordinator::TickContext context_;
  absl::flat_hash_map<const WorldCoordinator*, PerWorld> worlds_;
  size_t worlds_kept_ = 0;  // By the last pruning.
};

}  // namespace ambit::core
