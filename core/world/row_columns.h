// Ways to keep an optional field by row, which take no memory until an entity has it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "core/base/buffer.h"
#include "core/base/prefetch.h"
#include "core/tree/layout.h"

namespace ambit::core {

// A value for each row, stored only up to the last row that has been given one other than `blank`.
template <typename T>
class SparseColumn {
 public:
  explicit SparseColumn(T blank = {}) : blank_(blank) {}

  bool empty() const { return values_.empty(); }
  const T& operator[](size_t row) const { return row < values_.size() ? values_[row] : blank_; }

  void Set(size_t row, const T& value) {
    if (row < values_.size() || value != blank_) Edit(row) = value;
  }
  T& Edit(size_t row) {
    while (values_.size() <= row) values_.push_back(blank_);
    return values_[row];
  }

 private:
  T blank_;
  Buffer<T> values_;
};

// A key for each row, 0 for none, and the rows that have each key. A change takes constant time.
class RowLists {
 public:
  bool empty() const { return lists_.empty(); }
  uint64_t key(Row row) const { return keys_[row]; }
  void PrefetchKey(Row row) const { FetchLine(&keys_[row]); }
  size_t Count(uint64_t key) const { return Find(key).count; }
  size_t CountAll() const { return listed_; }

  // Calls `visit(key)` for each that some row has, in no set order.
  template <typename Visit>
  void ForEachKey(Visit&& visit) const {
    for (const auto& [key, list] : lists_) visit(key);
  }

  // Calls `visit(Row)`, in an order that the calls to Set() decide. It may take that row's key
  // away.
  template <typename Visit>
  void ForEach(uint64_t key, Visit&& visit) const {
    for (Row row = Find(key).first; row != kNone;) {
      const Row next = links_[row].next;
      visit(row);
      row = next;
    }
  }

  void Set(Row row, uint64_t key) {
    if (key != this->key(row)) Relink(row, key);
  }

 private:
  struct Links {
    Row previous = kNone;
    Row next = kNone;
  };
  struct List {
    Row first = kNone;
    Row last = kNone;
    uint32_t count = 0;
  };

  List Find(uint64_t key) const;
  void Relink(Row row, uint64_t key);

  SparseColumn<uint64_t> keys_;
  SparseColumn<Links> links_{Links{kNone, kNone}};
  absl::flat_hash_map<uint64_t, List> lists_;
  size_t listed_ = 0;
};

}  // namespace ambit::core
