#include "core/track/track.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/track/ribbon.h"

namespace ambit::core {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();
// Up to this `cross`, a vehicle is on the verge, and still drives along its stretch.
constexpr double kVerge = 2;
constexpr double kMostStepsOffTrack = kStepsPerLap / 4.0;

// The least value that is sure to round down to `steps`, a whole number.
double StartOfStep(double steps, double lap_length) {
  double along = steps / kStepsPerLap * lap_length;
  while (StepsOf(along, lap_length) < steps) along = std::nextafter(along, kLargest);
  return along;
}

int32_t Saturated(double steps) {
  using Range = std::numeric_limits<int32_t>;
  return static_cast<int32_t>(std::clamp<double>(std::floor(steps), Range::min(), Range::max()));
}

int32_t Joined(double lap, int32_t steps) {
  const auto laps = static_cast<int64_t>(std::clamp(lap, -1e18, 1e18));
  return static_cast<int32_t>(static_cast<uint32_t>(laps) * kStepsPerLap + steps);
}

double CrossOf(double offset, double width) {
  return std::clamp(offset / width, -kLargest, kLargest);
}

}  // namespace

absl::StatusOr<Track> Track::Make(const TrackDefinition& definition, const Track* parent,
                                  bool mirrored) {
  absl::StatusOr<CenterLine> line = Resample(definition, mirrored);
  AMBIT_RETURN_IF_ERROR(line.status());
  auto ribbon = std::make_shared<Ribbon>(*std::move(line));
  if (!definition.racing_line.empty()) {
    AMBIT_RETURN_IF_ERROR(ribbon->SetRacingLine(definition.racing_line));
  }
  Track track;
  track.definition_ = std::make_shared<TrackDefinition>(definition);
  track.ribbon_ = std::move(ribbon);
  if (parent != nullptr) return track.MappedOnto(*parent);
  track.wraps_ = !definition.open;
  track.lap_length_ = track.span_ = track.length();
  return track;
}

absl::StatusOr<Track> Track::MappedOnto(const Track& parent) const {
  const std::vector<double>& given = definition_->parent_alongs;
  const auto nearest = [&](double station) {
    return std::clamp(parent.Project(ribbon_->SectionAt(station).point).along, 0.0,
                      parent.lap_length_);
  };
  const double from = given.empty() ? nearest(0) : given[0];
  const double to = given.empty() ? nearest(segments()) : given[1];

  Track track = *this;
  track.wraps_ = parent.wraps_;
  track.lap_length_ = parent.lap_length_;
  track.start_ = track.LapAlongOf(from);
  track.span_ = to - from == track.lap_length_ ? track.lap_length_ : track.LapAlongOf(to - from);
  if (track.span_ >= track.lap_length_ * 1e-9) return track;
  return FieldError(given.empty() ? "parent" : "parent_alongs",
                    absl::StrCat("the branch ", QuotedName(name()), " must run forward along ",
                                 QuotedName(parent.name()), ", but it runs from ", RealText(from),
                                 " to ", RealText(to)));
}

double Track::length() const { return ribbon_->line().length; }

size_t Track::segments() const { return ribbon_->line().segments(); }

double Track::AlongOf(int32_t distance) const { return Split(distance).along; }

double Track::LapAlongOf(double along) const { return Split(along).lap_along; }

// Each Split() fills in the values that say how far round a place is.
TrackPlace Track::Split(double along) const {
  if (!wraps_) {
    return {.along = along, .lap_along = along, .distance = Saturated(StepsOf(along, lap_length_))};
  }
  const double lap = std::floor(along / lap_length_);
  const double rest = std::clamp(along - lap * lap_length_, 0.0, std::nextafter(lap_length_, 0.0));
  // The step comes from `along` itself, since taking the laps away rounds.
  const double steps = std::floor(StepsOf(along, lap_length_)) - lap * kStepsPerLap;
  return {.along = along,
          .lap = lap,
          .lap_along = rest,
          .distance = Joined(lap, static_cast<int32_t>(steps))};
}

TrackPlace Track::Split(int32_t distance) const {
  const int32_t lap = wraps_ ? distance >> 16 : 0;
  return {.along = StartOfStep(distance, lap_length_),
          .lap = static_cast<double>(lap),
          .lap_along = StartOfStep(distance - lap * kStepsPerLap, lap_length_),
          .distance = distance};
}

double Track::StationOf(double lap_along) const {
  double gone = lap_along - start_;
  // Outside its span, a branch carries on from the nearer end.
  if (wraps_ && span_ < lap_length_) {
    gone -= std::round((gone - span_ / 2) / lap_length_) * lap_length_;
  } else if (wraps_ && gone < 0) {
    gone += lap_length_;
  }
  return gone / span_ * segments();
}

TrackPlace Track::Across(TrackPlace place, double value, bool is_cross) const {
  const double station = StationOf(place.lap_along);
  const Section section = ribbon_->SectionAt(station);
  const double width = value < 0 ? section.widths.left : section.widths.right;
  place.offset = is_cross ? value * width : value;
  place.cross = is_cross ? value : CrossOf(value, width);
  place.point = section.point + section.directions.right * place.offset;
  place.on_track = std::abs(place.cross) <= 1 && ribbon_->Covers(station);
  return place;
}

TrackPlace Track::AtAlong(double along, double offset) const {
  return Across(Split(along), offset, false);
}

TrackPlace Track::AtAlongAndCross(double along, double cross) const {
  return Across(Split(along), cross, true);
}

TrackPlace Track::AtDistance(int32_t distance, double cross) const {
  return Across(Split(distance), cross, true);
}

TrackPlace Track::At(const Places& places, size_t i) const {
  const auto across = [i](const std::vector<double>& column) {
    return column.empty() ? 0 : column[column.size() == 1 ? 0 : i];
  };
  return places.alongs.empty() ? AtDistance(places.distances[i], across(places.crosses))
                               : AtAlong(places.alongs[i], across(places.offsets));
}

// `lap` is the one in which the ribbon's station 0 lies.
inline TrackPlace Track::FromFoot(GroundPoint point, double lap, const Foot& foot) const {
  double rest = start_ + foot.station * (span_ / segments());
  double steps = StepsOf(rest, lap_length_);
  double whole = std::floor(steps + kSnap);
  if (wraps_ && (whole < 0 || whole >= kStepsPerLap)) {
    const double laps = std::floor(whole / kStepsPerLap);
    lap += laps;
    whole -= laps * kStepsPerLap;
    rest = std::min(rest - laps * lap_length_, std::nextafter(lap_length_, 0.0));
    steps = StepsOf(rest, lap_length_);
  }
  const bool snaps = steps < whole + kSnap;
  if (snaps) rest = StartOfStep(whole, lap_length_);
  return {.point = point,
          .along = snaps ? StartOfStep(lap * kStepsPerLap + whole, lap_length_)
                         : lap * lap_length_ + rest,
          .lap = lap,
          .lap_along = rest,
          .offset = foot.offset,
          .cross = CrossOf(foot.offset, foot.width),
          .distance = wraps_ ? Joined(lap, static_cast<int32_t>(whole)) : Saturated(whole),
          .on_track = ribbon_->OnSurface(foot)};
}

TrackPlace Track::Project(GroundPoint point) const {
  return InLap(FromFoot(point, 0, ribbon_->Project(point)), 0);
}

TrackPlace Track::ProjectNear(GroundPoint point, double along) const {
  return InLapNear(Project(point), along);
}

TrackPlace Track::Follow(GroundPoint point, const TrackPlace& from) const {
  return Advance(point, from, /*may_cut=*/true);
}

TrackPlace Track::ProjectAround(GroundPoint point, double along) const {
  return Advance(point, AtAlong(along), /*may_cut=*/false);
}

TrackPlace Track::Advance(GroundPoint point, const TrackPlace& from, bool may_cut) const {
  if (point == from.point) return from;
  const double station = StationOf(from.lap_along);
  Foot foot = ribbon_->Follow(point, from.point, station, from.offset);
  if (may_cut && !ribbon_->OnSurface(foot)) {
    const double left_at = station - from.steps_off_track * (1.0 / kStepsPerLap) * segments();
    foot = ribbon_->FindAfterCut(point, point - from.point, left_at, foot).value_or(foot);
  }
  if (!is_branch()) {
    TrackPlace place = FromFoot(point, from.lap, foot);
    if (wraps_ && std::abs(place.cross) > kVerge) {
      const double steps = from.steps_off_track + StepsOf(place.along - from.along, lap_length_);
      place.steps_off_track = static_cast<int16_t>(
          std::clamp(std::round(steps), -kMostStepsOffTrack, kMostStepsOffTrack));
    }
    return place;
  }
  // A branch may begin in the lap before.
  const double start = from.along - station / segments() * span_;
  return FromFoot(point, wraps_ ? std::round((start - start_) / lap_length_) : 0, foot);
}

TrackPlace Track::FollowFrom(GroundPoint point, double along) const {
  const TrackPlace place = ProjectAround(point, along);
  if (place.on_track) return place;
  // With the offset held, the step shows which way it drove.
  const TrackPlace driven = Follow(point, AtAlong(along, place.offset));
  return driven.on_track ? driven : place;
}

TrackPlace Track::InLap(TrackPlace place, double lap) const {
  if (!wraps_ || lap == place.lap) return place;
  place.lap = lap;
  const int32_t steps = place.distance & (kStepsPerLap - 1);
  place.along = std::max(lap * lap_length_ + place.lap_along,
                         StartOfStep(lap * kStepsPerLap + steps, lap_length_));
  place.distance = Joined(lap, steps);
  return place;
}

// Exactly half a lap away counts as behind.
TrackPlace Track::InLapNear(const TrackPlace& place, double along) const {
  return InLap(place, std::ceil((along - place.lap_along) / lap_length_ - 0.5) + 0.0);
}

bool Track::Covers(double along) const { return ribbon_->Covers(StationOf(LapAlongOf(along))); }

TrackWidths Track::WidthsAt(double along) const {
  return ribbon_->SectionAt(StationOf(LapAlongOf(along))).widths;
}

TrackDirections Track::DirectionsAt(double along) const {
  return ribbon_->SectionAt(StationOf(LapAlongOf(along))).directions;
}

double Track::LineOffsetAt(double along) const {
  return ribbon_->LineOffsetAt(StationOf(LapAlongOf(along)));
}

}  // namespace ambit::core
