// Confirmed moves and patches that a RecoveryCopy has yet to be given. A tick overwrites most of
// what the last one wrote, so rows that wait for a tick seldom need their ids looked up.
#pragma once

#include "client/cpp/src/tick/writes.h"

namespace ambit::internal {

// Whether `writes` sets no field of any entity, and so may be applied ahead of held rows.
bool SetsNoField(const Writes& writes);

// Moves the patches that simply replace a field from `writes` to `held`, and the moves too if
// `with_moves`. Requires that `held` has no rows. Its memory goes to `writes`.
void HoldBack(Writes& writes, bool with_moves, Writes& held);

// Drops nearly all the rows of `held` that `newer` overwrites, and no others. Cost: linear, and
// least if the two list their common ids in much the same order.
void DropOverwritten(const Writes& newer, Writes& held);

}  // namespace ambit::internal
