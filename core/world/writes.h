// A tick's writes, as columns. proto/ambit/v1/entities.proto and track.proto state what each means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/base/lendable.h"
#include "core/base/limits.h"
#include "core/track/definition.h"

namespace ambit::core {

class ThreadPool;

struct BodyDefinition {
  std::string name;
  std::vector<double> centers;  // A point per sphere.
  std::vector<double> radii;
};

// The optional fields of entities. Each has a row per id, or is empty.
struct Extras {
  std::vector<double> velocities;
  std::vector<double> orientations;
  std::vector<std::string> bodies;
  std::vector<uint64_t> groups;
  std::vector<uint32_t> phases;
  std::vector<double> sights;
  std::vector<double> visible_ranges;
};

struct Upserts {
  std::vector<EntityId> ids;
  std::vector<double> positions;  // A point per id.
  std::vector<double> radii;      // One per id, or empty for 0.
  std::vector<uint64_t> tags;     // One per id, or empty for 0.
  Extras extras;
};

// Each column has a row per id, or is empty and leaves its field alone.
struct Patch {
  std::vector<EntityId> ids;
  std::vector<double> radii;
  std::vector<uint64_t> tags;
  std::vector<uint64_t> clear_tags;
  std::vector<uint64_t> set_tags;
  Extras extras;
  std::vector<double> heights;  // Points, whose values on the ground axes are ignored.
};

struct Moves {
  // Calls `use` with the column that has the points.
  template <typename Use>
  decltype(auto) WithPositions(Use use) const {
    return positions_f32.empty() ? use(std::span(positions)) : use(std::span(positions_f32));
  }

  Lendable<EntityId> ids;
  // A point per id, in one of these. Floats are half the memory to pass over.
  std::vector<double> positions;
  Lendable<float> positions_f32;
};

struct Placings {
  std::string track;
  std::vector<EntityId> ids;
  Places places;
  std::vector<int32_t> laps;
};

struct Trail {
  EntityId id = 0;
  std::vector<double> points;
};

// The game's own frame number and time.
struct Clock {
  std::optional<uint64_t> frame;
  std::optional<double> time;
};

// Applied in this order: bodies and tracks, removes, remove_owners, upserts, patches, placings,
// trails, moves, teleports, and the removal of bodies and tracks.
struct Writes {
  std::vector<BodyDefinition> bodies;
  std::vector<EntityId> removes;
  Upserts upserts;
  std::vector<Patch> patches;
  Moves moves;
  std::vector<EntityId> teleports;
  std::vector<std::string> remove_bodies;
  Clock clock;
  std::vector<TrackDefinition> tracks;
  std::vector<Placings> placings;
  std::vector<std::string> remove_tracks;
  // Who owns the entities that are upserted here; 0 for nobody.
  uint64_t owner = 0;
  // Removes every entity of these owners.
  std::vector<uint64_t> remove_owners;
  std::vector<Trail> trails;

  // About how much work they are; 0 only if there are no writes. An owner counts as one row.
  size_t rows() const;

  // Keeps the columns' memory.
  void Clear();
};

// Checks sizes and values. An error starts with the field, and names the id of a bad value.
absl::Status CheckWrites(const Writes& writes, int dimensions, ThreadPool* pool = nullptr);

// Ids that named no entity, in the order given.
struct UnknownIds {
  std::vector<EntityId> removes;
  std::vector<EntityId> patches;
  std::vector<EntityId> moves;
  std::vector<EntityId> placings;

  void Clear();
};

}  // namespace ambit::core
