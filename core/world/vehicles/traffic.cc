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
      LostVehicle& lost = lost_[row];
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
  std::vector<std::pair<Row, LostVehicle>> lost(lost_.begin(), lost_.end());
  std::ranges::sort(lost, {}, &std::pair<Row, LostVehicle>::first);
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
    lost_.try_emplace(row, LostVehicle{.may_switch = true});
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

void Snapshot::Traffic::Find(Row row, const LostVehicle& lost, GroundPoint point) {
  const FamilyPlace last{world_.vehicles_.track(row), world_.vehicles_.place(row)};
  Set(row, FindLost(world_.tracks_, last, lost, point));
}

GroundPoint Snapshot::Traffic::GroundOf(Row row) const {
  const double* values = world_.tree_.leaves().values(world_.tree_.slot(row));
  const auto [x, y] = world_.settings_.ground_axes;
  return {values[x * kLanes], values[y * kLanes]};
}

}  // namespace ambit::core
