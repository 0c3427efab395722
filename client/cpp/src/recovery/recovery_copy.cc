#include "client/cpp/src/recovery/recovery_copy.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "client/cpp/src/columns.h"

namespace ambit::internal {
namespace {

// Past this many removals, a backlog forgets the entities that came and went within it.
constexpr size_t kUsualRemovals = 16'384;

// How many ids are looked up at a time.
constexpr size_t kBlockRows = 128;

// Empty if the column is.
template <typename T>
std::span<const T> RowOf(const std::vector<T>& column, size_t row, size_t width) {
  return column.empty() ? std::span<const T>() : std::span(column).subspan(row * width, width);
}

// Puts the last of `rows` in the place of `row`.
template <typename T>
void EraseRow(std::vector<T>& column, size_t row, size_t rows) {
  if (column.empty()) return;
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

}  // namespace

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
  const auto pad = [&](const core::Field& field, auto& column) {
    if (!column.empty()) PadRows(field, given_.size(), dimensions_, column);
  };
  ForEachReplaced(pad, table_);
  return entry->second;
}

RecoveryCopy::Row RecoveryCopy::AddOther(EntityId id, const Past* past) {
  return past == nullptr || removed_.contains(id) ? kNoRow : Add(id);
}

RecoveryCopy::Row RecoveryCopy::RowToWrite(EntityId id, const Past* past) {
  const Row row = Find(id);
  return row != kNoRow ? row : AddOther(id, past);
}

// GCC drops a call that only prefetches, unless it is inlined first.
[[gnu::flatten]] void RecoveryCopy::Prefetch(std::span<const EntityId> ids) const {
  for (const EntityId id : ids.first(std::min(ids.size(), kBlockRows))) rows_.prefetch(id);
  asm volatile("");
}

void RecoveryCopy::ForEachRowToWrite(std::span<const EntityId> ids, const Past* past,
                                     std::vector<Row>& rows, const std::vector<double>& points,
                                     auto write) {
  if (rows.size() < ids.size()) rows.resize(ids.size());
  // Each step is taken for a whole block, so that its cache misses overlap.
  for (size_t begin = 0; begin < ids.size(); begin += kBlockRows) {
    const size_t end = std::min(begin + kBlockRows, ids.size());
    size_t i = begin;
    while (i < end && rows[i] < table_.ids.size() && table_.ids[rows[i]] == ids[i]) ++i;
    Prefetch(ids.subspan(i, end - i));
    for (; i < end; ++i) {
      rows[i] = RowToWrite(ids[i], past);
      if (rows[i] * dimensions_ < points.size()) __builtin_prefetch(&points[rows[i] * dimensions_]);
    }
    for (i = begin; i < end; ++i) {
      if (rows[i] != kNoRow) write(i, rows[i]);
    }
  }
}

void RecoveryCopy::Forget(EntityId id) {
  const Row row = Find(id);
  if (row == kNoRow) return;
  DropVehicle(row);
  rows_[table_.ids.back()] = row;
  rows_.erase(id);
  const size_t rows = given_.size();
  core::ForEachField([&](const core::Field&, auto& column) { EraseRow(column, row, rows); },
                     table_);
  EraseRow(given_, row, rows);
  EraseRow(cleared_tags_, row, rows);
  EraseRow(vehicle_numbers_, row, rows);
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
  if (past != nullptr) level_.Apply(writes.level);
  for (const core::BodyDefinition& body : writes.bodies) {
    bodies_.insert_or_assign(body.name, body);
    removed_bodies_.erase(body.name);
  }
  for (const core::TrackDefinition& track : writes.tracks) DefineTrack(track, past);
  Prefetch(writes.removes);
  Prefetch(writes.upserts.ids);
  for (const EntityId id : writes.removes) Remove(id, past);
  Upsert(writes.upserts);
  for (size_t i = 0; i < writes.patches.size(); ++i)
    Patch(writes.patches[i], kFirstField << i, past);
  Place(writes, past);
  if (const Writes::Moves& moves = writes.moves; moves.positions.empty()) {
    Move(moves.ids, moves.positions_f32.data(), past);
  } else {
    Move(moves.ids, moves.positions.data(), past);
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

void RecoveryCopy::Upsert(const core::Upserts& upserts) {
  if (upserts.ids.empty()) return;
  std::vector<Row> rows;
  rows.reserve(upserts.ids.size());
  for (size_t i = 0; i < upserts.ids.size(); ++i) {
    const Row row = rows.emplace_back(Add(upserts.ids[i]));
    DropVehicle(row);
    given_[row] = (given_[row] & kJump) | kWhole | kPosition;
    std::copy_n(&upserts.positions[i * dimensions_], dimensions_,
                &table_.positions[row * dimensions_]);
    table_.tags[row] = upserts.tags.empty() ? 0 : upserts.tags[i];
  }
  const auto replace = [&](const core::Field& field, const auto& values, auto& column) {
    if (values.empty() && column.empty()) return;
    for (size_t i = 0; i < rows.size(); ++i) {
      SetRow(field, rows[i], RowOf(values, i, field.Width(dimensions_)), column);
    }
  };
  ForEachReplaced(replace, upserts, table_);
}

template <typename T>
void RecoveryCopy::SetRow(const core::Field& field, Row row, std::span<const T> values,
                          std::vector<T>& column) {
  if (column.empty()) {
    if (IsBlank(field, values)) return;
    PadRows(field, given_.size(), dimensions_, column);
  }
  const size_t width = field.Width(dimensions_);
  for (size_t i = 0; i < width; ++i) {
    column[row * width + i] = values.empty() ? core::BlankValue<T>(field, i) : values[i];
  }
}

void RecoveryCopy::Patch(const core::Patch& patch, uint32_t bit, const Past* past) {
  std::vector<Row>& rows = patched_rows_[std::countr_zero(bit / kFirstField)];
  ForEachRowToWrite(patch.ids, past, rows, {}, [&](size_t i, Row row) {
    given_[row] |= bit;
    const auto replace = [&](const core::Field& field, const auto& values, auto& column) {
      if (!values.empty()) SetRow(field, row, RowOf(values, i, field.Width(dimensions_)), column);
    };
    ForEachReplaced(replace, patch, table_);
    // The placing that follows a height decides the other two values.
    replace(core::schema::Patch::kHeights, patch.heights, table_.positions);
    if (bit != kTags) return;
    table_.tags[row] = (table_.tags[row] & ~patch.clear_tags[i]) | patch.set_tags[i];
    if ((given_[row] & kWhole) != 0) return;
    cleared_tags_.resize(given_.size());
    cleared_tags_[row] |= patch.clear_tags[i];
  });
}

template <typename Real>
void RecoveryCopy::Move(std::span<const EntityId> ids, const Real* positions, const Past* past) {
  const bool simple = past == nullptr && vehicle_numbers_.empty();
  const size_t dimensions = dimensions_;
  ForEachRowToWrite(ids, past, moved_rows_, table_.positions, [&](size_t i, Row row) {
    if (!simple) {
      if (Vehicle* vehicle = VehicleOf(row)) vehicle->moved = true;
      given_[row] |= kPosition;
    }
    double* position = &table_.positions[row * dimensions];
    for (size_t axis = 0; axis < dimensions; ++axis)
      position[axis] = positions[i * dimensions + axis];
  });
}

bool RecoveryCopy::writes_to_others() const {
  return std::ranges::any_of(given_, [](uint32_t given) { return (given & kWhole) == 0; });
}

void RecoveryCopy::FillIn(EntityId id, Fields& fields) const {
  if (fields.whole || fields.removed) return;
  const Row row = Find(id);
  if (row == kNoRow) {
    fields.removed = removed_.contains(id);
    return;
  }
  fields.whole = (given_[row] & kWhole) != 0;
  const auto has = [&](uint32_t given) { return (given_[row] & (kWhole | given)) != 0; };
  const auto position = RowOf(table_.positions, row, dimensions_);
  if (fields.center.empty() && has(kPosition)) fields.center = position;
  if (fields.heights.empty() && has(kPosition | kHeight)) fields.heights = position;
  if (!fields.body && has(kFirstField << core::schema::Extras::kBodies.number)) {
    fields.body = table_.extras.bodies.empty() ? std::string_view() : table_.extras.bodies[row];
  }
}

std::vector<EntityId> RecoveryCopy::UsersOf(const std::string& body) const {
  std::vector<EntityId> users;
  for (size_t row = 0; row < table_.extras.bodies.size(); ++row) {
    if (table_.extras.bodies[row] == body) users.push_back(table_.ids[row]);
  }
  return users;
}

Writes RecoveryCopy::TracksAndVehicles() const {
  Writes out;
  WriteTracks(out);
  WriteVehicles(out);
  for (Row row = 0; row < vehicle_numbers_.size(); ++row) {
    if (!vehicles_[vehicle_numbers_[row]].moved) continue;
    out.moves.ids.push_back(table_.ids[row]);
    Append(RowOf(table_.positions, row, dimensions_), out.moves.positions);
  }
  return out;
}

void RecoveryCopy::WriteTracks(Writes& out) const {
  for (const auto& [name, track] : tracks_) out.tracks.push_back(track);
  std::ranges::stable_partition(
      out.tracks, [](const core::TrackDefinition& track) { return track.parent.empty(); });
}

bool RecoveryCopy::WritesBeyond(const RecoveryCopy& state) const {
  for (Row row = 0; row < given_.size(); ++row) {
    if ((given_[row] & kWhole) == 0 && state.Find(table_.ids[row]) == kNoRow) return true;
  }
  return false;
}

Writes RecoveryCopy::ToWrites() const {
  Writes out;
  for (const auto& [name, body] : bodies_) out.bodies.push_back(body);
  WriteTracks(out);
  out.remove_bodies.assign(removed_bodies_.begin(), removed_bodies_.end());
  out.remove_tracks.assign(removed_tracks_.begin(), removed_tracks_.end());
  out.removes.assign(removed_.begin(), removed_.end());
  out.level = level_.ToEdits();

  for (Row row = 0; row < given_.size(); ++row) {
    const EntityId id = table_.ids[row];
    const bool whole = (given_[row] & kWhole) != 0;
    const Vehicle& vehicle = vehicles_[vehicle_numbers_.empty() ? 0 : vehicle_numbers_[row]];
    if (whole) {
      const auto upsert = [&, at = out.upserts.ids.size()](const core::Field& field,
                                                           const auto& column, auto& to) {
        AppendRows(field, RowOf(column, row, field.Width(dimensions_)), at, at + 1, dimensions_,
                   to);
      };
      core::ForEachField(upsert, table_, out.upserts);
    } else if (given_[row] >= kFirstField) {
      WritePatches(row, out);
    }
    if (whole ? vehicle.moved : (given_[row] & kPosition) != 0) {
      out.moves.ids.push_back(id);
      Append(RowOf(table_.positions, row, dimensions_), out.moves.positions);
    }
    if ((given_[row] & kJump) != 0) out.teleports.push_back(id);
  }
  WriteVehicles(out);
  return out;
}

void RecoveryCopy::WritePatches(Row row, Writes& out) const {
  // A position includes the height.
  const uint32_t given = given_[row] & ((given_[row] & kPosition) != 0 ? ~kHeight : ~0U);
  for (uint32_t number = 0; number < kEntityFieldsEnd; ++number) {
    if ((given & kFirstField << number) == 0) continue;
    core::Patch& patch = out.PatchOf(number);
    patch.ids.push_back(table_.ids[row]);
    const auto write = [&](const core::Field& field, const auto& column, auto& to) {
      if (field.number != number) return;
      Append(RowOf(column, row, field.Width(dimensions_)), to);
      PadRows(field, patch.ids.size(), dimensions_, to);
    };
    ForEachReplaced(write, table_, patch);
    write(core::schema::Upserts::kPositions, table_.positions, patch.heights);
    write(core::schema::Upserts::kTags, table_.tags, patch.set_tags);
    write(core::schema::Upserts::kTags, cleared_tags_, patch.clear_tags);
  }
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

void RecoveryCopy::DefineTrack(const core::TrackDefinition& track, const Past* past) {
  removed_tracks_.erase(track.name);
  const auto old = tracks_.find(track.name);
  bool same = old != tracks_.end();
  const auto compare = [&](const core::Field&, const auto& a, const auto& b) { same &= a == b; };
  if (same) core::ForEachField(compare, track, old->second);
  if (same) return;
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

void RecoveryCopy::Locate(const wire::Whereabouts& vehicles) {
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
  }
}

}  // namespace ambit::internal
