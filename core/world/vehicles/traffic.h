#pragma once

#include <optional>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "core/world/snapshot.h"
#include "core/world/vehicles/track_change.h"

namespace ambit::core {

// The part of one Snapshot::Apply() that keeps tracks, and vehicles' places on them. Its steps are
// called in the order in which they are declared.
class Snapshot::Traffic {
 public:
  // `changes` may be null.
  Traffic(Snapshot& world, Changes* changes) : world_(world), changes_(changes) {}

  // After the upserts. `built` is as for Apply().
  void DefineTracks(std::span<const TrackDefinition> definitions, std::optional<TrackSet> built);
  void Place(const Placings& placings, UnknownIds& unknown);
  void Retrace(const Trail& trail);
  // After the moves, whose slots are in `workspace`, and before the tree is settled. Tracks must
  // have been removed by now, so that no vehicle crosses to one that is going.
  void Follow(const Writes& writes, WriteWorkspace& workspace);

 private:
  void PlaceAt(Row row, TrackId track, const TrackPlace& place);
  void Drive(Row row, GroundPoint point);
  void LoseTeleported(const Writes& writes);
  void FollowMoves(const Moves& moves, WriteWorkspace& workspace);
  void Find(Row row, const LostVehicle& lost, GroundPoint point);
  void Set(Row row, const FamilyPlace& at) { world_.vehicles_.Set(row, at.track, at.place); }
  GroundPoint GroundOf(Row row) const;

  Snapshot& world_;
  Changes* changes_;
  absl::flat_hash_map<Row, LostVehicle> lost_;
};

}  // namespace ambit::core
