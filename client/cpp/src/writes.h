// A tick's writes as the SDK records them, and the folding that makes the order of calls win.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ambit/point.h"

namespace ambit::internal {

// In the order in which the server applies them.
struct Writes {
  struct Upserts {
    std::vector<EntityId> ids;
    std::vector<double> positions;
    std::vector<double> radii;
    std::vector<uint64_t> tags;
  };
  struct RadiusPatches {
    std::vector<EntityId> ids;
    std::vector<double> radii;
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

  std::vector<EntityId> removes;
  Upserts upserts;
  RadiusPatches radius_patches;
  TagPatches tag_patches;
  Moves moves;
};

// Cancels an id's rows before these positions. An upsert or a remove leaves one, because the server
// would apply those rows after it. Recording it needs no look-up.
struct Watermark {
  EntityId id = 0;
  size_t upserts = 0;
  size_t radius_patches = 0;
  size_t tag_patches = 0;
  size_t moves = 0;
};

// Copies `writes` to `folded` without the cancelled rows. Returns the ids that were upserted and
// then removed, ascending: the server may never have heard of them.
std::vector<EntityId> Fold(const Writes& writes, const std::vector<Watermark>& watermarks,
                           Writes& folded);

}  // namespace ambit::internal
