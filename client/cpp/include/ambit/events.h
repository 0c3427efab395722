// What watches report.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ambit/point.h"

namespace ambit {

// Names a watch. Any value, 0 included.
using WatchKey = uint64_t;

// What became of one entity in one watch. In the order of the wire's values.
enum class Change : uint8_t {
  kEntered,
  kReplaced,  // Still a member, but its id was removed and added again. Its band may differ too.
  kBand,      // Still a member, in another band.
  // The rest are leaves, and the first reason that holds is given.
  kLeftEnded,      // The watch ended.
  kLeftRemoved,    // No entity has the id any more.
  kLeftCapped,     // The cap kept others.
  kLeftUnmatched,  // It no longer matches.
};

constexpr bool IsLeave(Change change) { return change >= Change::kLeftEnded; }

// Every change of members since the Reply or Update taken before, as columns. Applying the rows in
// order keeps a copy of each watch's members exact. The spans last as long as what gave them.
struct Events {
  // The watches that have rows, and how many each has. A key is listed again if the rows cover
  // more than one reply.
  std::span<const WatchKey> keys;
  std::span<const uint32_t> counts;

  // The rows, ascending by id within each listing.
  std::span<const EntityId> ids;
  std::span<const Change> changes;
  std::span<const uint8_t> bands;  // The member's band now; 0 for a leave.

  // The watches that have ended, and not started again. Their members have left, in the rows.
  std::span<const WatchKey> ended;

  // Calls `visit(key, id, change, band)` for each row.
  template <typename Visit>
  void ForEach(Visit visit) const {
    size_t row = 0;
    for (size_t watch = 0; watch < keys.size(); ++watch) {
      for (const size_t end = row + counts[watch]; row < end; ++row) {
        visit(keys[watch], ids[row], changes[row], bands[row]);
      }
    }
  }
};

// The members whose turn it is to be sent, in the watches that have a budget. Over several ticks it
// is the union of their lists, less those that have since left. The spans last as long as what gave
// them.
struct Due {
  // The watches that have any, once each, and how many each has.
  std::span<const WatchKey> keys;
  std::span<const uint32_t> counts;
  std::span<const EntityId> ids;  // Ascending within each watch.

  // Calls `visit(key, id)` for each.
  template <typename Visit>
  void ForEach(Visit visit) const {
    size_t row = 0;
    for (size_t watch = 0; watch < keys.size(); ++watch) {
      for (const size_t end = row + counts[watch]; row < end; ++row) visit(keys[watch], ids[row]);
    }
  }
};

}  // namespace ambit
