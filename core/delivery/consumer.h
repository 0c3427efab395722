#pragma once

#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/delivery/batch.h"
#include "core/delivery/outbox.h"
#include "core/schema/values.h"
#include "core/watch/tick_options.h"

namespace ambit::core {

// One stream's or subscriber's place in one world.
//
// Threads: all but the outbox is guarded by the lock of the world's WorldCoordinator.
struct Consumer {
  enum class Kind : uint8_t { kStream, kSubscriber };

  Consumer(Kind its_kind, Interest interest, const TickOptions& options)
      : kind(its_kind),
        read_only(options.reader.has_value()),
        outbox(interest, options.queued_updates) {}

  const Kind kind;
  const bool read_only;
  Outbox outbox;

  absl::flat_hash_map<WatchKey, WatchId> watches;
  absl::flat_hash_set<WatchKey> follows;
  size_t parked = 0;  // Its watches that wait for the world to be restored, or for their anchors.
  // The follows that an overdue writer may yet bring back, and a copy for its batches, which is
  // null while it is empty or out of date.
  absl::flat_hash_set<WatchKey> awaited_follows;
  std::shared_ptr<const std::vector<WatchKey>> awaited_list;
  bool orphaned = false;  // Its stream has ended, and its watches last only for their followers.
  // The stream's last tick left it with no watches and no events, so the coordinator has forgotten
  // it.
  bool idle = false;

  bool tracked = false;  // It has an Interest, which the router's FieldTracker counts.
  bool cut_off = false;  // Its outbox is closed, so events are no longer copied for it.

  // The events of the change in progress.
  Batch staged;
  bool pending = false;   // The router has listed it for delivery.
  bool any_open = false;  // Some staged events are of a watch that has not ended.
};

}  // namespace ambit::core
