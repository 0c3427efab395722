// The pass over the leaves that a tick has changed, which is most of the cost of moving.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>

#include "absl/functional/function_ref.h"
#include "core/tree/leaves.h"
#include "core/tree/nodes.h"

namespace ambit::core {

// One point after another.
using Points = std::variant<const double*, const float*>;

// New centres for most of a tree's leaves. Leaves fetch their members' centres, which misses the
// cache once for each, where putting a centre in its leaf misses once for each axis.
struct SlotCenters {
  Points points;
  // By slot: which point is its centre, or kNone to leave it. If null, the one of its row's number.
  const uint32_t* by_slot;
};

void FetchCenters(SlotCenters centers, uint32_t leaf, Leaves& leaves);

struct Refitted {
  bool changed;  // Its range may differ from before.
  bool fenced;   // It has members, all with centres inside its fence.
};

// Is given a leaf's place in a list, and what became of it.
using OnRefit = absl::FunctionRef<void(size_t index, Refitted refitted)>;

// For each of some leaves that have parents: fetches `centers` if given, sets the range of its
// centres in its parent, and calls `then`. The range of an empty leaf means nothing.
void RefitCenters(std::span<const uint32_t> list, std::optional<SlotCenters> centers,
                  Leaves& leaves, Nodes& nodes, OnRefit then);

}  // namespace ambit::core
