#pragma once

#include <span>
#include <vector>

#include "core/base/lendable.h"
#include "core/schema/values.h"

namespace ambit::core {

// A tick's moves. A caller may lend its own arrays, which are then read where they lie.
struct Moves {
  using Schema = schema::Moves;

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

}  // namespace ambit::core
