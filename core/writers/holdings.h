// The entities that a recovering writer holds.
#pragma once

#include <cstdint>

#include "absl/container/flat_hash_set.h"
#include "core/world/writes.h"
#include "core/writers/recovery.h"

namespace ambit::core {

class Snapshot;

// A copy of `writes` without the upserts, placings, trails and moves of `ids`.
Writes Without(Writes writes, const absl::flat_hash_set<EntityId>& ids);

// Fills in the receipt's held ids and whereabouts, for the tick that made `world`.
void DescribeHoldings(const Snapshot& world, const Writes& writes, Recovery::Kind kind,
                      Receipt& receipt);

}  // namespace ambit::core
