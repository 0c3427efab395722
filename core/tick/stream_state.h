#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "core/delivery/consumer.h"
#include "core/tick/coordinator.h"

namespace ambit::core {

// What one stream of ticks has left in each world, and must undo when it ends: its watches, and the
// writers that it keeps from expiring. It keeps no world alive.
//
// Threads: one at a time.
class StreamState {
 public:
  struct PerWorld {
    // Whether the request changes nothing and collects no events, and so can do without the
    // coordinator's lock.
    bool OnlyReads(const WriteRequest& request) const;
    // Keeps the writer's entities from expiring while the stream is open.
    void AttachWriter(uint64_t writer);
    // Puts a recovering writer on the world's roster, unless this stream already has.
    absl::Status RegisterWriter(uint64_t writer);

    std::shared_ptr<WorldCoordinator> coordinator;
    std::unique_ptr<Consumer> consumer;  // Null while the stream has no watches here.
    absl::flat_hash_set<uint64_t> attached;
    absl::flat_hash_set<uint64_t> registered;
    size_t attached_after_pruning = 0;
    // The stream's first writer that keeps, if the coordinator has its doorbell.
    uint64_t listener = 0;
    const Doorbell* doorbell = nullptr;
    bool writes = false;       // The coordinator counts it as a writing stream.
    bool has_written = false;  // One of its ticks with writes has been accepted.
  };

  // The references must outlive the object, which must be closed before it is destroyed.
  StreamState(ThreadPool& pool, const TickOptions& options, WorldCoordinator::HungUp hung_up)
      : context_{pool, options}, hung_up_(std::move(hung_up)) {}

  // The stream's state in `world`, with the request's writer attached, and with a consumer if the
  // request sets watches. The reference lasts until the next call.
  PerWorld& Join(World& world, const WriteRequest& request);

  // Does the work of TickRunner::Close(). The stream may then start afresh.
  std::optional<Instant> Close(Instant now);

 private:
  PerWorld& FindOrAdd(const std::shared_ptr<WorldCoordinator>& coordinator);

  const WorldCoordinator::TickContext context_;
  const WorldCoordinator::HungUp hung_up_;
  absl::flat_hash_map<const WorldCoordinator*, PerWorld> worlds_;
  size_t worlds_after_pruning_ = 0;
};

}  // namespace ambit::core
