#include "core/race/race_search.h"

#include <algorithm>
#include <limits>
#include <variant>
#include <vector>

#include "core/query/variation.h"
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

}  // namespace

void RaceSearch::Start(const Job& job) {
  job_ = &job;
  snapshot_ = &job.scene.snapshot();
  sieve_.Start(job);
  region_varies_ = FindVariation(job.query.region, job.scene.dimensions()).varies;
  packs_in_use_.clear();
}

void RaceSearch::Rank(TrackId track, Question question, AnswerWriter& writer) {
  const Lineup& lineup =
      snapshot_->lineup(snapshot_->tracks().family(track), Lineup::Kind::kStandings);
  if (sieve_.passes_all() && !job_->query.fields.any()) {
    const size_t kept = writer.Open(question, lineup.ids.size());
    return writer.columns().ids.Append({lineup.ids.data(), kept});
  }
  sieve_.Bind(question);
  const size_t limit = job_->query.limit.value_or(kNone);
  slots_.clear();
  for (size_t i = 0; i < lineup.rows.size() && slots_.size() < limit; ++i) {
    const Slot slot = SlotOf(lineup.rows[i]);
    if (Passes(slot)) slots_.push_back(slot);
  }
  writer.Write(question, slots_);
}

void RaceSearch::Answer(Question question, AnswerWriter& writer) {
  question_ = question;
  row_ = snapshot_->tree().leaves().row(question.anchor);
  track_ = snapshot_->vehicles().track(row_);
  if (track_ == kNoTrackId) return writer.Fail(question.index, Outcome::kAnchorOnNoTrack);
  phase_ = snapshot_->extras().phase(row_);
  sieve_.Bind(question);

  const Race& race = job_->query.race;
  if (const auto* gap = std::get_if<Gap>(&race)) return Answer(*gap, writer);
  if (const auto* neighbors = std::get_if<Neighbors>(&race)) return Answer(*neighbors, writer);
  if (const auto* overtake = std::get_if<Overtake>(&race)) return Answer(*overtake, writer);
  Answer(std::get<Steer>(race), writer);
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
  AppendGap(other, track.wraps() ? laps : 0, writer.columns());
}

void RaceSearch::Answer(const Neighbors& neighbors, AnswerWriter& writer) {
  Pack& pack = PackOf(neighbors.whole_family ? Lineup::Kind::kFamily : Lineup::Kind::kTrack);
  Walk walk(pack.PositionOf(row_), neighbors.behind ? -1 : 1);
  const double max_gap = ValueOr(neighbors.max_gap, question_, kNoBound);
  const size_t limit = job_->query.limit.value_or(kNone);
  slots_.clear();
  size_t before_the_line = 0;
  while (slots_.size() < limit && FindRival(pack, walk, max_gap)) {
    slots_.push_back(SlotOf(pack.lineup().rows[walk.position]));
    if (!walk.wrapped) ++before_the_line;
  }
  const size_t rows = writer.Write(question_, slots_);
  for (size_t i = 0; i < rows; ++i) {
    AppendGap(snapshot_->tree().leaves().row(slots_[i]), i < before_the_line ? 0 : walk.way,
              writer.columns());
  }
}

void RaceSearch::Answer(const Overtake& overtake, AnswerWriter& writer) {
  Pack& pack = PackOf(Lineup::Kind::kTrack);
  Walk walk(pack.PositionOf(row_), 1);
  const bool found = FindRival(pack, walk, ValueOr(overtake.max_gap, question_, kNoBound));
  const Row ahead = pack.lineup().rows[walk.position];
  const Slot slot = SlotOf(ahead);
  if (writer.Write(question_, {&slot, found ? 1U : 0U}) == 0) return;

  AnswerColumns& out = writer.columns();
  AppendGap(ahead, walk.wrapped ? 1 : 0, out);
  const TrackWidths free =
      FreeWidths(pack, walk.position, ValueOr(overtake.clearance, question_, 0));
  out.free_widths.push_back(free.left);
  out.free_widths.push_back(free.right);

  const TrackPlace& place = PlaceOf(ahead);
  const double radius = RadiusOf(ahead);
  const double along = place.lap_along + ValueOr(overtake.lead, question_, 0);
  const Track& track = TrackAt(along);
  Append(track.AtAlong(along, place.offset - radius - free.left / 2).point, out.steering_points);
  Append(track.AtAlong(along, place.offset + radius + free.right / 2).point, out.steering_points);
}

void RaceSearch::Answer(const Steer& steer, AnswerWriter& writer) {
  if (writer.Write(question_, {&question_.anchor, 1}) == 0) return;
  const double ahead =
      steer.ahead.empty()
          ? snapshot_->tracks()[track_].AlongOf(*RowOf(steer.ahead_distances, question_.index))
          : *RowOf(steer.ahead, question_.index);
  const double along = PlaceOf(row_).lap_along + ahead;
  const Track& track = TrackAt(along);
  const TrackPlace aim = steer.cross.empty()
                             ? track.AtAlong(along, track.LineOffsetAt(along))
                             : track.AtAlongAndCross(along, *RowOf(steer.cross, question_.index));
  Append(aim.point, writer.columns().ground_points);
}

Pack& RaceSearch::PackOf(Lineup::Kind kind) {
  const TrackId track = kind == Lineup::Kind::kTrack ? track_ : snapshot_->tracks().family(track_);
  const auto [entry, added] = packs_in_use_.try_emplace(track);
  if (added) {
    if (packs_.size() < packs_in_use_.size()) packs_.emplace_back();
    entry->second = &packs_[packs_in_use_.size() - 1];
    entry->second->Start(*snapshot_, track, kind, region_varies_ ? nullptr : &sieve_);
  }
  return *entry->second;
}

bool RaceSearch::Passes(Slot slot) {
  if (++stops_ % kStopsPerPoll == 0) job_->stop.Poll();
  return sieve_.passes_all() || (!job_->stop.stopped() && sieve_.Passes(slot));
}

bool RaceSearch::IsRival(Row row) {
  return row != row_ && SharePhase(phase_, snapshot_->extras().phase(row)) && Passes(SlotOf(row));
}

bool RaceSearch::FindRival(Pack& pack, Walk& walk, double max_gap) {
  while (pack.Step(walk, phase_) && walk.gap <= max_gap) {
    if (IsRival(pack.lineup().rows[walk.position])) return true;
    pack.NoteWastedStop();
  }
  return false;
}

TrackWidths RaceSearch::FreeWidths(Pack& pack, ptrdiff_t position, double clearance) {
  const Lineup& lineup = pack.lineup();
  const TrackPlace& place = PlaceOf(lineup.rows[position]);
  const double radius = RadiusOf(lineup.rows[position]);
  const TrackWidths edges = snapshot_->tracks()[track_].WidthsAt(place.lap_along);
  TrackWidths free = {edges.left + place.offset - radius, edges.right - place.offset - radius};

  const double reach = radius + lineup.largest_radius + clearance;
  for (const int way : {1, -1}) {
    Walk walk(position, way);
    bool walking = pack.Step(walk, phase_);
    while (walking && walk.gap <= reach && (free.left > 0 || free.right > 0)) {
      const Row other = lineup.rows[walk.position];
      const double radii = radius + RadiusOf(other);
      const bool abreast = walk.gap <= radii + clearance;
      if (abreast && IsRival(other)) {
        const double beside = PlaceOf(other).offset - place.offset;
        if (beside <= 0) free.left = std::min(free.left, -beside - radii);
        if (beside >= 0) free.right = std::min(free.right, beside - radii);
      } else if (other != row_) {
        pack.NoteWastedStop();
      }
      walking = abreast ? pack.Step(walk, phase_) : pack.StepToLarger(walk, phase_);
    }
  }
  return {std::max(0.0, free.left), std::max(0.0, free.right)};
}

const Track& RaceSearch::TrackAt(double along) const {
  const TrackSet& tracks = snapshot_->tracks();
  return tracks[tracks[track_].Covers(along) ? track_ : tracks.family(track_)];
}

void RaceSearch::AppendGap(Row row, int laps, AnswerColumns& out) const {
  const Track& track = snapshot_->tracks()[track_];
  const TrackPlace& from = PlaceOf(row_);
  const TrackPlace& to = PlaceOf(row);
  out.gaps.push_back(to.lap_along - from.lap_along + laps * track.lap_length());
  const int64_t steps = StepsIntoLap(track, to) - StepsIntoLap(track, from) + laps * kStepsPerLap;
  out.gap_distances.push_back(std::clamp<int64_t>(steps, INT32_MIN, INT32_MAX));
}

}  // namespace ambit::core
