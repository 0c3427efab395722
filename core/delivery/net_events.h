#pragma once

#include <cstddef>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "core/delivery/batch.h"

namespace ambit::core {

// The net effect of batches. For each watch it holds at most a row for each entity that was a
// member before the first, or is one after the last.
class NetEvents {
 public:
  // `width` is as for Batch::Encode().
  explicit NetEvents(int width) : width_(width) {}

  // Costs in proportion to the batch.
  void Add(const Batch& batch);
  // Replaces the batch's events with the net effect, and starts afresh.
  void Drain(Batch& batch);

  size_t rows() const;
  // About how many of its keys and rows the world's members do not account for: those of watches
  // that have ended, or that started from a client's members.
  size_t remains() const { return remains_; }

 private:
  struct Net {
    absl::flat_hash_map<EntityId, EventRow> rows;
    absl::flat_hash_map<EntityId, absl::InlinedVector<double, 3>> positions;
    bool ended = false;
    bool seeded = false;
  };

  // Returns whether anything is left to tell.
  bool Compose(EventRow& net, const EventRow& later) const;

  int width_;
  absl::flat_hash_map<WatchKey, Net> watches_;
  size_t remains_ = 0;
};

}  // namespace ambit::core
