#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/base/buffer.h"
#include "core/base/limits.h"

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

enum class Surface : uint8_t { kNoTrack, kOnTrack, kOffTrack };

// The error for a question that was not answered.
absl::Status OutcomeStatus(Outcome outcome, const Limits& limits);

// One question's answer. A column that was not asked for is empty, as `ids` is for a count,
// and for rows that are not entities.
struct Answer {
  Outcome outcome = Outcome::kAnswered;
  uint32_t count = 0;
  std::span<const EntityId> ids;
  std::span<const double> positions;
  std::span<const double> radii;
  std::span<const uint64_t> tags;
  std::span<const double> distances;
  std::span<const double> velocities;
  std::span<const double> orientations;
  std::span<const std::string> bodies;
  std::span<const double> fractions;
  std::span<const double> times;
  std::span<const EntityId> other_ids;
  std::span<const bool> begun;
  std::span<const uint32_t> first_spheres;
  std::span<const uint32_t> second_spheres;
  std::span<const double> contact_points;
  std::span<const double> normals;
  std::span<const double> depths;
  std::span<const uint64_t> groups;
  std::span<const uint32_t> phases;
  std::span<const double> sights;
  std::span<const double> visible_ranges;
  std::span<const std::string> tracks;
  std::span<const int32_t> track_distances;
  std::span<const double> crosses;
  std::span<const double> alongs;
  std::span<const double> offsets;
  std::span<const Surface> surfaces;
  std::span<const double> line_offsets;
  std::span<const double> gaps;
  std::span<const int32_t> gap_distances;
  std::span<const double> free_widths;
  std::span<const double> steering_points;
  std::span<const double> ground_points;
  // Only if the query allows it. All of a query's answers use the same one of this and `ids`.
  std::span<const uint32_t> narrow_ids;
};

// The rows written by one thread, in the order in which it took its questions. Each column is empty
// or has every row.
struct alignas(64) AnswerColumns {
  void Clear();
  size_t rows() const { return ids.size() + narrow_ids.size() + rows_without_ids; }

  size_t rows_without_ids = 0;
  Buffer<EntityId> ids;
  Buffer<uint32_t> narrow_ids;
  Buffer<double> positions;
  Buffer<double> radii;
  Buffer<uint64_t> tags;
  Buffer<double> distances;
  Buffer<double> velocities;
  Buffer<double> orientations;
  std::vector<std::string> bodies;
  Buffer<double> fractions;
  Buffer<double> times;
  Buffer<EntityId> other_ids;
  Buffer<bool> begun;
  Buffer<uint32_t> first_spheres;
  Buffer<uint32_t> second_spheres;
  Buffer<double> contact_points;
  Buffer<double> normals;
  Buffer<double> depths;
  Buffer<uint64_t> groups;
  Buffer<uint32_t> phases;
  Buffer<double> sights;
  Buffer<double> visible_ranges;
  std::vector<std::string> tracks;
  Buffer<int32_t> track_distances;
  Buffer<double> crosses;
  Buffer<double> alongs;
  Buffer<double> offsets;
  Buffer<Surface> surfaces;
  Buffer<double> line_offsets;
  Buffer<double> gaps;
  Buffer<int32_t> gap_distances;
  Buffer<double> free_widths;
  Buffer<double> steering_points;
  Buffer<double> ground_points;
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
    const auto rows_of = [&entry](const auto& column, size_t width = 1) {
      const size_t rows = column.empty() ? 0 : entry.count;
      return std::span(column.data() + (rows == 0 ? 0 : entry.begin * width), rows * width);
    };
    return {entry.outcome,
            entry.count,
            rows_of(shard.ids),
            rows_of(shard.positions, dimensions_),
            rows_of(shard.radii),
            rows_of(shard.tags),
            rows_of(shard.distances),
            rows_of(shard.velocities, dimensions_),
            rows_of(shard.orientations, 4),
            rows_of(shard.bodies),
            rows_of(shard.fractions),
            rows_of(shard.times),
            rows_of(shard.other_ids),
            rows_of(shard.begun),
            rows_of(shard.first_spheres),
            rows_of(shard.second_spheres),
            rows_of(shard.contact_points, dimensions_),
            rows_of(shard.normals, dimensions_),
            rows_of(shard.depths),
            rows_of(shard.groups),
            rows_of(shard.phases),
            rows_of(shard.sights),
            rows_of(shard.visible_ranges),
            rows_of(shard.tracks),
            rows_of(shard.track_distances),
            rows_of(shard.crosses),
            rows_of(shard.alongs),
            rows_of(shard.offsets),
            rows_of(shard.surfaces),
            rows_of(shard.line_offsets),
            rows_of(shard.gaps),
            rows_of(shard.gap_distances),
            rows_of(shard.free_widths, 2),
            rows_of(shard.steering_points, 4),
            rows_of(shard.ground_points, 2),
            rows_of(shard.narrow_ids)};
  }

  // Makes room for answers, to be written by `threads` AnswerWriters.
  void Reset(size_t questions, int dimensions, int threads);
  // Fails the whole query, and frees what was written.
  void Fail(absl::Status error);

 private:
  friend class AnswerWriter;

  struct Entry {
    size_t begin;
    uint32_t count;
    uint16_t shard;
    Outcome outcome;
  };

  absl::Status status_;
  int dimensions_ = 0;
  uint64_t report_ = 0;
  Buffer<Entry> entries_;
  std::vector<AnswerColumns> shards_;
};

}  // namespace ambit::core
