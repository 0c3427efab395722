// A tick's writes, as columns. proto/ambit/v1/entities.proto states what each means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/base/limits.h"

namespace ambit::core {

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
};

struct Moves {
  std::vector<EntityId> ids;
  std::vector<double> positions;  // A point per id.
};

// The game's own frame number and time.
struct Clock {
  std::optional<uint64_t> frame;
  std::optional<double> time;
};

// Applied in the order of the members.
struct Writes {
  std::vector<BodyDefinition> bodies;
  std::vector<EntityId> removes;
  Upserts upserts;
  std::vector<Patch> patches;
  Moves moves;
  std::vector<EntityId> teleports;
  std::vector<std::string> remove_bodies;
  Clock clock;

  size_t rows() const;

  // Keeps the columns' memory.
  void Clear();
};

// Checks sizes and values. An error starts with the field, and names the id of a bad value.
absl::Status CheckWrites(const Writes& writes, int dimensions);

// Ids that named no entity, in the order given.
struct UnknownIds {
  std::vector<EntityId> removes;
  std::vector<EntityId> patches;
  std::vector<EntityId> moves;

  void Clear();
};

}  // namespace ambit::core
