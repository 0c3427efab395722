#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "core/base/buffer.h"
#include "core/query/answers/answer_writer.h"
#include "core/query/filters/region_filter.h"
#include "core/query/job.h"
#include "core/race/overtaking.h"
#include "core/race/pack.h"

namespace ambit::core {

// Answers one thread's share of the race questions that are about vehicles. Reusing the object
// reuses its memory.
class alignas(64) RaceSearch {
 public:
  // The job must outlive the answering.
  void Start(const Job& job);

  void Rank(TrackId track, Question question, AnswerWriter& writer);
  // For a Gap, Neighbors, Overtake or Steer. `named` is the track that the query names, if any.
  void Answer(TrackId named, Question question, AnswerWriter& writer);

 private:
  // The vehicles that questions about one track must consider.
  struct Field {
    Pack pack;
    MergingVehicles merging;  // Only for an Overtake.
  };
  // The vehicle that the anchor is to pass.
  struct Target {
    Row row;
    const TrackPlace* place;  // On the anchor's track.
    double gap;
  };

  void Answer(const Gap& gap, AnswerWriter& writer);
  void Answer(const Neighbors& neighbors, AnswerWriter& writer);
  void Answer(const Overtake& overtake, AnswerWriter& writer);
  void Answer(const Steer& steer, TrackId toward, AnswerWriter& writer);

  Field& FieldOf(Lineup::Kind kind);
  // Whether the region selects the vehicle. Nothing need pass once the query is cancelled.
  bool Passes(Slot slot);
  // Whether the vehicle is one that the anchor has to reckon with.
  bool IsRival(Row row);
  // Moves the cursor to the next rival, if there is one within `max_gap`.
  bool FindRival(Pack& pack, LineupCursor& cursor, double max_gap);
  // `position` is the anchor's in the field's pack.
  std::optional<Target> FindTarget(Field& field, ptrdiff_t position, double max_gap);
  PassingRoom MeasureRoom(Field& field, ptrdiff_t position, const Target& target, double clearance);
  // `track`, or its parent where `along` is past the ends of a branch.
  const Track& TrackAt(TrackId track, double along) const;
  // Appends the gaps from the anchor to a place, by way of `laps` crossings of the start line.
  void AppendGap(const TrackPlace& to, int laps, AnswerColumns& out) const;

  const TrackPlace& PlaceOf(Row row) const { return snapshot_->vehicles().place(row); }
  Slot SlotOf(Row row) const { return snapshot_->tree().slot(row); }
  double RadiusOf(Row row) const { return snapshot_->tree().radius(SlotOf(row)); }

  const Job* job_ = nullptr;
  const Snapshot* snapshot_ = nullptr;
  RegionFilter filter_;
  bool region_varies_ = false;
  bool overtaking_ = false;
  std::deque<Field> fields_;
  absl::flat_hash_map<TrackId, Field*> fields_in_use_;
  size_t stops_ = 0;

  // The present question, and its anchor.
  Question question_ = {};
  Row row_ = 0;
  TrackId track_ = kNoTrackId;
  uint32_t phase_ = 0;

  Buffer<Slot> slots_;
};

}  // namespace ambit::core
