#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "core/schema/level.h"

namespace ambit::core {

// The net effect of edits of a level, in memory that grows with the level and not with the edits.
// Every copy in a process shares equal geometries.
class LevelCopy {
 public:
  enum class Kind : uint8_t {
    kWhole,    // The edits start from no level, and the server has applied them all.
    kChanges,  // They follow others, so it also keeps removals, and edits of what it lacks.
  };

  LevelCopy(int dimensions, Kind kind) : dimensions_(dimensions), kind_(kind) {}

  // Requires edits that have passed CheckLevelEdit().
  void Apply(std::span<const LevelEdit> edits);
  void Clear() { *this = {dimensions_, kind_}; }

  bool empty() const { return geometries_.empty() && obstacles_.empty(); }
  // Edits with the same effect. Only the last need be within the limits.
  std::vector<LevelEdit> ToEdits() const;

 private:
  struct GeometryEntry {
    std::shared_ptr<const GeometryDefinition> shape;  // Null unless it was defined here.
    std::vector<Heights> rewrites;
    size_t samples = 0;       // In `rewrites`.
    size_t samples_kept = 0;  // When they were last folded.
    bool removed = false;
  };
  // An upsert if it gives every field, and otherwise a patch.
  struct Write {
    ObstacleFields fields;
    ObstacleFields::Set given = 0;
  };
  struct ObstacleEntry {
    bool removed = false;  // Before the writes.
    // One that names a geometry that may not exist is kept apart, so that it can be left out alone.
    absl::InlinedVector<Write, 1> writes;
  };

  bool MayFail(const Write& write) const;
  void Fold(const Write& later, Write& into) const;
  void AddWrite(const Obstacles& rows, size_t row, bool upsert);
  static void Rewrite(const Heights& heights, GeometryEntry& geometry);
  void RemoveGeometry(const std::string& name);

  int dimensions_;
  Kind kind_;
  std::map<std::string, GeometryEntry> geometries_;
  absl::flat_hash_map<EntityId, ObstacleEntry> obstacles_;
};

}  // namespace ambit::core
