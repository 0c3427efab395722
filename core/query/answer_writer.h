#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/query/answers.h"
#include "core/query/group_search.h"
#include "core/query/query.h"
#include "core/tree/tree.h"

namespace ambit::core {

// Turns the slots that a search found into an answer: ordered, limited, and with its columns. Each
// thread has its own writer.
class AnswerWriter {
 public:
  // The arguments must outlive the writing.
  void Start(const Tree& tree, const Query& query, const Limits& limits, Answers& answers,
             int worker);

  // Returns the number of rows written. May reorder the slots.
  size_t Write(Found& found);

  void Fail(size_t question, Outcome outcome);

  void Prefetch(size_t question) const { __builtin_prefetch(&answers_->entries_[question], 1); }

 private:
  struct Ranked {
    double distance;
    EntityId id;
    Slot slot;
  };

  void WriteOne(Question question, std::span<Slot> found);
  void WriteIds(std::span<const Slot> slots);
  // Moves the first `count` of the order that was asked for to the front.
  void Arrange(std::span<Slot> found, size_t count, const Coordinates& from);
  void WriteFields(std::span<const Slot> slots, const Coordinates& from);
  double Distance(Slot slot, const Coordinates& from) const;

  const Tree* tree_ = nullptr;
  const Query* query_ = nullptr;
  size_t most_rows_ = 0;
  bool plain_ = false;  // Every id found and nothing else, in any order.
  Answers* answers_ = nullptr;
  uint16_t worker_ = 0;
  Buffer<Ranked> ranked_;
};

}  // namespace ambit::core
