#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "core/base/buffer.h"
#include "core/base/limits.h"

namespace ambit::core {

enum class Outcome : uint8_t { kAnswered, kAnchorMissing, kTooManyRows };

// The error for a question that was not answered.
absl::Status OutcomeStatus(Outcome outcome, const Limits& limits);

// One question's answer. A column that was not asked for is empty, as `ids` is for a count.
struct Answer {
  Outcome outcome = Outcome::kAnswered;
  uint32_t count = 0;
  std::span<const EntityId> ids;
  std::span<const double> positions;
  std::span<const double> radii;
  std::span<const uint64_t> tags;
  std::span<const double> distances;
};

// The answers to one query. They are copies, and outlive the version that they were read from.
// Reusing the object reuses its memory.
class Answers {
 public:
  // Not OK if the whole query failed; size() is then 0.
  const absl::Status& status() const { return status_; }

  // The number of questions.
  size_t size() const { return entries_.size(); }

  // The number of rows in all answers together; 0 for counts.
  size_t rows() const;

  Answer operator[](size_t question) const {
    const Entry& entry = entries_[question];
    const Shard& shard = shards_[entry.shard];
    const auto rows_of = [&entry]<typename T>(const Buffer<T>& column, size_t width) {
      return column.empty() ? std::span<const T>()
                            : std::span(column.data() + entry.begin * width, entry.count * width);
    };
    return {entry.outcome,
            entry.count,
            rows_of(shard.ids, 1),
            rows_of(shard.positions, dimensions_),
            rows_of(shard.radii, 1),
            rows_of(shard.tags, 1),
            rows_of(shard.distances, 1)};
  }

  // Makes room for answers, to be written by `threads` AnswerWriters.
  void Reset(size_t questions, int dimensions, int threads);
  // Fails the whole query, and frees what was written.
  void Fail(absl::Status error);

 private:
  friend class AnswerWriter;

  // The rows written by one thread, in the order in which it took its questions.
  struct alignas(64) Shard {
    Buffer<EntityId> ids;
    Buffer<double> positions;
    Buffer<double> radii;
    Buffer<uint64_t> tags;
    Buffer<double> distances;
  };

  struct Entry {
    size_t begin;
    uint32_t count;
    uint16_t shard;
    Outcome outcome;
  };

  absl::Status status_;
  int dimensions_ = 0;
  Buffer<Entry> entries_;
  std::vector<Shard> shards_;
};

}  // namespace ambit::core
