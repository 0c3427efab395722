#include "client/cpp/src/recovery/recovery_copy.h"

#include <algorithm>
#include <utility>

namespace ambit::internal {
namespace {

// Past this many removals, a backlog forgets the entities that came and went within it.
constexpr size_t kUsualRemovals = 16'384;

// Sets a row of a column that stays empty for as long as all of its `rows` are blank.
template <typename T>
void SetSparse(std::vector<T>& column, size_t row, size_t rows, std::span<const T> value,
               std::span<const T> blank) {
  if (column.empty() && std::ranges::equal(value, blank)) return;
  while (column.size() < rows * blank.size())
    column.insert(column.end(), blank.begin(), blank.end());
  std::ranges::copy(value, column.begin() + row * blank.size());
}

template <typename T>
std::span<const T> RowOf(const std::vector<T>& column, size_t row, std::span<const T> blank) {
  return column.empty() ? blank : std::span(column).subspan(row * blank.size(), blank.size());
}

template <typename T>
void Append(std::span<const T> values, std::vector<T>& column) {
  column.insert(column.end(), values.begin(), values.end());
}

// Puts the last of `rows` in the place of `row`.
template <typename T>
void EraseRow(std::vector<T>& column, size_t row, size_t rows) {
  const size_t width = column.size() / rows;
  if (row + 1 < rows) std::move(column.end() - width, column.end(), column.begin() + row * width);
  column.resize(column.size() - width);
}

template <typename Definition>
void RemoveNames(const std::vector<std::string>& names, std::map<std::string, Definition>& defined,
                 std::set<std::string>* removed) {
  for (const std::string& name : names) {
    defined.erase(name);
    if (removed != nullptr) removed->insert(name);
  }
}

// The most points that the server takes in a Trail, by which it counts the laps of an outage. A
// trail that has just been thinned to half as many still counts a dozen.
constexpr size_t kMaxTrailPoints = 64;

}  // namespace

template <typename Visit>
void RecoveryCopy::ForEachField(Visit visit) const {
  using Upserts = Writes::Upserts;
  static constexpr std::array<double, kMaxDimensions> kZeros = {};
  static constexpr std::array<double, 4> kUnturned = {1, 0, 0, 0};
  static constexpr std::array<uint64_t, 1> kNoGroup = {};
  static constexpr std::array<uint32_t, 1> kNoPhase = {};
  const std::array<std::string, 1> no_body;
  const std::span<const double> zero = std::span(kZeros).first(1);
  int bit = kFirstField;
  const auto field = [&]<typename T>(std::vector<T> Upserts::* column, auto patches,
                                     const auto& blank) {
    visit(column, patches, std::span<const T>(blank), std::exchange(bit, 2 * bit));
  };
  field(&Upserts::radii, &Writes::radius_patches, zero);
  field(&Upserts::velocities, &Writes::velocity_patches, std::span(kZeros).first(dimensions_));
  field(&Upserts::orientations, &Writes::orientation_patches, kUnturned);
  field(&Upserts::bodies, &Writes::body_patches, no_body);
  field(&Upserts::groups, &Writes::group_patches, kNoGroup);
  field(&Upserts::phases, &Writes::phase_patches, kNoPhase);
  field(&Upserts::sights, &Writes::sight_patches, zero);
  field(&Upserts::visible_ranges, &Writes::visible_range_patches, zero);
}

RecoveryCopy::Row RecoveryCopy::Find(EntityId id) const {
  const auto row = rows_.find(id);
  return row == rows_.end() ? kNoRow : row->second;
}

RecoveryCopy::Row RecoveryCopy::FindAgain(EntityId id, Row& hint) const {
  if (hint >= table_.ids.size() || table_.ids[hint] != id) hint = Find(id);
  return hint;
}

RecoveryCopy::Row RecoveryCopy::Add(EntityId id) {
  const auto [entry, added] = rows_.try_emplace(id, table_.ids.size());
  if (!added) return entry->second;
  table_.ids.push_back(id);
  table_.positions.resize(table_.positions.size() + dimensions_);
  table_.tags.push_back(0);
  given_.push_back(0);
  if (!cleared_tags_.empty()) cleared_tags_.push_back(0);
  if (!vehicle_numbers_.empty()) vehicle_numbers_.push_back(0);
  ForEachField([&](auto column, auto, auto blank, int) {
    if (!(table_.*column).empty()) Append(blank, table_.*column);
  });
  return entry->second;
}

RecoveryCopy::Row RecoveryCopy::AddOther(EntityId id, const Past* past) {
  return past == nullptr || removed_.contains(id) ? kNoRow : Add(id);
}

RecoveryCopy::Row RecoveryCopy::RowToWrite(EntityId id, const Past* past) {
  const Row row = Find(id);
  return row != kNoRow ? row : AddOther(id, past);
}

void RecoveryCopy::Forget(EntityId id) {
  const Row row = Find(id);
  if (row == kNoRow) return;
  DropVehicle(row);
  rows_[table_.ids.back()] = row;
  rows_.erase(id);
  const auto erase = [row, rows = given_.size()](auto&... columns) {
    (EraseRow(columns, row, rows), ...);
  };
  erase(table_.ids, table_.positions, table_.tags, given_, cleared_tags_, vehicle_numbers_);
  ForEachField([&](auto column, auto, auto, int) { erase(table_.*column); });
}

void RecoveryCopy::KeepOnly(std::span<const EntityId> ids) {
  std::vector<bool> kept(table_.ids.size());
  Row hint = 0;
  for (const EntityId id : ids) {
    if (FindAgain(id, hint) != kNoRow) kept[hint++] = true;
  }
  // From the last, since forgetting moves the last row.
  for (size_t row = kept.size(); row-- > 0;) {
    if (!kept[row]) Forget(table_.ids[row]);
  }
}

void RecoveryCopy::Apply(const Writes& writes, const Past* past) {
  ++ticks_;
  for (const Body& body : writes.bodies) {
    bodies_.insert_or_assign(body.name, body);
    removed_bodies_.erase(body.name);
  }
  for (const Track& track : writes.tracks) DefineTrack(track, past);
  for (const EntityId id : writes.removes) Remove(id, past);
  Upsert(writes.upserts);
  Patch(writes, past);
  Place(writes, past);
  for (const Writes::Trail& trail : writes.trails) Retrace(trail, past);
  if (const Writes::Moves& moves = writes.moves; moves.doubles.empty()) {
    Move(moves.ids, moves.floats.data(), past);
  } else {
    Move(moves.ids, moves.doubles.data(), past);
  }
  for (const EntityId id : writes.teleports) {
    if (const Row row = Find(id); past != nullptr && row != kNoRow) given_[row] |= kJump;
  }
  RemoveNames(writes.remove_bodies, bodies_, past != nullptr ? &removed_bodies_ : nullptr);
  RemoveNames(writes.remove_tracks, tracks_, past != nullptr ? &removed_tracks_ : nullptr);
}

void RecoveryCopy::Remove(EntityId id, const Past* past) {
  const Row row = Find(id);
  const bool upserted = row != kNoRow && (given_[row] & kWhole) != 0;
  Forget(id);
  if (past == nullptr) return;
  if (removed_.size() < kUsualRemovals || !upserted || past->upserted.contains(id) ||
      past->state->Find(id) != kNoRow) {
    removed_.insert(id);
  }
}

void RecoveryCopy::Upsert(const Writes::Upserts& upserts) {
  if (upserts.ids.empty()) return;
  std::vector<Row> rows;
  rows.reserve(upserts.ids.size());
  for (size_t i = 0; i < upserts.ids.size(); ++i) {
    const Row row = rows.emplace_back(Add(upserts.ids[i]));
    DropVehicle(row);
    given_[row] = (given_[row] & kJump) | kWhole | kPosition;
    std::copy_n(&upserts.positions[i * dimensions_], dimensions_,
                &table_.positions[row * dimensions_]);
    table_.tags[row] = upserts.tags[i];
  }
  ForEachField([&](auto column, auto, auto blank, int) {
    if ((upserts.*column).empty() && (table_.*column).empty()) return;
    for (size_t i = 0; i < rows.size(); ++i) {
      SetSparse(table_.*column, rows[i], given_.size(), RowOf(upserts.*column, i, blank), blank);
    }
  });
}

void RecoveryCopy::Patch(const Writes& writes, const Past* past) {
  ForEachField([&](auto column, auto table, auto blank, int bit) {
    const auto& patches = writes.*table;
    Row row = 0;
    for (size_t i = 0; i < patches.ids.size(); ++i, ++row) {
      if (FindAgain(patches.ids[i], row) == kNoRow) row = AddOther(patches.ids[i], past);
      if (row == kNoRow) continue;
      given_[row] |= bit;
      SetSparse(table_.*column, row, given_.size(), RowOf(patches.values, i, blank), blank);
    }
  });
  const Writes::Patches<double>& heights = writes.height_patches;
  for (size_t i = 0; i < heights.ids.size(); ++i) {
    const Row row = RowToWrite(heights.ids[i], past);
    if (row == kNoRow) continue;
    // The placing that follows decides the other two values.
    std::copy_n(&heights.values[i * dimensions_], dimensions_,
                &table_.positions[row * dimensions_]);
    given_[row] |= kHeight;
  }
  const Writes::TagPatches& patches = writes.tag_patches;
  for (size_t i = 0; i < patches.ids.size(); ++i) {
    const Row row = RowToWrite(patches.ids[i], past);
    if (row == kNoRow) continue;
    given_[row] |= kTags;
    table_.tags[row] = (table_.tags[row] & ~patches.clear[i]) | patches.set[i];
    if ((given_[row] & kWhole) != 0) continue;
    cleared_tags_.resize(given_.size());
    cleared_tags_[row] |= patches.clear[i];
  }
}

template <typename Real>
void RecoveryCopy::Move(std::span<const EntityId> ids, const Real* positions, const Past* past) {
  if (move_hints_.size() < ids.size()) move_hints_.resize(ids.size());
  const bool simple = past == nullptr && vehicle_numbers_.empty();
  const size_t dimensions = dimensions_;
  for (size_t i = 0; i < ids.size(); ++i) {
    Row row = FindAgain(ids[i], move_hints_[i]);
    if (row == kNoRow) row = AddOther(ids[i], past);
    if (row == kNoRow) continue;
    if (!simple) {
      if (Vehicle* vehicle = Depart(row, past)) vehicle->moved = true;
      given_[row] |= kPosition;
    }
    double* position = &table_.positions[row * dimensions];
    for (size_t axis = 0; axis < dimensions; ++axis)
      position[axis] = positions[i * dimensions + axis];
  }
}

bool RecoveryCopy::writes_to_others() const {
  return std::ranges::any_of(given_, [](uint16_t given) { return (given & kWhole) == 0; });
}

Writes RecoveryCopy::ToWrites() const {
  Writes out;
  for (const auto& [name, body] : bodies_) out.bodies.push_back(body);
  for (const auto& [name, track] : tracks_) out.tracks.push_back(track);
  std::ranges::stable_partition(out.tracks,
                                [](const Track& track) { return track.parent.empty(); });
  out.remove_bodies.assign(removed_bodies_.begin(), removed_bodies_.end());
  out.remove_tracks.assign(removed_tracks_.begin(), removed_tracks_.end());
  out.removes.assign(removed_.begin(), removed_.end());

  for (Row row = 0; row < given_.size(); ++row) {
    const EntityId id = table_.ids[row];
    const auto position = std::span(table_.positions).subspan(row * dimensions_, dimensions_);
    const bool whole = (given_[row] & kWhole) != 0;
    const Vehicle& vehicle = vehicles_[vehicle_numbers_.empty() ? 0 : vehicle_numbers_[row]];
    if (whole) {
      out.upserts.ids.push_back(id);
      Append(position, out.upserts.positions);
      out.upserts.tags.push_back(table_.tags[row]);
    } else if ((given_[row] & kTags) != 0) {
      out.tag_patches.ids.push_back(id);
      out.tag_patches.clear.push_back(cleared_tags_[row]);
      out.tag_patches.set.push_back(table_.tags[row]);
    }
    if (whole ? vehicle.moved : (given_[row] & kPosition) != 0) {
      out.moves.ids.push_back(id);
      Append(position, out.moves.doubles);
    } else if (!whole && (given_[row] & kHeight) != 0) {
      out.height_patches.ids.push_back(id);
      Append(position, out.height_patches.values);
    }
    if ((given_[row] & kJump) != 0) out.teleports.push_back(id);
  }
  ForEachField([&](auto column, auto table, auto blank, int bit) {
    for (Row row = 0; row < given_.size(); ++row) {
      if ((given_[row] & kWhole) != 0) {
        if (!(table_.*column).empty())
          Append(RowOf(table_.*column, row, blank), out.upserts.*column);
      } else if ((given_[row] & bit) != 0) {
        (out.*table).ids.push_back(table_.ids[row]);
        Append(RowOf(table_.*column, row, blank), (out.*table).values);
      }
    }
  });
  WriteVehicles(out);
  return out;
}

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
