#include "core/world/vehicles/traffic.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/track/place.h"
#include "core/world/vehicles/track_set.h"

namespace ambit::core {
namespace {

// When a vehicle changes to another track of its family. Each rule reads only places, so a vehicle
// that was restored from its place behaves as it would have.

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

// Where a vehicle belongs that has come to `own`: there, or on another track whose surface it is
// on. It keeps a track that it is only just off, and leaves a branch at either end.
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

// Where a vehicle belongs after it drives from `from` to `point`. As ChooseTrack(), and it also
// leaves the entry of a branch by turning back onto the parent.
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

// The place of a vehicle that stays on its track, with `on_track` as ChooseTrack() would set it.
TrackPlace WithFamilySurface(const TrackSet& tracks, const FamilyPlace& own) {
  if (own.place.on_track || !IsJustOff(tracks, own, own)) return own.place;
  const FamilyPlace chosen = ChooseTrack(tracks, own);
  return chosen.track == own.track ? chosen.place : own.place;
}

constexpr size_t kBatch = 256;

}  // namespace

void Snapshot::Traffic::DefineTracks(std::span<const TrackDefinition> definitions,
                                     std::optional<TrackSet> built) {
  if (definitions.empty()) return;
  if (!built) built.emplace(world_.tracks_).Define(definitions).IgnoreError();  // It was admitted.
  const TrackSet old = std::exchange(world_.tracks_, *std::move(built));

  absl::flat_hash_set<TrackId> changed;
  for (const TrackDefinition& definition : definitions) {
    const TrackId id = old.Find(definition.name);
    if (id == kNoTrackId || !changed.insert(id).second) continue;
    changed.insert(old.branches(id).begin(), old.branches(id).end());
  }
  for (const TrackId id : changed) {
    // Each vehicle keeps its count of laps, whatever a lap now measures.
    const double scale = world_.tracks_[id].lap_length() / old[id].lap_length();
    world_.vehicles_.ForEachOn(id, [&](Row row) {
      world_.vehicles_.Set(row, id, {.along = world_.vehicles_.place(row).along * scale});
      lost_[row] = {};
    });
  }
}

void Snapshot::Traffic::Place(const Placings& placings, UnknownIds& unknown) {
  const TrackSet& tracks = world_.tracks_;
  Vehicles& vehicles = world_.vehicles_;
  const TrackId track = tracks.Find(placings.track);
  const bool has_places = CountPlaces(placings.places) > 0;
  for (size_t i = 0; i < placings.ids.size(); ++i) {
    world_.index_.PrefetchAfter(placings.ids, i);
    const Row row = world_.index_.Find(placings.ids[i]);
    if (row == kNone) {
      unknown.placings.push_back(placings.ids[i]);
      continue;
    }
    if (changes_ != nullptr) {
      changes_->NoteWrite(world_, world_.tree_.slot(row),
                          Touched::kEdited | (has_places ? Touched::kMoved : 0));
    }
    if (!lost_.empty()) lost_.erase(row);
    if (track == kNoTrackId) {
      vehicles.Clear(row);
    } else if (has_places) {
      PlaceAt(row, track, tracks[track].At(placings.places, i));
    } else {
      const bool related = tracks.family(vehicles.track(row)) == tracks.family(track);
      vehicles.Set(row, track, {.along = related ? vehicles.place(row).along : 0});
      Lost& lost = lost_[row];
      if (!placings.laps.empty()) lost.lap = placings.laps[placings.laps.size() == 1 ? 0 : i];
    }
  }
}

void Snapshot::Traffic::PlaceAt(Row row, TrackId track, const TrackPlace& place) {
  Set(row, {track, WithFamilySurface(world_.tracks_, {track, place})});
  const Slot slot = world_.tree_.slot(row);
  Coordinates center;
  world_.tree_.ReadCenter(slot, center.data());
  center[world_.settings_.ground_axes[0]] = place.point.x;
  center[world_.settings_.ground_axes[1]] = place.point.y;
  world_.tree_.SetCenter(slot, center.data());
}

void Snapshot::Traffic::Retrace(const Trail& trail) {
  const Vehicles& vehicles = world_.vehicles_;
  const Row row = world_.index_.Find(trail.id);
  if (row == kNone || vehicles.track(row) == kNoTrackId) return;
  if (changes_ != nullptr) changes_->NoteWrite(world_, world_.tree_.slot(row), Touched::kEdited);
  for (size_t i = 0; i < trail.points.size(); i += 2) {
    const GroundPoint point{trail.points[i], trail.points[i + 1]};
    if (const auto lost = lost_.extract(row)) {
      Find(row, lost.mapped(), point);
    } else {
      Drive(row, point);
    }
  }
}

void Snapshot::Traffic::Drive(Row row, GroundPoint point) {
  const TrackId track = world_.vehicles_.track(row);
  const TrackPlace& from = world_.vehicles_.place(row);
  if (point != from.point) Set(row, DriveTo(world_.tracks_, {track, from}, point));
}

void Snapshot::Traffic::Follow(const Writes& writes, WriteWorkspace& workspace) {
  if (world_.vehicles_.empty()) return;
  LoseTeleported(writes);
  FollowMoves(writes.moves, workspace);
  // A vehicle that was not moved goes on from the end of its trail to its centre.
  for (const Trail& trail : writes.trails) {
    const Row row = world_.index_.Find(trail.id);
    if (row == kNone || world_.vehicles_.track(row) == kNoTrackId || lost_.contains(row)) continue;
    Drive(row, GroundOf(row));
  }

  // In a set order, so that every copy of the world lists its vehicles alike.
  std::vector<std::pair<Row, Lost>> lost(lost_.begin(), lost_.end());
  std::ranges::sort(lost, {}, &std::pair<Row, Lost>::first);
  for (const auto& [row, how] : lost) Find(row, how, GroundOf(row));
}

void Snapshot::Traffic::LoseTeleported(const Writes& writes) {
  if (writes.teleports.empty()) return;
  absl::flat_hash_set<EntityId> placed;
  for (const Placings& placings : writes.placings) {
    if (CountPlaces(placings.places) > 0) placed.insert(placings.ids.begin(), placings.ids.end());
  }
  for (const EntityId id : writes.teleports) {
    const Row row = world_.index_.Find(id);
    if (row == kNone || world_.vehicles_.track(row) == kNoTrackId) continue;
    // A vehicle that is still at the place that this tick gave it needs no finding.
    if (placed.contains(id) && world_.vehicles_.place(row).point == GroundOf(row)) continue;
    // Its place may change even if its centre was not written.
    if (changes_ != nullptr) changes_->NoteWrite(world_, world_.tree_.slot(row), Touched::kEdited);
    lost_.try_emplace(row, Lost{.may_switch = true});
  }
}

void Snapshot::Traffic::FollowMoves(const Moves& moves, WriteWorkspace& workspace) {
  const std::span<const Row> rows = workspace.moves.RowsOfLastMoves();
  Vehicles& vehicles = world_.vehicles_;
  std::array<TrackStep, kBatch> steps;
  size_t count = 0;
  TrackId track = kNoTrackId;
  const auto flush = [&] {
    if (count == 0) return;
    const Track& on = world_.tracks_[track];
    const size_t unusual = on.FollowUsual(std::span(steps).first(std::exchange(count, 0)));
    for (const TrackStep& step : std::span(steps).first(unusual)) {
      Drive(vehicles.RowOf(step.place), step.point);
    }
  };

  const std::array<int, 2> ground = world_.settings_.ground_axes;
  const size_t dimensions = world_.settings_.dimensions;
  for (size_t move = 0; move < rows.size(); ++move) {
    const Row row = rows[move];
    const TrackId own = vehicles.track(row);
    if (own == kNoTrackId || (!lost_.empty() && lost_.contains(row))) continue;
    if (own != track || count == kBatch) flush();
    track = own;
    const GroundPoint point = moves.WithPositions([&](const auto& positions) {
      return GroundPoint{positions[move * dimensions + ground[0]],
                         positions[move * dimensions + ground[1]]};
    });
    steps[count] = {&vehicles.EditPlace(row), point};
    FetchLine(steps[count++].place);
  }
  flush();
}

void Snapshot::Traffic::Find(Row row, const Lost& lost, GroundPoint point) {
  const TrackSet& tracks = world_.tracks_;
  const TrackId id = world_.vehicles_.track(row);
  const Track& track = tracks[id];
  const double along = world_.vehicles_.place(row).along;
  const TrackPlace nearest = track.Project(point);
  const TrackPlace place =
      lost.lap ? track.InLap(nearest, *lost.lap) : track.InLapNear(nearest, along);
  if (!lost.may_switch) return Set(row, {id, WithFamilySurface(tracks, {id, place})});

  // A branch says nothing about a teleport to somewhere far from it.
  const TrackId family = tracks.family(id);
  if (!place.on_track && id != family) {
    const TrackPlace on_parent = tracks[family].ProjectNear(place.point, along);
    if (on_parent.on_track || !track.Covers(place.along)) {
      return Set(row, ChooseTrack(tracks, {family, on_parent}));
    }
  }
  Set(row, ChooseTrack(tracks, {id, place}));
}

GroundPoint Snapshot::Traffic::GroundOf(Row row) const {
  const double* values = world_.tree_.leaves().values(world_.tree_.slot(row));
  const auto [x, y] = world_.settings_.ground_axes;
  return {values[x * kLanes], values[y * kLanes]};
}

}  // namespace ambit::core
