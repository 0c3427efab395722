#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/delivery/batch.h"

namespace ambit::core {

// The net effect of batches. For each watch it holds at most a row for each entity that was a
// member before the first, or is one after the last, and only members are due.
class NetEvents {
 public:
  // Costs in proportion to the batch.
  void Add(const Batch& batch);
  // Replaces the batch's events with the net effect, and starts afresh.
  void Drain(Batch& batch);

  // As Batch::size().
  size_t rows() const;
  // About how many of its keys and rows the world's members do not account for: those of watches
  // that have ended, or that started from a client's members.
  size_t remains() const { return remains_; }

 private:
  struct Net {
    absl::flat_hash_map<EntityId, EventRow> rows;
    absl::flat_hash_set<EntityId> due;
    bool ended = false;
    bool seeded = false;
  };

  void AddValues(const EntityValues& later);
  // Takes the latest values of the entities that have news in the rows, and forgets the rest.
  std::unique_ptr<EntityValues> TakeValues();

  absl::flat_hash_map<WatchKey, Net> watches_;
  size_t remains_ = 0;
  uint64_t first_version_ = UINT64_MAX;

  // The values as they came, and where each id's latest are. Past `most_values_`, those that no row
  // needs are dropped.
  std::unique_ptr<EntityValues> values_;
  absl::flat_hash_map<EntityId, uint32_t> latest_;
  size_t most_values_ = 0;
};

}  // namespace ambit::core
