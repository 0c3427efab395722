#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/base/buffer.h"
#include "core/tree/layout.h"

namespace ambit::core {

// Gives each id a row, in the order in which they come, reusing the rows of ids that have gone.
class IdIndex {
 public:
  // kNone if the id has no row.
  Row Find(EntityId id) const {
    const auto found = rows_.find(Key(id));
    return found == rows_.end() ? kNone : found->second;
  }
  // For a loop over `ids` that has reached `i`.
  void PrefetchAfter(std::span<const EntityId> ids, size_t i) const {
    constexpr size_t kAhead = 12;
    rows_.prefetch(Key(ids[std::min(i + kAhead, ids.size() - 1)]));
  }

  // Counts freed rows too.
  size_t rows() const { return ids_.size(); }
  EntityId id(Row row) const { return ids_[row]; }
  // The ids that last had `row` and the rows after it.
  std::span<const EntityId> IdsFrom(Row row) const { return std::span(ids_).subspan(row); }

  // Returns the id's row, and whether it is new.
  std::pair<Row, bool> Insert(EntityId id) {
    const auto [entry, added] = rows_.try_emplace(Key(id), ids_.size());
    if (added && free_.empty()) {
      ids_.push_back(id);
    } else if (added) {
      entry->second = free_.back();
      free_.pop_back();
      ids_[entry->second] = id;
    }
    return {entry->second, added};
  }

  // Returns the row that the id had, or kNone.
  Row Erase(EntityId id) {
    const auto entry = rows_.extract(Key(id));
    if (entry.empty()) return kNone;
    free_.push_back(entry.mapped());
    return entry.mapped();
  }

  void Reserve(size_t ids) { rows_.reserve(ids); }

 private:
  // An id in two halves, so that an entry takes 12 bytes rather than 16.
  struct Key {
    explicit Key(EntityId id) : halves(std::bit_cast<decltype(halves)>(id)) {}

    EntityId id() const { return std::bit_cast<EntityId>(halves); }
    bool operator==(const Key& other) const { return id() == other.id(); }

    template <typename State>
    friend State AbslHashValue(State state, const Key& key) {
      return State::combine(std::move(state), key.id());
    }

    std::array<uint32_t, 2> halves;
  };

  absl::flat_hash_map<Key, Row> rows_;
  Buffer<EntityId> ids_;  // By row.
  Buffer<Row> free_;
};

}  // namespace ambit::core
