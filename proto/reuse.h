#pragma once

#include "ambit/v1/tick.pb.h"

namespace ambit::v1 {

// Empties a request, but keeps the memory of its moves, which Clear() would free and the next tick
// would need again.
inline void ClearForReuse(TickRequest& request) {
  Moves* moves = request.release_moves();
  request.Clear();
  if (moves != nullptr) moves->Clear();
  request.set_allocated_moves(moves);
}

}  // namespace ambit::v1
