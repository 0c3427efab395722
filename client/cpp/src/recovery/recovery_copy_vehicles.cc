// How a RecoveryCopy keeps tracks and vehicles.
#include <algorithm>
#include <utility>

#include "client/cpp/src/recovery/recovery_copy.h"

namespace ambit::internal {
namespace {

// As on the server. Half as many count a dozen laps.
constexpr size_t kMaxTrailPoints = 64;

}  // namespace

// A full trail loses every other point, and from then on takes half as many.
void RecoveryCopy::Vehicle::AddToTrail(double x, double y) {
  if (++skipped < stride) return;
  skipped = 0;
  if (trail.size() == 2 * kMaxTrailPoints) {
    for (size_t i = 2; i < kMaxTrailPoints; i += 2) std::copy_n(&trail[2 * i], 2, &trail[i]);
    trail.resize(kMaxTrailPoints);
    stride *= 2;
  }
  trail.insert(trail.end(), {x, y});
}

RecoveryCopy::Vehicle* RecoveryCopy::VehicleOf(Row row) {
  if (vehicle_numbers_.empty() || vehicle_numbers_[row] == 0) return nullptr;
  return &vehicles_[vehicle_numbers_[row]];
}

RecoveryCopy::Vehicle& RecoveryCopy::MakeVehicle(Row row) {
  if (Vehicle* vehicle = VehicleOf(row)) return *vehicle;
  if (free_vehicles_.empty()) {
    free_vehicles_.push_back(vehicles_.size());
    vehicles_.emplace_back();
  }
  vehicle_numbers_.resize(given_.size());
  vehicle_numbers_[row] = free_vehicles_.back();
  free_vehicles_.pop_back();
  return vehicles_[vehicle_numbers_[row]];
}

void RecoveryCopy::DropVehicle(Row row) {
  Vehicle* vehicle = VehicleOf(row);
  if (vehicle == nullptr) return;
  *vehicle = {};
  free_vehicles_.push_back(std::exchange(vehicle_numbers_[row], 0));
}

uint32_t RecoveryCopy::TrackIndex(const std::string& name) {
  const size_t index = std::ranges::find(track_names_, name) - track_names_.begin();
  if (index == track_names_.size()) track_names_.push_back(name);
  return index;
}

void RecoveryCopy::DefineTrack(const Track& track, const Past* past) {
  removed_tracks_.erase(track.name);
  const auto old = tracks_.find(track.name);
  if (old != tracks_.end() && old->second == track) return;
  tracks_.insert_or_assign(track.name, track);
  // Its vehicles stay where they are, and the nearest stretch wins.
  for (Row row = 0; row < vehicle_numbers_.size(); ++row) {
    Vehicle* vehicle = VehicleOf(row);
    if (vehicle == nullptr || !vehicle->place) continue;
    const std::string& own = track_names_[vehicle->place->track];
    const auto definition = tracks_.find(own);
    if (own != track.name &&
        (definition == tracks_.end() || definition->second.parent != track.name)) {
      continue;
    }
    if (!vehicle->as_given) vehicle->moved = true;
    vehicle->as_given = false;
    if (past != nullptr) given_[row] |= kJump;
  }
}

void RecoveryCopy::Place(const Writes& writes, const Past* past) {
  const Writes::Placings& placings = writes.placings;
  std::vector<uint32_t> tracks;
  tracks.reserve(writes.placing_forms.size());
  for (const auto& form : writes.placing_forms) tracks.push_back(TrackIndex(form.track));
  Row row = 0;
  for (size_t i = 0; i < placings.ids.size(); ++i, ++row) {
    if (FindAgain(placings.ids[i], row) == kNoRow) row = AddOther(placings.ids[i], past);
    if (row == kNoRow) continue;
    const Placing placing{tracks[placings.forms[i]], writes.placing_forms[placings.forms[i]].kind,
                          placings.forward[i], placings.across[i]};
    Vehicle& vehicle = MakeVehicle(row);
    if (placing.kind == Kind::kDistance || placing.kind == Kind::kAlong) {
      vehicle = {.place = placing, .as_given = true, .last_tick = ticks_};
      if ((given_[row] & kPosition) != 0) given_[row] = (given_[row] & ~kPosition) | kHeight;
    } else if (placing.track == 0 && past == nullptr && vehicle.last_tick != ticks_) {
      DropVehicle(row);
    } else {
      vehicle = {
          .place = vehicle.place, .search = placing, .moved = vehicle.moved, .last_tick = ticks_};
    }
  }
}

void RecoveryCopy::Retrace(const Writes::Trail& trail, const Past* past) {
  const Row row = past != nullptr ? RowToWrite(trail.id, past) : kNoRow;
  if (row == kNoRow) return;
  MakeVehicle(row);
  Vehicle& vehicle = *Depart(row, past);
  for (size_t i = 0; i < trail.points.size(); i += 2) {
    vehicle.AddToTrail(trail.points[i], trail.points[i + 1]);
  }
}

RecoveryCopy::Vehicle* RecoveryCopy::Depart(Row row, const Past* past) {
  Vehicle* vehicle = VehicleOf(row);
  if (past == nullptr) return vehicle;
  if (vehicle == nullptr) {
    // An upsert in the backlog took it off any track.
    if ((given_[row] & kWhole) != 0) return nullptr;
    const RecoveryCopy& state = *past->state;
    const Row before = state.vehicle_numbers_.empty() ? kNoRow : state.Find(table_.ids[row]);
    const bool was_placed = before != kNoRow && state.vehicle_numbers_[before] != 0;
    if (!was_placed && !past->placed.contains(table_.ids[row])) return nullptr;
    vehicle = &MakeVehicle(row);
  }
  if (std::exchange(vehicle->last_tick, ticks_) != ticks_ && (given_[row] & kPosition) != 0) {
    const double* position = &table_.positions[row * dimensions_];
    vehicle->AddToTrail(position[ground_axes_[0]], position[ground_axes_[1]]);
  }
  return vehicle;
}

void RecoveryCopy::Locate(const Whereabouts& vehicles) {
  const uint32_t track = TrackIndex(vehicles.track);
  Row row = 0;
  for (size_t i = 0; i < vehicles.ids.size(); ++i, ++row) {
    if (FindAgain(vehicles.ids[i], row) == kNoRow) continue;
    if (!vehicles.points.empty()) {
      table_.positions[row * dimensions_ + ground_axes_[0]] = vehicles.points[2 * i];
      table_.positions[row * dimensions_ + ground_axes_[1]] = vehicles.points[2 * i + 1];
      given_[row] |= kPosition;
    }
    Vehicle& vehicle = MakeVehicle(row);
    if (vehicle.as_given && !vehicle.moved && vehicle.place->track == track) continue;
    vehicle.place = {track, Kind::kAlong, vehicles.alongs[i], vehicles.offsets[i]};
    vehicle.search.reset();
    vehicle.moved = true;
    vehicle.as_given = false;
  }
}

void RecoveryCopy::WriteVehicles(Writes& out) const {
  absl::flat_hash_map<std::pair<uint32_t, Kind>, uint32_t> forms;
  for (Row row = 0; row < vehicle_numbers_.size(); ++row) {
    const Vehicle& vehicle = vehicles_[vehicle_numbers_[row]];
    for (const std::optional<Placing>& placing : {vehicle.place, vehicle.search}) {
      if (!placing) continue;
      const auto [form, is_new] = forms.try_emplace({placing->track, placing->kind}, forms.size());
      if (is_new) out.placing_forms.push_back({track_names_[placing->track], placing->kind});
      out.placings.ids.push_back(table_.ids[row]);
      out.placings.forms.push_back(form->second);
      out.placings.forward.push_back(placing->forward);
      out.placings.across.push_back(placing->across);
    }
    if (!vehicle.trail.empty()) out.trails.push_back({table_.ids[row], vehicle.trail});
  }
}

}  // namespace ambit::internal
