#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "core/base/buffer.h"
#include "core/base/prefetch.h"
#include "core/tree/layout.h"

namespace ambit::core {

// One watch's members, by row, in no set order.
class MemberList {
 public:
  struct Note {
    bool operator==(const Note&) const = default;

    uint8_t band = 0;
    bool kept = true;  // By the cap, as opposed to being a member only because it is named.
  };

  size_t size() const { return rows_.size(); }
  std::span<const Row> rows() const { return rows_; }
  // Empty if all are the default.
  std::span<const Note> notes() const { return extras_ ? extras_->notes : std::span<const Note>(); }
  Note note(size_t i) const { return extras_ && noted() ? extras_->notes[i] : Note(); }

  // The row's place in rows(), or kNone. A long list indexes itself for this.
  uint32_t Find(Row row);

  void Add(Row row) {
    if (extras_) AddExtras(row);
    rows_.push_back(row);
  }
  // `notes` has one for each row, or is empty if all are the default.
  void Append(std::span<const Row> rows, std::span<const Note> notes);
  // Moves the last member into its place.
  void Erase(size_t i) {
    if (extras_) EraseExtras(i);
    rows_[i] = rows_.back();
    rows_.pop_back();
  }
  // Keeps the memory.
  void Clear();
  // Frees memory if most is unused.
  void Trim() {
    constexpr size_t kSlack = 64;
    if (rows_.capacity() > 4 * rows_.size() + kSlack) Shrink();
  }

  void Prefetch() const {
    constexpr size_t kMostFetched = 128;
    FetchLines(rows_.data(), std::min(size(), kMostFetched));
    if (extras_ && noted()) {
      FetchLine(extras_->notes.begin());
      FetchLine(extras_->notes.end() - 1);
    }
  }

 private:
  // Each is empty, or has every member.
  struct Extras {
    Buffer<Note> notes;
    absl::flat_hash_map<Row, uint32_t> places;
  };

  bool noted() const { return !extras_->notes.empty(); }
  void Unindex() {
    if (extras_ && extras_->places.capacity() > 0) extras_->places = {};
  }
  void AddExtras(Row row);
  void EraseExtras(size_t i);
  void Shrink();

  Buffer<Row> rows_;
  std::unique_ptr<Extras> extras_;
};

}  // namespace ambit::core
