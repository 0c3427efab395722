#include "core/query/filters/track_lookup.h"

#include <algorithm>
#include <cmath>

#include "core/region/column.h"
#include "core/world/vehicles/footprint.h"

namespace ambit::core {
namespace {

// A vehicle this near an end of a range, as a share of the lap or of the offset, is on it. So the
// rounding between units and laps does not lose one that was put there.
constexpr double kOnBoundary = 1e-13;

// From 0 to `lap`.
double Wrapped(double along, double lap) {
  if (along >= 0 && along < lap) return along;
  const double rest = std::fmod(along, lap);
  return rest < 0 ? rest + lap : rest;
}

}  // namespace

void TrackRangeTest::Start(const LookupContext& context, const Step& step) {
  context_ = context;
  range_ = &std::get<TrackRange>(step.source->part);
  named_ = context.snapshot().tracks().Find(range_->track);
  stretch_ = {};
  lineup_ = nullptr;
  budget_ = {};
}

void TrackRangeTest::Bind(Question question) {
  const Stretch stretch = StretchOf(question);
  if (stretch == stretch_) return;
  if (stretch.track != stretch_.track) lineup_ = nullptr;
  stretch_ = stretch;
  candidates_.reset();
  listed_ = false;
}

TrackRangeTest::Stretch TrackRangeTest::StretchOf(Question question) const {
  const TrackSet& tracks = context_.snapshot().tracks();
  Stretch stretch{.track = named_};
  double origin = 0;
  if (range_->placement != Placement::kFixed) {
    const Vehicles& vehicles = context_.snapshot().vehicles();
    const Row anchor = context_.row(question.anchor);
    if (range_->track.empty()) stretch.track = vehicles.track(anchor);
    if (tracks.family(stretch.track) != tracks.family(vehicles.track(anchor))) return {};
    origin = vehicles.place(anchor).lap_along;
  }
  if (stretch.track == kNoTrackId) return {};
  if (!range_->cross.empty()) stretch.cross = RowOf(range_->cross, question.index, 2);
  if (range_->distances.empty() && range_->alongs.empty()) return stretch;

  // Laps are taken off in the units given, which is exact.
  const Track& track = tracks[stretch.track];
  const bool in_steps = range_->alongs.empty();
  const auto end = [&](int which) -> double {
    return in_steps ? RowOf(range_->distances, question.index, 2)[which]
                    : RowOf(range_->alongs, question.index, 2)[which];
  };
  const double lap = in_steps ? kStepsPerLap : track.lap_length();
  double from = end(0);
  double to = end(1);
  if (track.wraps()) {
    if (to - from >= lap) return stretch;
    const double span = Wrapped(to - from, lap);
    from = std::fmod(from, lap);
    to = from + span;
  } else if (to < from) {
    return {};
  }
  const double unit = track.lap_length() / lap;
  stretch.bounded = true;
  stretch.from = origin + from * unit;
  stretch.to = origin + to * unit;
  return stretch;
}

bool TrackRangeTest::Holds(Slot slot, double growth) const {
  if (stretch_.track == kNoTrackId) return false;
  const TrackSet& tracks = context_.snapshot().tracks();
  const Vehicles& vehicles = context_.snapshot().vehicles();
  const Row row = context_.row(slot);
  const TrackId track = vehicles.track(row);
  const bool on_it = range_->whole_family ? tracks.family(track) == tracks.family(stretch_.track)
                                          : track == stretch_.track;
  if (!on_it) return false;
  const TrackPlace& place = vehicles.place(row);
  const double weight = RadiusWeight(range_->match);
  const double radius = context_.tree().radius(slot);
  Footprint covered = {place.lap_along, place.offset, radius, radius};
  if (weight != 0 && context_.snapshot().extras().body(row) != nullptr) {
    if (!ReachesAlong(place.lap_along, growth + radius)) return false;  // Before the costly test.
    covered = FootprintOf(context_.snapshot(), row, tracks[track], place);
  }
  return ReachesAlong(covered.lap_along, growth + weight * covered.half_length) &&
         ReachesAcross(tracks[track], place.along, covered.offset,
                       growth + weight * covered.half_width);
}

bool TrackRangeTest::ReachesAlong(double lap_along, double reach) const {
  if (!stretch_.bounded) return true;
  const Track& track = context_.snapshot().tracks()[stretch_.track];
  reach += kOnBoundary * track.lap_length();
  const double from = stretch_.from - reach;
  const double to = stretch_.to + reach;
  if (!track.wraps()) return from <= lap_along && lap_along <= to;
  return Wrapped(lap_along - from, track.lap_length()) <= to - from;
}

bool TrackRangeTest::ReachesAcross(const Track& track, double along, double offset,
                                   double reach) const {
  const double* cross = stretch_.cross;
  if (cross == nullptr) return true;
  const TrackWidths widths = track.WidthsAt(along);
  const auto offset_of = [&](double at) { return at * (at < 0 ? widths.left : widths.right); };
  reach += kOnBoundary * std::abs(offset);
  return offset_of(cross[0]) - reach <= offset && offset <= offset_of(cross[1]) + reach;
}

Verdict TrackRangeTest::Children(uint32_t node, LaneMask wanted) {
  if (stretch_.track == kNoTrackId) return {};
  if (!listed_) ListIfWorthwhile();
  if (listed_) return set_.Children(node);
  budget_.Spend(kLanes);
  return {.maybe = wanted};
}

LaneMask TrackRangeTest::Members(uint32_t leaf, LaneMask wanted) {
  if (stretch_.track == kNoTrackId) return 0;
  if (listed_) return set_.Members(leaf);
  budget_.Spend(std::popcount(wanted));
  return MembersWhere(leaf, wanted, [this](Slot slot) { return Holds(slot); });
}

TrackRangeTest::Run TrackRangeTest::Candidates() {
  if (lineup_ == nullptr) {
    lineup_ = &context_.snapshot().lineup(
        stretch_.track, range_->whole_family ? Lineup::Kind::kFamily : Lineup::Kind::kTrack);
  }
  const Buffer<double>& alongs = lineup_->lap_alongs;
  const auto count_below = [&](double along) -> size_t {
    return std::ranges::lower_bound(alongs, along) - alongs.begin();
  };
  if (!stretch_.bounded) return {0, alongs.size()};

  const Track& track = context_.snapshot().tracks()[stretch_.track];
  const double lap = track.lap_length();
  // A body may be inside the range while the centre that it hangs from is not.
  const bool by_center =
      range_->match == Match::kCenter ||
      (range_->match == Match::kInside && !context_.snapshot().extras().has_bodies());
  const double radius = by_center ? 0 : lineup_->largest_radius;
  const double reach =
      radius + 4 * kOnBoundary * (lap + radius + std::abs(stretch_.from) + std::abs(stretch_.to));
  const double span = (stretch_.to - stretch_.from) + 2 * reach;
  if (track.wraps() && span >= lap) return {0, alongs.size()};
  const double from = track.wraps() ? Wrapped(stretch_.from - reach, lap) : stretch_.from - reach;
  const size_t first = count_below(from);
  const size_t over_the_line = track.wraps() ? count_below(from + span - lap) : 0;
  return {first, count_below(from + span) - first + over_the_line};
}

void TrackRangeTest::ListIfWorthwhile() {
  if (!candidates_) candidates_ = Candidates();
  const auto [first, count] = *candidates_;
  if (count > context_.most_listed || !budget_.Affords(count)) return;
  const Tree& tree = context_.tree();
  set_.Clear();
  for (size_t i = first; i < first + count; ++i) {
    const Slot slot = tree.slot(lineup_->rows[i % lineup_->rows.size()]);
    if (Holds(slot)) set_.Add(tree, slot);
  }
  listed_ = true;
}

}  // namespace ambit::core
