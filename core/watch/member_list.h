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

  // What a budget remembers of the ticks before.
  struct Schedule {
    uint8_t crowded_ticks = 0;  // The count that keeps new members from starving the others.
    double least_due = 0;       // The least score that was due. It affects only speed.
  };
  // A member's score is negated while it is new.
  static constexpr double kNewScore = -0.0;

  size_t size() const { return rows_.size(); }
  std::span<const Row> rows() const { return rows_; }
  // Empty if all are the default.
  std::span<const Note> notes() const { return extras_ ? extras_->notes : std::span<const Note>(); }
  Note note(size_t i) const { return extras_ && noted() ? extras_->notes[i] : Note(); }
  // Empty without a budget.
  std::span<double> scores() { return extras_ ? extras_->scores : std::span<double>(); }
  // Where the members were at some time, in their order then. Check each before it is used.
  Buffer<Slot>& slot_hints() { return MakeExtras().slot_hints; }
  Schedule& schedule() { return MakeExtras().schedule; }

  // The row's place in rows(), or kNone. A long list indexes itself for this.
  uint32_t Find(Row row);

  void Add(Row row) {
    if (extras_) AddExtras(row);
    rows_.push_back(row);
  }
  // `notes` has one for each row, or is empty if all are the default.
  void Append(std::span<const Row> rows, std::span<const Note> notes);
  // For a member that has been appended, in their order.
  void AddScore(double score) { MakeExtras().scores.push_back(score); }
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
    if (!extras_) return;
    FetchLines(extras_->notes.data(), std::min(extras_->notes.size(), kMostFetched));
    FetchLines(extras_->scores.data(), std::min(extras_->scores.size(), kMostFetched));
    FetchLines(extras_->slot_hints.data(), std::min(extras_->slot_hints.size(), kMostFetched));
  }
  // What Prefetch() reads, beside the list itself.
  void PrefetchExtras() const {
    if (extras_) FetchLines(reinterpret_cast<const char*>(extras_.get()), sizeof(Extras));
  }

 private:
  // Each container but the hints is empty, or has every member.
  struct alignas(64) Extras {
    Buffer<Note> notes;
    Buffer<double> scores;
    Buffer<Slot> slot_hints;
    Schedule schedule;
    absl::flat_hash_map<Row, uint32_t> places;
  };

  Extras& MakeExtras() {
    if (!extras_) extras_ = std::make_unique<Extras>();
    return *extras_;
  }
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
