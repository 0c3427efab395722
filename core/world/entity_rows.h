#pragma once

#include "core/schema/values.h"
#include "core/tree/layout.h"

namespace ambit::core {

class Snapshot;

// Appends the upsert that would give an entity every field that it has. A column that no entity of
// `world` uses may be left empty, so `out` must have rows of no other version.
void AppendEntity(const Snapshot& world, Row row, Upserts& out);

}  // namespace ambit::core
