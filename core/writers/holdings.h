// Where a recovering writer's vehicles are.
#pragma once

#include "core/world/writes.h"
#include "core/writers/recovery.h"

namespace ambit::core {

class Snapshot;

// Fills in the receipt's whereabouts, for the tick that made `world`.
void DescribeHoldings(const Snapshot& world, const Writes& writes, Recovery::Kind kind,
                      Receipt& receipt);

}  // namespace ambit::core
