#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "core/base/buffer.h"
#include "core/query/answer_writer.h"
#include "core/query/job.h"
#include "core/query/sieve.h"
#include "core/race/pack.h"

namespace ambit::core {

// Answers one thread's share of the race questions that are about vehicles. Reusing the object
// reuses its memory.
class alignas(64) RaceSearch {
 public:
  // The job must outlive the answering.
  void Start(const Job& job);

  void Rank(TrackId track, Question question, AnswerWriter& writer);
  // For a Gap, Neighbors, Overtake or Steer.
  void Answer(Question question, AnswerWriter& writer);

 private:
  void Answer(const Gap& gap, AnswerWriter& writer);
  void Answer(const Neighbors& neighbors, AnswerWriter& writer);
  void Answer(const Overtake& overtake, AnswerWriter& writer);
  void Answer(const Steer& steer, AnswerWriter& writer);

  Pack& PackOf(Lineup::Kind kind);
  // Whether the region selects it. Nothing need pass once the query is cancelled.
  bool Passes(Slot slot);
  // Whether the vehicle is one that the anchor has to reckon with.
  bool IsRival(Row row);
  // Walks on to the next rival, if there is one within `max_gap`.
  bool FindRival(Pack& pack, Walk& walk, double max_gap);
  // To the left and right of the vehicle at `position`.
  TrackWidths FreeWidths(Pack& pack, ptrdiff_t position, double clearance);
  // The anchor's track, or its parent where `along` is past the ends of a branch.
  const Track& TrackAt(double along) const;
  // Appends the gaps from the anchor to a vehicle, by way of `laps` crossings of the start line.
  void AppendGap(Row row, int laps, AnswerColumns& out) const;

  const TrackPlace& PlaceOf(Row row) const { return snapshot_->vehicles().place(row); }
  Slot SlotOf(Row row) const { return snapshot_->tree().slot(row); }
  double RadiusOf(Row row) const { return snapshot_->tree().radius(SlotOf(row)); }

  const Job* job_ = nullptr;
  const Snapshot* snapshot_ = nullptr;
  Sieve sieve_;
  bool region_varies_ = false;
  std::deque<Pack> packs_;
  absl::flat_hash_map<TrackId, Pack*> packs_in_use_;
  size_t stops_ = 0;

  // The present question, and its anchor.
  Question question_ = {};
  Row row_ = 0;
  TrackId track_ = kNoTrackId;
  uint32_t phase_ = 0;

  Buffer<Slot> slots_;
};

}  // namespace ambit::core
