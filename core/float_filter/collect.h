#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/buffer.h"
#include "core/float_filter/marks.h"

namespace ambit::core {

// Appends the names of those that are marked as passing, and sets where each question's end,
// counted from the first that it appends. `filtering`, `visits` and `marks` are as for
// MarkCandidates().
void CollectNames(const Filtering& filtering, const Visits* visits, Marks& marks,
                  Buffer<uint32_t>& names, size_t* ends);

}  // namespace ambit::core
