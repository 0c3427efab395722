#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>

#include "core/base/buffer.h"
#include "core/track/place.h"
#include "core/tree/layout.h"
#include "core/world/row_columns.h"
#include "core/world/vehicles/track_set.h"

namespace ambit::core {

// Which track each entity is on, and where. Snapshot::lineup() gives them in order.
class Vehicles {
 public:
  bool empty() const { return tracks_.empty(); }
  size_t size() const { return tracks_.CountAll(); }
  // kNoTrackId if the entity is not a vehicle.
  TrackId track(Row row) const { return static_cast<TrackId>(tracks_.key(row)); }
  // All 0 if the entity is not a vehicle.
  const TrackPlace& place(Row row) const { return places_[row]; }

  size_t CountOn(TrackId track) const { return tracks_.Count(track); }
  // Calls `visit(Row)`, in no set order.
  template <typename Visit>
  void ForEachOn(TrackId track, Visit&& visit) const {
    tracks_.ForEach(track, std::forward<Visit>(visit));
  }

  void Set(Row row, TrackId track, const TrackPlace& place) {
    tracks_.Set(row, track);
    places_.Edit(row) = place;
  }
  // Requires a vehicle.
  TrackPlace& EditPlace(Row row) {
    assert(track(row) != kNoTrackId);
    return places_.Edit(row);
  }
  Row RowOf(const TrackPlace* place) const { return static_cast<Row>(place - &places_[0]); }
  void Clear(Row row) {
    if (track(row) != kNoTrackId) Set(row, kNoTrackId, {});
  }

 private:
  RowLists tracks_;
  SparseColumn<TrackPlace> places_;
};

class Snapshot;

// Some vehicles of one version, sorted.
struct Lineup {
  enum class Kind : uint8_t {
    // Those on one track, or on its whole family, from the back of the lap to the front: by rising
    // `lap_along`, and then by falling id, since of two that are level the lower id is ahead.
    kTrack,
    kFamily,
    // Those on the family in race order: by falling `along`, and then by rising id.
    kStandings,
  };

  // A value per vehicle.
  Buffer<Row> rows;
  Buffer<EntityId> ids;
  // In standings, `lap_alongs` is left empty and `largest_radius` 0.
  Buffer<double> lap_alongs;
  double largest_radius = 0;  // Of the bounding spheres.
};

// The lineups of one snapshot, each sorted when it is first asked for. One that is asked for in
// version after version keeps its memory, and is sorted from the order that it had.
class Lineups {
 public:
  const Lineup& Get(const Snapshot& snapshot, TrackId track, Lineup::Kind kind);
  // The snapshot is about to change.
  void Expire();

 private:
  struct Held {
    Lineup lineup;
    Buffer<uint32_t> order;  // The index of each of its entries.
    bool fresh = false;
  };
  struct Entry {
    bool operator<(const Entry& other) const {
      return key < other.key || (key == other.key && id < other.id);
    }

    double key;
    EntityId id;
    Row row;
    uint32_t index;  // In the order gathered.
  };

  void Gather(const Snapshot& snapshot, TrackId track, Lineup::Kind kind);
  // Each fills `sorted_`. SortFrom() gives up, and returns false, if `guess` is far out.
  bool SortFrom(std::span<const uint32_t> guess);
  void Sort();

  std::map<std::pair<TrackId, Lineup::Kind>, Held> held_;
  Buffer<Entry> entries_;
  Buffer<Entry> sorted_;
  // Words whose low halves index the entries.
  Buffer<uint64_t> order_;
  Buffer<uint64_t> spare_;
};

}  // namespace ambit::core
