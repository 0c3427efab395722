#include "ambit/tick.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "client/cpp/src/checks.h"
#include "client/cpp/src/query/encode_query.h"
#include "client/cpp/src/random_key.h"
#include "client/cpp/src/tick/tick_data.h"
#include "client/cpp/src/tick/track_checks.h"
#include "client/cpp/src/tick/write_checks.h"

namespace ambit {
namespace {

using internal::CheckOrientation;
using internal::CheckPoint;
using internal::CheckPoints;
using internal::CheckTrackName;
using internal::TickData;
using internal::Watermark;
using internal::Writes;
using Kind = Writes::PlacingForm::Kind;

template <typename From, typename To>
void Append(std::span<const From> values, std::vector<To>& column) {
  column.insert(column.end(), values.begin(), values.end());
}

// Appends row number `row` to a column that stays empty for as long as every row is `blank`.
template <typename T>
void AppendSparse(std::span<const T> values, std::span<const T> blank, size_t row,
                  std::vector<T>& column) {
  if (column.empty() && std::ranges::equal(values, blank)) return;
  while (column.size() < row * blank.size()) Append(blank, column);
  Append(values, column);
}

// Appends row number `row` to a column that stays empty for as long as every row is 0.
template <typename T>
void AppendSparse(T value, size_t row, std::vector<T>& column) {
  if (column.empty() && value == 0) return;
  column.resize(row);
  column.push_back(value);
}

template <typename Real>
Status PatchVelocities(std::span<const EntityId> ids, std::span<const Real> velocities,
                       TickData& tick) {
  AMBIT_TRY(CheckPoints("velocities", ids, velocities, tick.dimensions));
  Append(ids, tick.writes.velocity_patches.ids);
  Append(velocities, tick.writes.velocity_patches.values);
  return {};
}

void AppendDoubles(std::span<const double> positions, Writes::Moves& moves) {
  Append<float>(moves.floats, moves.doubles);
  moves.floats.clear();
  Append(positions, moves.doubles);
}

// Cancels the patches, placings and moves of `id` so far, and its upserts before row `upserts`.
void CancelEarlier(EntityId id, size_t upserts, TickData& tick) {
  Watermark mark = Watermark::Above(tick.writes, id);
  mark.levels[Watermark::kUpserts] = upserts;
  if (mark.levels != Watermark::Levels()) tick.watermarks.push_back(mark);
}

template <typename T>
void Patch(EntityId id, T value, Writes::Patches<T>& patches) {
  patches.ids.push_back(id);
  patches.values.push_back(value);
}

Status PatchLength(const char* field, EntityId id, double length,
                   Writes::Patches<double>& patches) {
  AMBIT_TRY(internal::CheckRadii(field, {&length, 1}, {&id, 1}));
  Patch(id, length, patches);
  return {};
}

void PatchTags(EntityId id, uint64_t clear, uint64_t set, Writes::TagPatches& patches) {
  patches.ids.push_back(id);
  patches.clear.push_back(clear);
  patches.set.push_back(set);
}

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

Tick::Tick(int dimensions) : data_(std::make_unique<TickData>()) {
  data_->dimensions = dimensions;
  if (data_->dimensions < 1 || data_->dimensions > kMaxDimensions) {
    internal::Abort("a Tick has 1 to 16 dimensions, not " + std::to_string(dimensions));
  }
}

Tick::Tick(Tick&&) noexcept = default;
Tick& Tick::operator=(Tick&&) noexcept = default;
Tick::~Tick() = default;

Status Tick::Upsert(const Entity& entity) {
  AMBIT_TRY(internal::CheckEntity(entity, data_->dimensions));
  CancelEarlier(entity.id, 0, *data_);
  Writes::Upserts& upserts = data_->writes.upserts;
  const size_t row = upserts.ids.size();
  static constexpr std::array<double, kMaxDimensions> kZeros = {};
  const auto at_rest = std::span(kZeros).first(data_->dimensions);
  const auto velocity = entity.velocity.dimensions() > 0 ? entity.velocity.coordinates() : at_rest;
  const std::string no_body;
  AppendSparse(velocity, at_rest, row, upserts.velocities);
  AppendSparse<double>(entity.orientation.wxyz(), Quaternion().wxyz(), row, upserts.orientations);
  AppendSparse<std::string>({&entity.body, 1}, {&no_body, 1}, row, upserts.bodies);
  AppendSparse(entity.group, row, upserts.groups);
  AppendSparse(entity.phase, row, upserts.phases);
  AppendSparse(entity.sight, row, upserts.sights);
  AppendSparse(entity.visible_range, row, upserts.visible_ranges);
  upserts.ids.push_back(entity.id);
  Append(entity.position.coordinates(), upserts.positions);
  upserts.radii.push_back(entity.radius);
  upserts.tags.push_back(entity.tags);
  return {};
}

void Tick::Remove(EntityId id) {
  CancelEarlier(id, data_->writes.upserts.ids.size(), *data_);
  data_->writes.removes.push_back(id);
}

Status Tick::Move(EntityId id, const Point& position) {
  AMBIT_TRY(CheckPoint("position", id, position, data_->dimensions));
  Writes::Moves& moves = data_->writes.moves;
  moves.ids.push_back(id);
  const auto fits_float = [](double value) { return static_cast<float>(value) == value; };
  if (moves.doubles.empty() && std::ranges::all_of(position.coordinates(), fits_float)) {
    for (const double value : position.coordinates()) {
      moves.floats.push_back(static_cast<float>(value));
    }
  } else {
    AppendDoubles(position.coordinates(), moves);
  }
  return {};
}

Status Tick::MoveAll(std::span<const EntityId> ids, std::span<const double> positions) {
  AMBIT_TRY(CheckPoints("positions", ids, positions, data_->dimensions));
  Append(ids, data_->writes.moves.ids);
  AppendDoubles(positions, data_->writes.moves);
  return {};
}

Status Tick::MoveAll(std::span<const EntityId> ids, std::span<const float> positions) {
  AMBIT_TRY(CheckPoints("positions", ids, positions, data_->dimensions));
  Writes::Moves& moves = data_->writes.moves;
  Append(ids, moves.ids);
  if (moves.doubles.empty()) {
    Append(positions, moves.floats);
  } else {
    Append(positions, moves.doubles);
  }
  return {};
}

Status Tick::Teleport(EntityId id, const Point& position) {
  AMBIT_TRY(Move(id, position));
  data_->writes.teleports.push_back(id);
  return {};
}

Status Tick::SetVelocity(EntityId id, const Point& velocity) {
  AMBIT_TRY(CheckPoint("velocity", id, velocity, data_->dimensions));
  data_->writes.velocity_patches.ids.push_back(id);
  Append(velocity.coordinates(), data_->writes.velocity_patches.values);
  return {};
}

Status Tick::SetVelocities(std::span<const EntityId> ids, std::span<const double> velocities) {
  return PatchVelocities(ids, velocities, *data_);
}

Status Tick::SetVelocities(std::span<const EntityId> ids, std::span<const float> velocities) {
  return PatchVelocities(ids, velocities, *data_);
}

Status Tick::SetOrientation(EntityId id, const Quaternion& orientation) {
  AMBIT_TRY(CheckOrientation("orientation", id, orientation, data_->dimensions));
  data_->writes.orientation_patches.ids.push_back(id);
  Append<double>(orientation.wxyz(), data_->writes.orientation_patches.values);
  return {};
}

Status Tick::SetOrientations(std::span<const EntityId> ids,
                             std::span<const Quaternion> orientations) {
  if (orientations.size() != ids.size()) {
    return internal::Invalid("orientations", "has " + std::to_string(orientations.size()) +
                                                 " values for " + std::to_string(ids.size()) +
                                                 " ids");
  }
  for (size_t i = 0; i < ids.size(); ++i) {
    AMBIT_TRY(CheckOrientation("orientations", ids[i], orientations[i], data_->dimensions));
  }
  Writes::Patches<double>& patches = data_->writes.orientation_patches;
  Append(ids, patches.ids);
  for (const Quaternion& orientation : orientations)
    Append<double>(orientation.wxyz(), patches.values);
  return {};
}

Status Tick::DefineBody(const Body& body) {
  AMBIT_TRY(internal::CheckBody(body, data_->dimensions));
  // The server removes bodies last, which would undo this later call.
  std::erase(data_->writes.remove_bodies, body.name);
  data_->writes.bodies.push_back(body);
  return {};
}

Status Tick::RemoveBody(std::string_view name) {
  AMBIT_TRY(internal::CheckName("name", name));
  data_->writes.remove_bodies.emplace_back(name);
  return {};
}

Status Tick::SetBody(EntityId id, std::string_view name) {
  if (!name.empty()) AMBIT_TRY(internal::CheckName("name", name));
  data_->writes.body_patches.ids.push_back(id);
  data_->writes.body_patches.values.emplace_back(name);
  return {};
}

Status Tick::SetRadius(EntityId id, double radius) {
  return PatchLength("radius", id, radius, data_->writes.radius_patches);
}

void Tick::SetTags(EntityId id, uint64_t tags) {
  PatchTags(id, ~uint64_t{0}, tags, data_->writes.tag_patches);
}

void Tick::AddTags(EntityId id, uint64_t tags) {
  PatchTags(id, 0, tags, data_->writes.tag_patches);
}

void Tick::RemoveTags(EntityId id, uint64_t tags) {
  PatchTags(id, tags, 0, data_->writes.tag_patches);
}

void Tick::SetGroup(EntityId id, uint64_t group) { Patch(id, group, data_->writes.group_patches); }

void Tick::SetPhase(EntityId id, uint32_t phase) { Patch(id, phase, data_->writes.phase_patches); }

Status Tick::SetSight(EntityId id, double sight) {
  return PatchLength("sight", id, sight, data_->writes.sight_patches);
}

Status Tick::SetVisibleRange(EntityId id, double range) {
  return PatchLength("visible_range", id, range, data_->writes.visible_range_patches);
}

Result<Watch> Tick::AddWatch(const WatchSpec& spec, WatchCallbacks callbacks) {
  return AddWatch(internal::RandomKey(), spec, std::move(callbacks));
}

Result<Watch> Tick::AddWatch(WatchKey key, const WatchSpec& spec, WatchCallbacks callbacks) {
  return internal::Only(AddWatches({&key, 1}, spec, std::move(callbacks)));
}

Result<std::vector<Watch>> Tick::AddWatches(const WatchSpec& spec, WatchCallbacks callbacks) {
  return data_->watch_edits.Add(std::nullopt, spec, std::move(callbacks), data_->dimensions);
}

Result<std::vector<Watch>> Tick::AddWatches(std::span<const WatchKey> keys, const WatchSpec& spec,
                                            WatchCallbacks callbacks) {
  return data_->watch_edits.Add(keys, spec, std::move(callbacks), data_->dimensions);
}

Status Tick::ChangeWatch(const Watch& watch, const WatchSpec& spec) {
  return ChangeWatches({&watch, 1}, spec);
}

Status Tick::ChangeWatches(std::span<const Watch> watches, const WatchSpec& spec) {
  return data_->watch_edits.Change(watches, spec, data_->dimensions);
}

void Tick::DropWatch(const Watch& watch) { data_->watch_edits.Drop(watch); }

Result<QueryTicket> Tick::Add(const internal::QuerySpec& query) {
  const auto asked = internal::AppendQuery(query, data_->dimensions, data_->query_bytes);
  AMBIT_TRY(asked.status());
  data_->queries.push_back(*asked);
  return QueryTicket{static_cast<uint32_t>(data_->queries.size() - 1)};
}

void Tick::SetFrame(uint64_t frame) { data_->frame = frame; }

Status Tick::SetTime(double time) {
  AMBIT_TRY(internal::CheckCoordinates("time", std::span<const double>(&time, 1)));
  data_->time = time;
  return {};
}

void Tick::Clear() {
  data_->writes.Clear();
  data_->watermarks.clear();
  data_->watch_edits.list.clear();
  data_->query_bytes.Truncate(0);
  data_->queries.clear();
  data_->frame.reset();
  data_->time.reset();
}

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
