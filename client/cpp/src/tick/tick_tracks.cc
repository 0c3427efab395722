// The calls of Tick that concern tracks.
#include <algorithm>
#include <string>

#include "ambit/tick.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/tick/tick_data.h"
#include "client/cpp/src/tick/track_checks.h"
#include "client/cpp/src/tick/write_checks.h"

namespace ambit {
namespace {

using internal::CheckTrackName;
using internal::TickData;
using internal::Watermark;
using internal::Writes;
using Kind = Writes::PlacingForm::Kind;

uint32_t FormOf(std::string_view track, Kind kind, Writes& writes) {
  auto& forms = writes.placing_forms;
  const auto found = std::ranges::find_if(forms, [&](const Writes::PlacingForm& form) {
    return form.kind == kind && form.track == track;
  });
  if (found != forms.end()) return found - forms.begin();
  forms.push_back({std::string(track), kind});
  return forms.size() - 1;
}

// Appends `rows` values from a column that has that many, or one for all, or none for 0.
template <typename T>
void AppendShared(std::span<const T> values, size_t rows, std::vector<double>& column) {
  if (values.size() == rows) {
    column.insert(column.end(), values.begin(), values.end());
  } else {
    column.insert(column.end(), rows, values.empty() ? 0.0 : values[0]);
  }
}

template <typename T>
void AddPlacings(std::span<const EntityId> ids, std::string_view track, Kind kind,
                 std::span<const T> forward, std::span<const double> across, Writes& writes) {
  Writes::Placings& placings = writes.placings;
  placings.ids.insert(placings.ids.end(), ids.begin(), ids.end());
  placings.forms.insert(placings.forms.end(), ids.size(), FormOf(track, kind, writes));
  AppendShared(forward, ids.size(), placings.forward);
  AppendShared(across, ids.size(), placings.across);
}

// The server would apply these ids' earlier moves after a place.
void CancelMoves(std::span<const EntityId> ids, TickData& tick) {
  if (tick.writes.moves.ids.empty()) return;
  Watermark mark;
  mark.levels[Watermark::kGroundOfMoves] = tick.writes.moves.ids.size();
  for (const EntityId id : ids) {
    mark.id = id;
    tick.watermarks.push_back(mark);
  }
}

}  // namespace

Status Tick::DefineTrack(const Track& track) {
  AMBIT_TRY(internal::CheckTrack(track, data_->dimensions));
  // The server removes tracks last, which would undo this later call.
  std::erase(data_->writes.remove_tracks, track.name);
  data_->writes.tracks.push_back(track);
  return {};
}

Status Tick::RemoveTrack(std::string_view name) {
  AMBIT_TRY(CheckTrackName("name", name, data_->dimensions));
  data_->writes.remove_tracks.emplace_back(name);
  return {};
}

Status Tick::PutOnTrack(EntityId id, std::string_view track, std::optional<int32_t> lap) {
  return lap ? PutAllOnTrack({&id, 1}, track, {&*lap, 1}) : PutAllOnTrack({&id, 1}, track);
}

Status Tick::PutAllOnTrack(std::span<const EntityId> ids, std::string_view track,
                           std::span<const int32_t> laps) {
  AMBIT_TRY(CheckTrackName("track", track, data_->dimensions));
  AMBIT_TRY(internal::CheckShared("laps", laps.size(), ids.size()));
  AddPlacings(ids, track, laps.empty() ? Kind::kNearest : Kind::kInLap, laps, {}, data_->writes);
  return {};
}

void Tick::TakeOffTrack(EntityId id) {
  AddPlacings<double>({&id, 1}, "", Kind::kNearest, {}, {}, data_->writes);
}

Status Tick::MoveOnTrack(EntityId id, std::string_view track, const TrackPlace& place) {
  return MoveAllOnTrack({&id, 1}, track, internal::ViewOf(place));
}

Status Tick::MoveAllOnTrack(std::span<const EntityId> ids, std::string_view track,
                            const TrackPlaces& places) {
  AMBIT_TRY(CheckTrackName("track", track, data_->dimensions));
  if (const size_t count = internal::CountOf(places); count != ids.size()) {
    return internal::Invalid("places", "has " + std::to_string(count) + " values for " +
                                           std::to_string(ids.size()) + " ids");
  }
  AMBIT_TRY(internal::CheckPlaces(places, ids));
  CancelMoves(ids, *data_);
  if (places.in_world_units) {
    AddPlacings(ids, track, Kind::kAlong, places.alongs, places.across, data_->writes);
  } else {
    AddPlacings(ids, track, Kind::kDistance, places.distances, places.across, data_->writes);
  }
  return {};
}

Status Tick::Teleport(EntityId id, std::string_view track, const TrackPlace& place) {
  AMBIT_TRY(MoveOnTrack(id, track, place));
  data_->writes.teleports.push_back(id);
  return {};
}

Status Tick::Teleport(EntityId id, const Point& position, std::string_view track, int32_t lap) {
  AMBIT_TRY(internal::CheckPoint("position", id, position, data_->dimensions));
  AMBIT_TRY(PutOnTrack(id, track, lap));
  return Teleport(id, position);
}

}  // namespace ambit
