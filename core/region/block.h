#pragma once

#include <cstdint>

namespace ambit::core {

// Sixteen things for a region to judge, as aligned columns of 16: one for each axis of the centre,
// then one for the radius. Unused lanes hold finite values.

// Groups of entities, each known by the range of its members' values.
struct RangeBlock {
  static constexpr bool kSingle = false;

  const double* lo;
  const double* hi;
  const uint64_t* any_tags;  // Bits that some member has.
  const uint64_t* all_tags;  // Bits that every member has.
};

// Single entities: groups whose ranges have no width.
struct EntityBlock : RangeBlock {
  static constexpr bool kSingle = true;

  EntityBlock(const double* columns, const uint64_t* tags)
      : RangeBlock{columns, columns, tags, tags} {}
};

}  // namespace ambit::core
