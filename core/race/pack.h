#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/base/buffer.h"
#include "core/query/filters/region_filter.h"
#include "core/world/snapshot.h"
#include "core/world/vehicles/vehicles.h"

namespace ambit::core {

// A position that moves along a lineup from one vehicle, for up to a lap.
struct LineupCursor {
  LineupCursor(ptrdiff_t from, int direction) : start(from), way(direction), position(from) {}

  ptrdiff_t start;
  int way;  // 1 forward, or -1 back.
  ptrdiff_t position;
  bool wrapped = false;  // It has crossed the start line.
  double gap = 0;        // How far it has come.
};

// Moves cursors along a lineup, for one thread's share of a query. At first a cursor stops at every
// vehicle. Once more stops have been wasted than there are vehicles, the pack makes shortcuts past
// those that cannot count. So one question pays for no preparation, and many do not each pay for a
// scan.
//
// Reusing the object reuses its memory.
class Pack {
 public:
  // `shared_filter` is the query's region if that is the same for every question, and otherwise
  // null. The arguments must outlive the use of the pack. With `between_edges`, only vehicles for
  // which IsBetweenEdges() holds can count.
  void Start(const Snapshot& snapshot, TrackId track, Lineup::Kind kind,
             RegionFilter* shared_filter, bool between_edges = false);

  const Lineup& lineup() const { return *lineup_; }
  // Requires a vehicle of the lineup.
  ptrdiff_t PositionOf(Row row) const;

  // Each moves the cursor on, or returns false at its end. Step() may skip vehicles that do not
  // share the phase or cannot count, and StepToLarger() those no larger than the present one.
  bool Step(LineupCursor& cursor, uint32_t phase) const;
  bool StepToLarger(LineupCursor& cursor, uint32_t phase) const;

  void NoteWastedStop() {
    if (++wasted_stops_ == lineup_->rows.size()) MakeShortcuts();
  }

 private:
  ptrdiff_t size() const { return static_cast<ptrdiff_t>(lineup_->rows.size()); }
  // Next() and NextIn() give -1 or size() if they come to the start line first.
  ptrdiff_t Next(ptrdiff_t position, int way, uint32_t phase) const;
  ptrdiff_t NextIn(const Buffer<uint64_t>& keys, ptrdiff_t position, int way, uint32_t phase) const;
  bool Arrive(LineupCursor& cursor, ptrdiff_t position, uint32_t phase) const;
  void MakeShortcuts();

  const Snapshot* snapshot_ = nullptr;
  const Track* track_ = nullptr;
  const Lineup* lineup_ = nullptr;
  RegionFilter* shared_filter_ = nullptr;
  bool between_edges_ = false;
  size_t wasted_stops_ = 0;

  bool has_shortcuts_ = false;
  // The positions of those that can count, ascending: bare, and with phases in their high
  // halves.
  Buffer<uint64_t> passing_;
  Buffer<uint64_t> by_phase_;
  // For each position, the nearest with a larger radius: behind, and ahead.
  std::array<Buffer<ptrdiff_t>, 2> larger_;
};

}  // namespace ambit::core
