// A tick's writes, as columns. proto/ambit/v1/entities.proto states what each means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "core/base/limits.h"

namespace ambit::core {

struct Upserts {
  std::vector<EntityId> ids;
  std::vector<double> positions;  // A point per id.
  std::vector<double> radii;      // One per id, or empty for 0.
  std::vector<uint64_t> tags;     // One per id, or empty for 0.
};

// Each column has a row per id, or is empty and leaves its field alone.
struct Patch {
  std::vector<EntityId> ids;
  std::vector<double> radii;
  std::vector<uint64_t> tags;
  std::vector<uint64_t> clear_tags;
  std::vector<uint64_t> set_tags;
};

struct Moves {
  std::vector<EntityId> ids;
  std::vector<double> positions;  // A point per id.
};

// Applied in the order of the members.
struct Writes {
  std::vector<EntityId> removes;
  Upserts upserts;
  std::vector<Patch> patches;
  Moves moves;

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
