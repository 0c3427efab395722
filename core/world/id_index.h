#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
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
  void Prefetch(EntityId id) const { rows_.prefetch(Key(id)); }

  // Whether `row` is the last that `id` had, or one that it had before and nothing has had since.
  // This is much cheaper than Find().
  bool Had(Row row, EntityId id) const { return row < ids_.size() && ids_[row] == id; }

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
