#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>

#include "core/base/buffer.h"
#include "core/tree/layout.h"

namespace ambit::core {

// Keeps the first so many of the entities offered to it: lowest key first, ties by id. Reusing the
// object reuses its memory.
class Ranking {
 public:
  struct Entry {
    bool operator<(const Entry& other) const {
      return key != other.key ? key < other.key
             : id != other.id ? id < other.id
                              : slot < other.slot;
    }

    double key;
    EntityId id;
    Slot slot;
  };

  // Starts afresh, to keep at most `limit` entries, none with a key above `most`. With a limit of
  // 0, no key may be below 0.
  void Start(std::optional<size_t> limit, double most) {
    limit_ = limit.value_or(std::numeric_limits<size_t>::max());
    bound_ = limit_ == 0 ? -1 : most;
    entries_.clear();
  }

  // No entry with a key above this can be kept. It only falls.
  double bound() const { return bound_; }

  // Whether an entry could be kept.
  bool Admits(double key, EntityId id) const {
    return key <= bound_ && (entries_.size() < limit_ || Entry{key, id, 0} < entries_[0]);
  }
  // How many offers have tied with the bound, in all.
  size_t ties() const { return ties_; }

  void Offer(const Entry& entry) {
    if (entry.key > bound_) return;
    ties_ += entry.key == bound_ ? 1 : 0;
    if (entries_.size() < limit_) {
      entries_.push_back(entry);
      if (entries_.size() < limit_) return;
      std::make_heap(entries_.begin(), entries_.end());
    } else if (entry < entries_[0]) {
      std::pop_heap(entries_.begin(), entries_.end());
      entries_.back() = entry;
      std::push_heap(entries_.begin(), entries_.end());
    }
    bound_ = entries_[0].key;
  }

  // Ends the offers, and returns what was kept, in order. It lasts until Start().
  std::span<const Entry> Finish() {
    std::sort(entries_.begin(), entries_.end());
    return entries_;
  }

 private:
  size_t limit_ = 0;
  double bound_ = 0;
  size_t ties_ = 0;
  Buffer<Entry> entries_;  // Once full, a heap with the last in order on top.
};

}  // namespace ambit::core
