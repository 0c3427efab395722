#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/track/place.h"
#include "core/world/vehicles/track_set.h"
#include "core/world/writes.h"

namespace ambit::core {

class Level;

// What one version had of the entities that some writes touch. Restoring it after those writes
// gives every question its old answer. Owners and rows may differ.
struct Undo {
  struct Vehicle {
    EntityId id;
    TrackId track;
    TrackPlace place;
  };
  struct Jump {
    EntityId id;
    uint64_t version;
  };

  // Whether writes are of kinds that can be undone.
  static bool Covers(const Writes& writes) {
    return writes.bodies.empty() && writes.remove_bodies.empty() && writes.tracks.empty() &&
           writes.remove_tracks.empty() && writes.remove_owners.empty();
  }

  // It has only removes, upserts, patches, moves and teleports.
  Writes writes;
  // Neither follows from those writes. An entity that they move or upsert is on no track unless it
  // is listed here.
  std::vector<Vehicle> vehicles;
  std::vector<Jump> jumps;
  std::shared_ptr<const Level> level;
};

}  // namespace ambit::core
