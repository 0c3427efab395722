#include "core/race/race_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <variant>
#include <vector>

#include "core/query/plan/plan.h"
#include "core/region/column.h"

namespace ambit::core {
namespace {

constexpr double kNoBound = std::numeric_limits<double>::infinity();
constexpr size_t kStopsPerPoll = 4096;

double ValueOr(const std::vector<double>& column, Question question, double otherwise) {
  return column.empty() ? otherwise : *RowOf(column, question.index);
}

// As a place's `lap_along`, in steps.
int64_t StepsIntoLap(const Track& track, const TrackPlace& place) {
  return track.wraps() ? place.distance & (kStepsPerLap - 1) : place.distance;
}

void Append(GroundPoint point, Buffer<double>& column) {
  column.push_back(point.x);
  column.push_back(point.y);
}

// The point at that offset, or at the edge that it is past. The point stays on the surface when it
// is rounded.
GroundPoint BetweenEdges(const Track& track, double along, double offset) {
  constexpr double kWithinEdge = 1 - 1e-9;
  const TrackPlace place = track.AtAlong(along, offset);
  if (std::abs(place.cross) <= kWithinEdge) return place.point;
  return track.AtAlongAndCross(along, std::copysign(kWithinEdge, offset)).point;
}

}  // namespace

void RaceSearch::Start(const Job& job) {
  job_ = &job;
  snapshot_ = &job.scene.snapshot();
  filter_.Start(job);
  region_varies_ = Varies(job.query.region, job.scene.dimensions());
  overtaking_ = std::holds_alternative<Overtake>(job.query.race);
  fields_in_use_.clear();
}

void RaceSearch::Rank(TrackId track, Question question, AnswerWriter& writer) {
  const Lineup& lineup =
      snapshot_->lineup(snapshot_->tracks().family(track), Lineup::Kind::kStandings);
  if (filter_.passes_all() && !AsksOfEntity(job_->query.fields)) {
    const size_t kept = writer.Open(question, lineup.ids.size());
    return writer.columns().ids.Append({lineup.ids.data(), kept});
  }
  filter_.Bind(question);
  const size_t limit = job_->query.limit.value_or(kNone);
  slots_.clear();
  for (size_t i = 0; i < lineup.rows.size() && slots_.size() < limit; ++i) {
    const Slot slot = SlotOf(lineup.rows[i]);
    if (Passes(slot)) slots_.push_back(slot);
  }
  writer.Write(question, slots_);
}

void RaceSearch::Answer(TrackId named, Question question, AnswerWriter& writer) {
  question_ = question;
  row_ = snapshot_->tree().leaves().row(question.anchor);
  track_ = snapshot_->vehicles().track(row_);
  if (track_ == kNoTrackId) return writer.Fail(question.index, Outcome::kAnchorOnNoTrack);
  phase_ = snapshot_->extras().phase(row_);
  filter_.Bind(question);

  const Race& race = job_->query.race;
  if (const auto* gap = std::get_if<Gap>(&race)) return Answer(*gap, writer);
  if (const auto* neighbors = std::get_if<Neighbors>(&race)) return Answer(*neighbors, writer);
  if (const auto* overtake = std::get_if<Overtake>(&race)) return Answer(*overtake, writer);
  Answer(std::get<Steer>(race), named == kNoTrackId ? track_ : named, writer);
}

void RaceSearch::Answer(const Gap& gap, AnswerWriter& writer) {
  const Row other = snapshot_->FindRow(*RowOf(gap.others, question_.index));
  if (other == kNone) return writer.Fail(question_.index, Outcome::kGapOtherMissing);
  const TrackSet& tracks = snapshot_->tracks();
  if (tracks.family(snapshot_->vehicles().track(other)) != tracks.family(track_)) {
    return writer.Fail(question_.index, Outcome::kOtherNotOnFamily);
  }
  const Slot slot = SlotOf(other);
  if (writer.Write(question_, {&slot, Passes(slot) ? 1U : 0U}) == 0) return;

  // Whole steps choose the way round, so that rounding cannot, and a game's own arithmetic agrees.
  const Track& track = tracks[track_];
  const int64_t steps = StepsIntoLap(track, PlaceOf(other)) - StepsIntoLap(track, PlaceOf(row_));
  const int laps = steps >= kStepsPerLap / 2 ? -1 : (steps < -kStepsPerLap / 2 ? 1 : 0);
  AppendGap(PlaceOf(other), track.wraps() ? laps : 0, writer.columns());
}

void RaceSearch::Answer(const Neighbors& neighbors, AnswerWriter& writer) {
  Pack& pack = FieldOf(neighbors.whole_family ? Lineup::Kind::kFamily : Lineup::Kind::kTrack).pack;
  LineupCursor cursor(pack.PositionOf(row_), neighbors.behind ? -1 : 1);
  const double max_gap = ValueOr(neighbors.max_gap, question_, kNoBound);
  const size_t limit = job_->query.limit.value_or(kNone);
  slots_.clear();
  size_t before_the_line = 0;
  while (slots_.size() < limit && FindRival(pack, cursor, max_gap)) {
    slots_.push_back(SlotOf(pack.lineup().rows[cursor.position]));
    if (!cursor.wrapped) ++before_the_line;
  }
  const size_t rows = writer.Write(question_, slots_);
  for (size_t i = 0; i < rows; ++i) {
    AppendGap(PlaceOf(snapshot_->tree().leaves().row(slots_[i])),
              i < before_the_line ? 0 : cursor.way, writer.columns());
  }
}

void RaceSearch::Answer(const Overtake& overtake, AnswerWriter& writer) {
  Field& field = FieldOf(Lineup::Kind::kTrack);
  const ptrdiff_t position = field.pack.PositionOf(row_);
  const std::optional<Target> target =
      FindTarget(field, position, ValueOr(overtake.max_gap, question_, kNoBound));
  const Slot slot = SlotOf(target ? target->row : row_);
  if (writer.Write(question_, {&slot, target ? 1U : 0U}) == 0) return;

  AnswerColumns& out = writer.columns();
  const TrackPlace& place = *target->place;
  const bool over_the_line = target->gap > place.lap_along - PlaceOf(row_).lap_along;
  AppendGap(place, over_the_line ? 1 : 0, out);
  const PassingRoom room =
      MeasureRoom(field, position, *target, ValueOr(overtake.clearance, question_, 0));
  out.free_widths.push_back(room.widths().left);
  out.free_widths.push_back(room.widths().right);

  double along = place.lap_along + ValueOr(overtake.lead, question_, 0);
  const Track& track = TrackAt(track_, along);
  if (!track.Covers(along) && snapshot_->tracks()[track_].Covers(place.lap_along)) {
    along = std::clamp(along, 0.0, track.lap_length());
  }
  Append(BetweenEdges(track, along, room.left_target()), out.steering_points);
  Append(BetweenEdges(track, along, room.right_target()), out.steering_points);
}

void RaceSearch::Answer(const Steer& steer, TrackId toward, AnswerWriter& writer) {
  const TrackSet& tracks = snapshot_->tracks();
  if (tracks.family(toward) != tracks.family(track_)) {
    return writer.Fail(question_.index, Outcome::kAnchorNotOnFamily);
  }
  if (writer.Write(question_, {&question_.anchor, 1}) == 0) return;
  const double ahead = steer.ahead.empty()
                           ? tracks[track_].AlongOf(*RowOf(steer.ahead_distances, question_.index))
                           : *RowOf(steer.ahead, question_.index);
  const double along = PlaceOf(row_).lap_along + ahead;
  const Track& track = TrackAt(toward, along);
  Append(steer.cross.empty()
             ? BetweenEdges(track, along, track.LineOffsetAt(along))
             : track.AtAlongAndCross(along, *RowOf(steer.cross, question_.index)).point,
         writer.columns().ground_points);
}

RaceSearch::Field& RaceSearch::FieldOf(Lineup::Kind kind) {
  const TrackId track = kind == Lineup::Kind::kTrack ? track_ : snapshot_->tracks().family(track_);
  const auto [entry, added] = fields_in_use_.try_emplace(track);
  if (added) {
    if (fields_.size() < fields_in_use_.size()) fields_.emplace_back();
    Field& field = fields_[fields_in_use_.size() - 1];
    field.pack.Start(*snapshot_, track, kind, region_varies_ ? nullptr : &filter_, overtaking_);
    if (overtaking_) field.merging.Find(*snapshot_, track);
    entry->second = &field;
  }
  return *entry->second;
}

bool RaceSearch::Passes(Slot slot) {
  if (++stops_ % kStopsPerPoll == 0) job_->stop.Poll();
  return filter_.passes_all() || (!job_->stop.stopped() && filter_.Passes(slot));
}

bool RaceSearch::IsRival(Row row) {
  return row != row_ && SharePhase(phase_, snapshot_->extras().phase(row)) && Passes(SlotOf(row));
}

bool RaceSearch::FindRival(Pack& pack, LineupCursor& cursor, double max_gap) {
  const Track& track = snapshot_->tracks()[track_];
  while (pack.Step(cursor, phase_) && cursor.gap <= max_gap) {
    const Row row = pack.lineup().rows[cursor.position];
    if (IsRival(row) && (!overtaking_ || IsBetweenEdges(*snapshot_, row, track, PlaceOf(row)))) {
      return true;
    }
    pack.NoteWastedStop();
  }
  return false;
}

std::optional<RaceSearch::Target> RaceSearch::FindTarget(Field& field, ptrdiff_t position,
                                                         double max_gap) {
  const Track& track = snapshot_->tracks()[track_];
  const TrackPlace& own = PlaceOf(row_);
  std::optional<Target> target;
  if (LineupCursor cursor(position, 1); FindRival(field.pack, cursor, max_gap)) {
    const Row row = field.pack.lineup().rows[cursor.position];
    // A vehicle that has run off the end matters only to another that is beyond an end.
    if (track.Covers(PlaceOf(row).lap_along) || !track.Covers(own.lap_along)) {
      target = {row, &PlaceOf(row), cursor.gap};
    }
  }
  field.merging.ForEachFrom(
      own.lap_along, 1, target ? target->gap : max_gap,
      [&](const MergingVehicles::Vehicle& other, double gap) {
        if (!IsRival(other.row) || !InLine(FootprintOf(*snapshot_, other.row, track, other.place),
                                           FootprintOf(*snapshot_, row_, track, own))) {
          return true;
        }
        target = {other.row, &other.place, gap};
        return false;
      });
  return target;
}

PassingRoom RaceSearch::MeasureRoom(Field& field, ptrdiff_t position, const Target& target,
                                    double clearance) {
  const Track& track = snapshot_->tracks()[track_];
  const TrackPlace& own = PlaceOf(row_);
  PassingRoom room(track, track.WidthsAt(target.place->lap_along),
                   FootprintOf(*snapshot_, row_, track, own),
                   FootprintOf(*snapshot_, target.row, track, *target.place), clearance);
  Pack& pack = field.pack;
  const Lineup& lineup = pack.lineup();
  for (const int way : {1, -1}) {
    // How far from the anchor's centre another's bounding sphere can be, and still be in the way.
    const double reach =
        std::max(RadiusOf(row_), way * target.gap + RadiusOf(target.row)) + clearance;
    LineupCursor cursor(position, way);
    bool more = pack.Step(cursor, phase_);
    while (more && cursor.gap <= reach + lineup.largest_radius && !room.closed()) {
      const Row other = lineup.rows[cursor.position];
      const bool near = cursor.gap <= reach + RadiusOf(other);
      if (other != target.row) {
        if (near && IsRival(other) && IsBetweenEdges(*snapshot_, other, track, PlaceOf(other))) {
          room.Narrow(FootprintOf(*snapshot_, other, track, PlaceOf(other)), false);
        } else {
          pack.NoteWastedStop();
        }
      }
      more = near ? pack.Step(cursor, phase_) : pack.StepToLarger(cursor, phase_);
    }
    field.merging.ForEachFrom(own.lap_along, way, reach + field.merging.largest_radius(),
                              [&](const MergingVehicles::Vehicle& other, double gap) {
                                if (other.row != target.row && IsRival(other.row)) {
                                  room.Narrow(
                                      FootprintOf(*snapshot_, other.row, track, other.place),
                                      way > 0 && gap < target.gap);
                                }
                                return !room.closed();
                              });
  }
  return room;
}

const Track& RaceSearch::TrackAt(TrackId track, double along) const {
  const TrackSet& tracks = snapshot_->tracks();
  return tracks[tracks[track].Covers(along) ? track : tracks.family(track)];
}

void RaceSearch::AppendGap(const TrackPlace& to, int laps, AnswerColumns& out) const {
  const Track& track = snapshot_->tracks()[track_];
  const TrackPlace& from = PlaceOf(row_);
  out.gaps.push_back(to.lap_along - from.lap_along + laps * track.lap_length());
  const int64_t steps = StepsIntoLap(track, to) - StepsIntoLap(track, from) + laps * kStepsPerLap;
  out.gap_distances.push_back(std::clamp<int64_t>(steps, INT32_MIN, INT32_MAX));
}

}  // namespace ambit::core
