#include "core/writers/holdings.h"

#include <utility>
#include <vector>

#include "core/world/snapshot.h"

namespace ambit::core {
namespace {

// Keeps each Whereabouts well within one part of a reply.
constexpr size_t kMostWhereabouts = 8192;

void DescribeVehicles(const Snapshot& world, const Writes& writes, bool all,
                      std::vector<Whereabouts>& out) {
  const Vehicles& vehicles = world.vehicles();
  const bool with_points = all || !writes.placings.empty();
  TrackId last_track = kNoTrackId;
  const auto add = [&](Row row) {
    const TrackId track = vehicles.track(row);
    if (track == kNoTrackId || world.extras().owners().key(row) != writes.owner) return;
    if (std::exchange(last_track, track) != track || out.back().ids.size() == kMostWhereabouts) {
      out.push_back({.track = world.tracks()[track].name()});
    }
    const TrackPlace& place = vehicles.place(row);
    Whereabouts& run = out.back();
    run.ids.push_back(world.id(row));
    run.alongs.push_back(place.along);
    run.offsets.push_back(place.offset);
    if (with_points) run.points.insert(run.points.end(), {place.point.x, place.point.y});
  };

  std::vector<std::span<const EntityId>> written = {writes.moves.ids};
  size_t rows = writes.moves.ids.size();
  for (const Placings& placings : writes.placings) {
    written.emplace_back(placings.ids);
    rows += placings.ids.size();
  }
  // Listing every vehicle needs no look-ups, so it is cheaper unless few were written.
  if (all || vehicles.size() <= rows) {
    for (const Track* track : world.tracks().List()) {
      vehicles.ForEachOn(world.tracks().Find(track->name()), add);
    }
    return;
  }
  for (const std::span<const EntityId> ids : written) {
    for (const EntityId id : ids) add(world.FindRow(id));
  }
}

}  // namespace

void DescribeHoldings(const Snapshot& world, const Writes& writes, Recovery::Kind kind,
                      Receipt& receipt) {
  const bool returning = kind != Recovery::Kind::kOrdinary;
  if (world.vehicles().empty()) return;
  DescribeVehicles(world, writes, returning || !writes.tracks.empty(), receipt.whereabouts);
}

}  // namespace ambit::core
