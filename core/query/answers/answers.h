#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "core/base/buffer.h"
#include "core/base/limits.h"
#include "core/schema/values.h"

namespace ambit::core {

enum class Outcome : uint8_t {
  kAnswered,
  kAnchorMissing,
  kTooManyRows,
  kTargetMissing,
  kOtherMissing,
  kTooManyPairs,
  kAnchorOnNoTrack,
  kAnchorNotOnFamily,
  kGapOtherMissing,
  kOtherNotOnFamily,
};

// The id in the one row of a line of sight or a fit that failed.
inline constexpr EntityId kUnknownBlocker = UINT64_MAX;

// The error for a question that was not answered.
absl::Status OutcomeStatus(Outcome outcome, const Limits& limits);

template <typename T>
using ColumnView = std::span<const T>;
template <typename T>
using ColumnBuffer = std::conditional_t<Number<T>, Buffer<T>, std::vector<T>>;

// One question's answer. A column that was not asked for is empty, as `ids` is for a count,
// and for rows that are not entities.
struct Answer : AnswerColumnsOf<ColumnView> {
  Outcome outcome = Outcome::kAnswered;
  uint32_t count = 0;
  // Only if the query allows it. All of a query's answers use the same one of this and `ids`.
  std::span<const uint32_t> narrow_ids;
};

// The rows written by one thread, in the order in which it took its questions. Each column is empty
// or has every row.
struct alignas(64) AnswerColumns : AnswerColumnsOf<ColumnBuffer> {
  void Clear();
  size_t rows() const { return ids.size() + narrow_ids.size() + rows_without_ids; }

  size_t rows_without_ids = 0;
  Buffer<uint32_t> narrow_ids;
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

  // Which report of a standing question this is; otherwise 0.
  uint64_t report() const { return report_; }
  void set_report(uint64_t report) { report_ = report; }

  // Inlined, so that a caller pays only for the columns that it reads.
  [[gnu::always_inline]] Answer operator[](size_t question) const {
    const Entry& entry = entries_[question];
    const AnswerColumns& shard = shards_[entry.shard];
    Answer answer{{}, entry.outcome, entry.count, entry.RowsOf(shard.narrow_ids, 1)};
    Answer::Schema::ForEach(
        [&](const Field& field, auto& view, const auto& column) __attribute__((always_inline)) {
          view = entry.RowsOf(column, field.Width(dimensions_));
        },
        answer, shard);
    return answer;
  }

  // Where a question's rows are.
  struct Entry {
    template <typename Column>
    [[gnu::always_inline]] auto RowsOf(const Column& column, size_t width) const
        -> decltype(std::span(column.data(), 0)) {
      const size_t size = column.empty() ? 0 : width;
      return std::span(column.data() + begin * size, count * size);
    }

    size_t begin;
    uint32_t count;
    uint16_t shard;
    Outcome outcome;
  };

  // For a caller that reads column by column.
  std::span<const Entry> entries() const { return entries_; }
  std::span<const AnswerColumns> shards() const { return shards_; }
  int dimensions() const { return dimensions_; }

  // Makes room for answers, to be written by `threads` AnswerWriters.
  void Reset(size_t questions, int dimensions, int threads);
  // Fails the whole query, and frees what was written.
  void Fail(absl::Status error);

 private:
  friend class AnswerWriter;

  absl::Status status_;
  int dimensions_ = 0;
  uint64_t report_ = 0;
  Buffer<Entry> entries_;
  std::vector<AnswerColumns> shards_;
};

}  // namespace ambit::core
