#include "core/race/pack.h"

#include <algorithm>
#include <cassert>

#include "core/world/vehicles/footprint.h"

namespace ambit::core {
namespace {

constexpr int kPhaseShift = 32;

}  // namespace

void Pack::Start(const Snapshot& snapshot, TrackId track, Lineup::Kind kind,
                 RegionFilter* shared_filter, bool between_edges) {
  snapshot_ = &snapshot;
  track_ = &snapshot.tracks()[track];
  lineup_ = &snapshot.lineup(track, kind);
  shared_filter_ = shared_filter;
  between_edges_ = between_edges;
  wasted_stops_ = 0;
  has_shortcuts_ = false;
}

ptrdiff_t Pack::PositionOf(Row row) const {
  const double lap_along = snapshot_->vehicles().place(row).lap_along;
  const EntityId id = snapshot_->id(row);
  const double* lap_alongs = lineup_->lap_alongs.data();
  const auto is_behind = [&](const double& other) {
    return other == lap_along ? lineup_->ids[&other - lap_alongs] > id : other < lap_along;
  };
  const ptrdiff_t position =
      std::partition_point(lap_alongs, lap_alongs + size(), is_behind) - lap_alongs;
  assert(position < size() && lineup_->rows[position] == row);
  return position;
}

bool Pack::Step(LineupCursor& cursor, uint32_t phase) const {
  return Arrive(cursor, Next(cursor.position, cursor.way, phase), phase);
}

bool Pack::StepToLarger(LineupCursor& cursor, uint32_t phase) const {
  if (!has_shortcuts_) return Step(cursor, phase);
  return Arrive(cursor, larger_[cursor.way > 0][cursor.position], phase);
}

bool Pack::Arrive(LineupCursor& cursor, ptrdiff_t position, uint32_t phase) const {
  const auto is_past_the_end = [&] { return position < 0 || position >= size(); };
  if (is_past_the_end() && track_->wraps() && !cursor.wrapped) {
    cursor.wrapped = true;
    position = Next(cursor.way > 0 ? -1 : size(), cursor.way, phase);
  }
  if (is_past_the_end() || (cursor.wrapped && cursor.way * (position - cursor.start) >= 0))
    return false;
  cursor.position = position;
  const double apart = lineup_->lap_alongs[position] - lineup_->lap_alongs[cursor.start];
  cursor.gap = cursor.way * apart + (cursor.wrapped ? track_->lap_length() : 0);
  return true;
}

ptrdiff_t Pack::Next(ptrdiff_t position, int way, uint32_t phase) const {
  if (!has_shortcuts_) return position + way;
  if (phase == 0) return NextIn(passing_, position, way, 0);
  const ptrdiff_t own = NextIn(by_phase_, position, way, phase);
  const ptrdiff_t common = NextIn(by_phase_, position, way, 0);
  return way > 0 ? std::min(own, common) : std::max(own, common);
}

ptrdiff_t Pack::NextIn(const Buffer<uint64_t>& keys, ptrdiff_t position, int way,
                       uint32_t phase) const {
  const uint64_t bound = (uint64_t{phase} << kPhaseShift) + (way > 0 ? position + 1 : position);
  const ptrdiff_t found = std::ranges::lower_bound(keys, bound) - keys.begin() - (way > 0 ? 0 : 1);
  if (found < 0 || found == std::ssize(keys) || keys[found] >> kPhaseShift != phase) {
    return way > 0 ? size() : -1;
  }
  return static_cast<uint32_t>(keys[found]);
}

void Pack::MakeShortcuts() {
  const Tree& tree = snapshot_->tree();
  passing_.clear();
  by_phase_.clear();
  for (ptrdiff_t position = 0; position < size(); ++position) {
    const Row row = lineup_->rows[position];
    if (shared_filter_ != nullptr && !shared_filter_->Passes(tree.slot(row))) continue;
    if (between_edges_ &&
        !IsBetweenEdges(*snapshot_, row, *track_, snapshot_->vehicles().place(row))) {
      continue;
    }
    passing_.push_back(position);
    by_phase_.push_back(uint64_t{snapshot_->extras().phase(row)} << kPhaseShift | position);
  }
  if (snapshot_->extras().has_phases()) std::ranges::sort(by_phase_);

  const auto radius = [&](ptrdiff_t at) { return tree.radius(tree.slot(lineup_->rows[at])); };
  for (const int way : {-1, 1}) {
    Buffer<ptrdiff_t>& larger = larger_[way > 0];
    larger.resize(size());
    for (ptrdiff_t done = 0; done < size(); ++done) {
      const ptrdiff_t position = way > 0 ? size() - 1 - done : done;
      ptrdiff_t next = position + way;
      while (next >= 0 && next < size() && radius(next) <= radius(position)) next = larger[next];
      larger[position] = next;
    }
  }
  has_shortcuts_ = true;
}

}  // namespace ambit::core
