// A tick's writes as the SDK records them, and the folding that makes the order of calls win.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "ambit/body.h"
#include "ambit/point.h"

namespace ambit::internal {

// In the order in which the server applies them.
struct Writes {
  struct Upserts {
    std::vector<EntityId> ids;
    std::vector<double> positions;
    std::vector<double> radii;
    std::vector<uint64_t> tags;
    // Each of these is empty until some entity has one.
    std::vector<double> velocities;
    std::vector<double> orientations;
    std::vector<std::string> bodies;
  };
  // Each field has a table of its own, so calls in any order make whole columns.
  template <typename T>
  struct Patches {
    std::vector<EntityId> ids;
    std::vector<T> values;
  };
  struct TagPatches {
    std::vector<EntityId> ids;
    std::vector<uint64_t> clear;
    std::vector<uint64_t> set;
  };
  // Positions are floats until one arrives that a float cannot hold, and then all are doubles.
  struct Moves {
    std::vector<EntityId> ids;
    std::vector<float> floats;
    std::vector<double> doubles;
  };

  // Keeps the columns' memory.
  void Clear();

  std::vector<Body> bodies;
  std::vector<EntityId> removes;
  Upserts upserts;
  Patches<double> radius_patches;
  Patches<double> velocity_patches;
  Patches<double> orientation_patches;
  Patches<std::string> body_patches;
  TagPatches tag_patches;
  Moves moves;
  std::vector<EntityId> teleports;
  std::vector<std::string> remove_bodies;
};

// Cancels an id's rows before these positions. An upsert or a remove leaves one, because the server
// would apply those rows after it. Recording it needs no look-up.
struct Watermark {
  EntityId id = 0;
  size_t upserts = 0;
  size_t radius_patches = 0;
  size_t velocity_patches = 0;
  size_t orientation_patches = 0;
  size_t body_patches = 0;
  size_t tag_patches = 0;
  size_t moves = 0;

  bool operator==(const Watermark&) const = default;
};

// Copies `writes` to `folded` without the cancelled rows. Returns the ids that were upserted and
// then removed, ascending: the server may never have heard of them.
std::vector<EntityId> Fold(const Writes& writes, const std::vector<Watermark>& watermarks,
                           Writes& folded);

}  // namespace ambit::internal
