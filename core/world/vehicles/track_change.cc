#include "core/world/vehicles/track_change.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace ambit::core {
namespace {

// How far past its edge a vehicle keeps its track, as a share of the narrower track's width. For a
// pit lane that is about a car's width.
constexpr double kEdgeTolerance = 0.25;
// The cosine of the widest angle at which a branch forks from its parent rather than crosses it.
constexpr double kWidestFork = 0.707;

// Projects a place on a branch onto the stretch of the parent that the branch maps onto.
TrackPlace OnParent(const TrackSet& tracks, const FamilyPlace& on_branch) {
  const Track& parent = tracks[tracks.family(on_branch.track)];
  return parent.ProjectAround(on_branch.place.point, on_branch.place.along);
}

// Another track of the family whose surface holds the point. The parent comes first.
std::optional<FamilyPlace> FindOtherSurface(const TrackSet& tracks, const FamilyPlace& own) {
  const TrackId family = tracks.family(own.track);
  const auto nearest_on = [&](TrackId track) {
    return tracks[track].ProjectNear(own.place.point, own.place.along);
  };
  if (own.track != family) {
    TrackPlace there = OnParent(tracks, own);
    if (!there.on_track) there = nearest_on(family);
    if (there.on_track) return FamilyPlace{family, there};
  }
  for (const TrackId branch : tracks.branches(family)) {
    if (branch == own.track) continue;
    if (const TrackPlace there = nearest_on(branch); there.on_track) {
      return FamilyPlace{branch, there};
    }
  }
  return std::nullopt;
}

// Whether `own` is past an edge by no more than the tolerance for the width of `gauge`'s track.
bool IsJustOff(const TrackSet& tracks, const FamilyPlace& own, const FamilyPlace& gauge) {
  const Track& track = tracks[own.track];
  const TrackWidths edges = track.WidthsAt(own.place.along);
  const double past_edge = std::max(own.place.offset - edges.right, -own.place.offset - edges.left);
  const TrackWidths widths = tracks[gauge.track].WidthsAt(gauge.place.along);
  return past_edge <= kEdgeTolerance * (widths.left + widths.right) &&
         track.Covers(own.place.along);
}

// Where a branch still overlaps the parent that it forks from, a vehicle is on both surfaces.
std::optional<TrackPlace> TurnBack(const TrackSet& tracks, const FamilyPlace& from,
                                   const FamilyPlace& to) {
  const Track& branch = tracks[to.track];
  if (branch.LapAlongOf(to.place.along - branch.start()) > branch.span() / 2) return std::nullopt;
  const TrackPlace there = OnParent(tracks, to);
  // A vehicle that was put on the branch within the overlap is meant to go down it.
  if (!there.on_track || OnParent(tracks, from).on_track) return std::nullopt;
  const Track& parent = tracks[tracks.family(to.track)];
  const double cosine =
      Dot(branch.DirectionsAt(to.place.along).forward, parent.DirectionsAt(there.along).forward);
  if (cosine < kWidestFork) return std::nullopt;
  return there;
}

}  // namespace

FamilyPlace ChooseTrack(const TrackSet& tracks, const FamilyPlace& own) {
  if (own.place.on_track) return own;
  if (const std::optional<FamilyPlace> other = FindOtherSurface(tracks, own)) {
    if (!IsJustOff(tracks, own, own) || !IsJustOff(tracks, own, *other)) return *other;
    FamilyPlace kept = own;
    kept.place.on_track = true;
    return kept;
  }
  const Track& track = tracks[own.track];
  if (!track.is_branch() || track.Covers(own.place.along)) return own;
  return {tracks.family(own.track), OnParent(tracks, own)};
}

FamilyPlace DriveTo(const TrackSet& tracks, const FamilyPlace& from, GroundPoint point) {
  const Track& track = tracks[from.track];
  const FamilyPlace to = {from.track, track.Follow(point, from.place)};
  if (track.is_branch() && to.place.on_track) {
    if (const std::optional<TrackPlace> there = TurnBack(tracks, from, to)) {
      return {tracks.family(to.track), *there};
    }
  }
  return ChooseTrack(tracks, to);
}

FamilyPlace FindLost(const TrackSet& tracks, const FamilyPlace& last, const LostVehicle& lost,
                     GroundPoint point) {
  const TrackId id = last.track;
  const Track& track = tracks[id];
  const double along = last.place.along;
  const TrackPlace nearest = track.Project(point);
  const TrackPlace place =
      lost.lap ? track.InLap(nearest, *lost.lap) : track.InLapNear(nearest, along);
  if (!lost.may_switch) return {id, WithFamilySurface(tracks, {id, place})};

  // A branch says nothing about a teleport to somewhere far from it.
  const TrackId family = tracks.family(id);
  if (!place.on_track && id != family) {
    const TrackPlace on_parent = tracks[family].ProjectNear(place.point, along);
    if (on_parent.on_track || !track.Covers(place.along)) {
      return ChooseTrack(tracks, {family, on_parent});
    }
  }
  return ChooseTrack(tracks, {id, place});
}

TrackPlace WithFamilySurface(const TrackSet& tracks, const FamilyPlace& own) {
  if (own.place.on_track || !IsJustOff(tracks, own, own)) return own.place;
  const FamilyPlace chosen = ChooseTrack(tracks, own);
  return chosen.track == own.track ? chosen.place : own.place;
}

}  // namespace ambit::core
