#include "ambit/tick.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cpp/src/access.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/columns.h"
#include "client/cpp/src/query/encode_query.h"
#include "client/cpp/src/random_key.h"
#include "client/cpp/src/tick/begin_change.h"
#include "client/cpp/src/tick/callback_scope.h"
#include "client/cpp/src/tick/tick_data.h"
#include "core/schema/checks.h"

namespace ambit {
namespace {

using core::Field;
using core::Holds;
using internal::Access;
using internal::Append;
using internal::FromCore;
using internal::TickData;
using internal::Watermark;
using internal::Writes;
using Ids = std::span<const EntityId>;
using Kind = Writes::PlacingForm::Kind;
using Columns = core::schema::Upserts;

// A value as a row of its column.
std::span<const double> AsRow(const Point& point) { return point.coordinates(); }
std::span<const double> AsRow(const Quaternion& turn) { return turn.wxyz(); }
template <typename T>
std::span<const T> AsRow(const T& value) {
  return {&value, 1};
}

// The field under the name of one row's value.
Field Singular(Field field) {
  if (field.one != nullptr) field.name = field.one;
  return field;
}

template <typename Real>
Status CheckReals(std::string_view field, std::span<const Real> values, Ids ids) {
  if (values.size() == 1 && core::IsUsable(values[0], core::Sign::kAny)) return {};
  return FromCore(core::CheckReals(field, values, core::Sign::kAny, ids));
}

// Checks what the rows hold, but not how many there are.
template <typename T>
Status CheckRows(const Field& field, std::span<const T> values, Ids ids, size_t dimensions) {
  if constexpr (std::is_same_v<T, double>) {
    return FromCore(core::CheckValues(field, values, static_cast<int>(dimensions), ids));
  } else if constexpr (std::is_same_v<T, float>) {
    return CheckReals(field.name, values, ids);
  } else if constexpr (!core::Number<T>) {
    for (const std::string_view name : values) {
      if (!name.empty()) AMBIT_TRY(FromCore(core::CheckName(field.name, name)));
    }
  }
  return {};
}

Status CheckSize(const Field& field, size_t size, Ids ids, size_t dimensions) {
  if (size == ids.size() * field.Width(dimensions)) return {};
  return FromCore(
      core::CheckSize(field, size, {.dimensions = static_cast<int>(dimensions), .ids = ids}));
}

template <typename T>
Status CheckColumn(Field field, std::span<const T> values, Ids ids, size_t dimensions) {
  field.rows = core::Rows::kEach;
  AMBIT_TRY(CheckSize(field, values.size(), ids, dimensions));
  return CheckRows(field, values, ids, dimensions);
}

// Checks each column that is given. An upsert may be unturned even in a world that cannot turn.
template <typename Table>
Status CheckTable(const Table& table, size_t dimensions) {
  Status status;
  const auto check = [&](const Field& field, const auto& column) {
    if (column.empty() && field.rows != core::Rows::kEach) return;
    if (status.ok()) status = CheckSize(Singular(field), column.size(), table.ids, dimensions);
    if (std::is_same_v<Table, core::Upserts> && internal::IsBlank(field, std::span(column))) return;
    if (status.ok()) status = CheckRows(Singular(field), std::span(column), table.ids, dimensions);
  };
  core::ForEachField(check, table);
  return status;
}

// It is called for every entity of every tick, so a value that is plainly good takes no more calls.
template <typename T>
[[gnu::always_inline]] inline Status CheckValue(const Field& field, const EntityId& id,
                                                const T& value, size_t dimensions) {
  if constexpr (std::is_same_v<T, Point>) {
    if (value.dimensions() != dimensions) [[unlikely]] {
      return internal::Invalid(
          field.one, absl::StrCat("has ", value.dimensions(), " coordinates, but the world has ",
                                  dimensions, " dimensions (id ", id, ")"));
    }
  }
  if constexpr (std::is_same_v<decltype(AsRow(value)), std::span<const double>>) {
    const auto sign = field.holds == Holds::kLength ? core::Sign::kNonNegative : core::Sign::kAny;
    const auto usable = [sign](double real) { return core::IsUsable(real, sign); };
    const bool plain =
        field.holds == Holds::kPoint || field.holds == Holds::kLength ||
        (field.holds == Holds::kOrientation && dimensions == 3 && AsRow(value)[0] != 0);
    if (plain && std::ranges::all_of(AsRow(value), usable)) return {};
  }
  return CheckRows(Singular(field), AsRow(value), {&id, 1}, dimensions);
}

// Whether a member of an Entity was left at its default.
bool IsUnset(const Field& /*field*/, const Point& point) { return point.dimensions() == 0; }
template <typename T>
bool IsUnset(const Field& field, const T& value) {
  return value == core::BlankValue<T>(field, 0);
}

Status CheckTrackName(std::string_view field, std::string_view name, size_t dimensions) {
  if (dimensions < 2) return internal::Invalid(field, "needs 2 dimensions or more");
  return FromCore(core::CheckName(field, name));
}

// Refuses a column unless it has no values, one for all, or one for each id.
Status CheckShared(const char* field, size_t size, Ids ids) {
  return size <= 1 ? Status() : CheckSize({.name = field}, size, ids, 0);
}

template <typename Real>
Status PatchVelocities(Ids ids, std::span<const Real> velocities, TickData& tick) {
  AMBIT_TRY(CheckColumn(Columns::kVelocities, velocities, ids, tick.dimensions));
  core::Patch& patch = tick.writes.PatchOf(Columns::kVelocities.number);
  Append(ids, patch.ids);
  Append(velocities, patch.extras.velocities);
  return {};
}

void AppendDoubles(std::span<const double> positions, Writes::Moves& moves) {
  Append(moves.positions_f32, moves.positions);
  moves.positions_f32.clear();
  Append(positions, moves.positions);
}

// Cancels the patches, placings and moves of `id` so far, and its upserts before row `upserts`.
void CancelEarlier(EntityId id, size_t upserts, TickData& tick) {
  Watermark mark = Watermark::Above(tick.writes, id);
  mark.levels[Watermark::kUpserts] = upserts;
  if (mark.levels != Watermark::Levels()) tick.watermarks.push_back(mark);
}

void PatchTags(EntityId id, uint64_t clear, uint64_t set, Writes& writes) {
  core::Patch& patch = writes.PatchOf(Writes::kTags);
  patch.ids.push_back(id);
  patch.clear_tags.push_back(clear);
  patch.set_tags.push_back(set);
}

// Appends `rows` values from a column that has that many, or one for all, or none for 0.
template <typename T>
void AppendShared(std::span<const T> values, size_t rows, std::vector<double>& column) {
  if (values.size() == rows) {
    Append(values, column);
  } else {
    column.insert(column.end(), rows, values.empty() ? 0.0 : values[0]);
  }
}

template <typename T>
void AddPlacings(Ids ids, std::string_view track, Kind kind, std::span<const T> forward,
                 std::span<const double> across, Writes& writes) {
  Writes::Placings& placings = writes.placings;
  Append(ids, placings.ids);
  placings.forms.insert(placings.forms.end(), ids.size(), writes.FormOf(track, kind));
  AppendShared(forward, ids.size(), placings.forward);
  AppendShared(across, ids.size(), placings.across);
}

// Cancels these ids' moves so far, but for their height. The server applies moves after placings,
// so they would undo a later place on a track.
void CancelMoves(Ids ids, TickData& tick) {
  if (tick.writes.moves.ids.empty()) return;
  Watermark mark;
  mark.levels[Watermark::kGroundOfMoves] = tick.writes.moves.ids.size();
  for (const EntityId id : ids) {
    mark.id = id;
    tick.watermarks.push_back(mark);
  }
}

Result<std::vector<Watch>> AddWatchesTo(TickData& tick, const internal::WatchEdits::Keys& keys,
                                        const WatchSpec& spec, WatchCallbacks callbacks) {
  const size_t before = tick.watch_edits.list.size();
  auto added = tick.watch_edits.Add(keys, spec, std::move(callbacks), tick.dimensions);
  BeginChange(tick, [&](Tick& kept) {
    auto& edits = Access::Data(kept).watch_edits.list;
    edits.insert(edits.end(), tick.watch_edits.list.begin() + before, tick.watch_edits.list.end());
  });
  return added;
}

// Appends without a call, given room that has been checked for.
template <typename T>
[[gnu::always_inline]] inline void PushIntoRoom(T value, std::vector<T>& column) {
  if (column.size() == column.capacity()) __builtin_unreachable();
  column.push_back(value);
}

// Adds a move to a column that has room, if each coordinate is good and `Real` holds it exactly.
template <typename Real, size_t... kAxes>
[[gnu::always_inline]] inline bool AddMoveAs(EntityId id, const double* values,
                                             std::vector<EntityId>& ids, std::vector<Real>& column,
                                             std::index_sequence<kAxes...> /*axes*/) {
  if (ids.size() == ids.capacity() || column.capacity() - column.size() < sizeof...(kAxes) ||
      !((std::abs(values[kAxes]) <= core::kMaxMagnitude &&
         static_cast<Real>(values[kAxes]) == values[kAxes]) &&
        ...)) {
    return false;
  }
  const std::array point = {static_cast<Real>(values[kAxes])...};
  PushIntoRoom(id, ids);
  (PushIntoRoom(point[kAxes], column), ...);
  return true;
}

// Adds a move if it is like nearly all: good, as the tick's others are in type, and within their
// memory. A game may make this call for every entity of every tick.
template <size_t kDimensions>
[[gnu::always_inline]] inline bool AddUsualMove(EntityId id, const Point& position,
                                                TickData& tick) {
  if (position.dimensions() != kDimensions || tick.dimensions != kDimensions) return false;
  constexpr std::make_index_sequence<kDimensions> kAxes;
  Writes::Moves& moves = tick.writes.moves;
  const double* const values = position.coordinates().data();
  return moves.positions.empty() ? AddMoveAs(id, values, moves.ids, moves.positions_f32, kAxes)
                                 : AddMoveAs(id, values, moves.ids, moves.positions, kAxes);
}

[[gnu::noinline]] Status AddAnyMove(EntityId id, const Point& position, TickData& tick) {
  BeginChange(tick, [&](Tick& kept) { return kept.Move(id, position); });
  AMBIT_TRY(CheckValue(Columns::kPositions, id, position, tick.dimensions));
  Writes::Moves& moves = tick.writes.moves;
  moves.ids.push_back(id);
  const auto fits_float = [](double value) { return static_cast<float>(value) == value; };
  if (moves.positions.empty() && std::ranges::all_of(position.coordinates(), fits_float)) {
    Append(position.coordinates(), moves.positions_f32);
  } else {
    AppendDoubles(position.coordinates(), moves);
  }
  return {};
}

}  // namespace

std::shared_ptr<internal::MovesLoan> TickData::LendMoves(Writes::Moves& spare) const {
  constexpr size_t kFewestLent = 256;
  if (writes.moves.ids.size() < kFewestLent || on_loan.exchange(true)) return nullptr;
  return loan = std::make_shared<internal::MovesLoan>(writes.moves, std::move(spare));
}

void TickData::EndLoan(bool keeps_moves) {
  if (loan == nullptr) return;
  keeps_moves ? loan->Copy() : loan->GiveUp(writes.moves);
  loan = nullptr;
  on_loan = false;
}

Tick::Tick(int dimensions) : data_(std::make_unique<TickData>()) {
  data_->dimensions = dimensions;
  if (data_->dimensions < 1 || data_->dimensions > kMaxDimensions) {
    internal::Abort("a Tick has 1 to 16 dimensions, not " + std::to_string(dimensions));
  }
}

Tick::Tick(Tick&&) noexcept = default;
Tick& Tick::operator=(Tick&&) noexcept = default;
Tick::~Tick() = default;

[[gnu::flatten]] Status Tick::Upsert(const Entity& entity) {
  BeginChange(*data_, [&](Tick& kept) { return kept.Upsert(entity); });
  const size_t dimensions = data_->dimensions;
  core::Upserts& upserts = data_->writes.upserts;
  Status status;
  const auto check = [&](const Field& field, const auto& value, const auto& /*column*/) {
    if (!status.ok() || (field.rows != core::Rows::kEach && IsUnset(field, value))) return;
    status = CheckValue(field, entity.id, value, dimensions);
  };
  internal::ForEachValue(check, entity, upserts);
  AMBIT_TRY(status);
  CancelEarlier(entity.id, 0, *data_);
  const auto append = [&, row = upserts.ids.size()](const Field& field, const auto& value,
                                                    auto& column) {
    internal::AppendRows(field, AsRow(value), row, row + 1, dimensions, column);
  };
  internal::ForEachValue(append, entity, upserts);
  return {};
}

[[gnu::flatten]] Status internal::UpsertAll(Tick& tick, const core::Upserts& upserts) {
  BeginChange(Access::Data(tick), [&](Tick& kept) { return UpsertAll(kept, upserts); });
  TickData& data = Access::Data(tick);
  AMBIT_TRY(CheckTable(upserts, data.dimensions));
  for (const EntityId id : upserts.ids) CancelEarlier(id, 0, data);
  const size_t row = data.writes.upserts.ids.size();
  const auto append = [&](const Field& field, const auto& values, auto& column) {
    AppendRows(field, std::span(values), row, row + upserts.ids.size(), data.dimensions, column);
  };
  core::ForEachField(append, upserts, data.writes.upserts);
  return {};
}

template <typename T>
[[gnu::flatten]] Status Tick::SetField(uint32_t number, EntityId id, const T& value) {
  BeginChange(*data_, [&](Tick& kept) { return kept.SetField(number, id, value); });
  using Element = typename decltype(AsRow(value))::value_type;
  using Stored = std::conditional_t<core::Number<Element>, Element, std::string>;
  core::Patch& patch = data_->writes.PatchOf(number);
  Status status;
  const auto set = [&]<typename Held>(const Field& field, std::vector<Held>& column) {
    if constexpr (std::is_same_v<Held, Stored>) {
      if (field.number != number) return;
      status = CheckValue(field, id, value, data_->dimensions);
      if (!status.ok()) return;
      patch.ids.push_back(id);
      for (const Element& element : AsRow(value)) column.emplace_back(element);
    }
  };
  internal::ForEachReplaced(set, patch);
  return status;
}

template Status Tick::SetField(uint32_t, EntityId, const double&);
template Status Tick::SetField(uint32_t, EntityId, const uint32_t&);
template Status Tick::SetField(uint32_t, EntityId, const uint64_t&);
template Status Tick::SetField(uint32_t, EntityId, const Point&);
template Status Tick::SetField(uint32_t, EntityId, const Quaternion&);
template Status Tick::SetField(uint32_t, EntityId, const std::string_view&);

[[gnu::flatten]] Status internal::PatchAll(Tick& tick, const core::Patch& patch) {
  BeginChange(Access::Data(tick), [&](Tick& kept) { return PatchAll(kept, patch); });
  assert(patch.heights.empty());
  AMBIT_TRY(CheckTable(patch, Access::Data(tick).dimensions));
  Writes& writes = Access::Data(tick).writes;
  const auto take = [&](const Field& given, const auto& rows) {
    if (rows.empty()) return;
    core::Patch& own = writes.PatchOf(given.number);
    const auto append = [&](const Field& field, const auto& values, auto& column) {
      if (field.number != given.number) return;
      Append(patch.ids, own.ids);
      Append(values, column);
    };
    ForEachReplaced(append, patch, own);
  };
  ForEachReplaced(take, patch);
  if (patch.tags.empty() && patch.clear_tags.empty() && patch.set_tags.empty()) return {};
  for (size_t row = 0; row < patch.ids.size(); ++row) {
    const auto at = [row](const std::vector<uint64_t>& masks) {
      return masks.empty() ? 0 : masks[row];
    };
    PatchTags(patch.ids[row], patch.tags.empty() ? at(patch.clear_tags) : ~uint64_t{0},
              (at(patch.tags) & ~at(patch.clear_tags)) | at(patch.set_tags), writes);
  }
  return {};
}

void internal::MarkTeleports(Tick& tick, Ids ids) {
  BeginChange(Access::Data(tick), [&](Tick& kept) { return MarkTeleports(kept, ids); });
  Append(ids, Access::Data(tick).writes.teleports);
}

void Tick::Remove(EntityId id) {
  BeginChange(*data_, [&](Tick& kept) { return kept.Remove(id); });
  CancelEarlier(id, data_->writes.upserts.ids.size(), *data_);
  data_->writes.removes.push_back(id);
}

[[gnu::flatten]] Status Tick::Move(EntityId id, const Point& position) {
  TickData& tick = *data_;
  const bool is_plain = tick.loan == nullptr && !internal::CallbackScope::may_be_active();
  if (is_plain && (AddUsualMove<3>(id, position, tick) || AddUsualMove<2>(id, position, tick))) {
    return {};
  }
  return AddAnyMove(id, position, tick);
}

Status Tick::MoveAll(Ids ids, std::span<const double> positions) {
  BeginChange(*data_, [&](Tick& kept) { return kept.MoveAll(ids, positions); });
  AMBIT_TRY(CheckColumn(Columns::kPositions, positions, ids, data_->dimensions));
  Append(ids, data_->writes.moves.ids);
  AppendDoubles(positions, data_->writes.moves);
  return {};
}

Status Tick::MoveAll(Ids ids, std::span<const float> positions) {
  BeginChange(*data_, [&](Tick& kept) { return kept.MoveAll(ids, positions); });
  AMBIT_TRY(CheckColumn(Columns::kPositions, positions, ids, data_->dimensions));
  Writes::Moves& moves = data_->writes.moves;
  Append(ids, moves.ids);
  moves.positions.empty() ? Append(positions, moves.positions_f32)
                          : Append(positions, moves.positions);
  return {};
}

Status Tick::Teleport(EntityId id, const Point& position) {
  AMBIT_TRY(Move(id, position));
  internal::MarkTeleports(*this, {&id, 1});
  return {};
}

Status Tick::SetVelocities(Ids ids, std::span<const double> velocities) {
  BeginChange(*data_, [&](Tick& kept) { return kept.SetVelocities(ids, velocities); });
  return PatchVelocities(ids, velocities, *data_);
}

Status Tick::SetVelocities(Ids ids, std::span<const float> velocities) {
  BeginChange(*data_, [&](Tick& kept) { return kept.SetVelocities(ids, velocities); });
  return PatchVelocities(ids, velocities, *data_);
}

Status Tick::SetOrientations(Ids ids, std::span<const Quaternion> orientations) {
  BeginChange(*data_, [&](Tick& kept) { return kept.SetOrientations(ids, orientations); });
  const std::span<const double> values = internal::ValuesOf(orientations);
  AMBIT_TRY(CheckColumn(Columns::kOrientations, values, ids, data_->dimensions));
  core::Patch& patch = data_->writes.PatchOf(Columns::kOrientations.number);
  Append(ids, patch.ids);
  Append(values, patch.extras.orientations);
  return {};
}

Status Tick::DefineBody(const Body& body) {
  BeginChange(*data_, [&](Tick& kept) { return kept.DefineBody(body); });
  auto definition = internal::CopyFields<core::schema::BodyDefinition, core::BodyDefinition>(body);
  AMBIT_TRY(FromCore(core::CheckBody(definition, static_cast<int>(data_->dimensions))));
  // The server removes bodies last, which would undo this later call.
  std::erase(data_->writes.remove_bodies, body.name);
  data_->writes.bodies.push_back(std::move(definition));
  return {};
}

Status Tick::RemoveBody(std::string_view name) {
  BeginChange(*data_, [&](Tick& kept) { return kept.RemoveBody(name); });
  AMBIT_TRY(FromCore(core::CheckName("name", name)));
  data_->writes.remove_bodies.emplace_back(name);
  return {};
}

void Tick::SetTags(EntityId id, uint64_t tags) {
  BeginChange(*data_, [&](Tick& kept) { return kept.SetTags(id, tags); });
  PatchTags(id, ~uint64_t{0}, tags, data_->writes);
}
void Tick::AddTags(EntityId id, uint64_t tags) {
  BeginChange(*data_, [&](Tick& kept) { return kept.AddTags(id, tags); });
  PatchTags(id, 0, tags, data_->writes);
}
void Tick::RemoveTags(EntityId id, uint64_t tags) {
  BeginChange(*data_, [&](Tick& kept) { return kept.RemoveTags(id, tags); });
  PatchTags(id, tags, 0, data_->writes);
}

Result<Watch> Tick::AddWatch(const WatchSpec& spec, WatchCallbacks callbacks) {
  return AddWatch(internal::RandomKey(), spec, std::move(callbacks));
}

Result<Watch> Tick::AddWatch(WatchKey key, const WatchSpec& spec, WatchCallbacks callbacks) {
  return internal::Only(AddWatches({&key, 1}, spec, std::move(callbacks)));
}

Result<std::vector<Watch>> Tick::AddWatches(const WatchSpec& spec, WatchCallbacks callbacks) {
  return AddWatchesTo(*data_, std::nullopt, spec, std::move(callbacks));
}

Result<std::vector<Watch>> Tick::AddWatches(std::span<const WatchKey> keys, const WatchSpec& spec,
                                            WatchCallbacks callbacks) {
  return AddWatchesTo(*data_, keys, spec, std::move(callbacks));
}

Status Tick::ChangeWatch(const Watch& watch, const WatchSpec& spec) {
  return ChangeWatches({&watch, 1}, spec);
}

Status Tick::ChangeWatches(std::span<const Watch> watches, const WatchSpec& spec) {
  BeginChange(*data_, [&](Tick& kept) { return kept.ChangeWatches(watches, spec); });
  return data_->watch_edits.Change(watches, spec, data_->dimensions);
}

void Tick::DropWatch(const Watch& watch) {
  BeginChange(*data_, [&](Tick& kept) { return kept.DropWatch(watch); });
  data_->watch_edits.Drop(watch);
}

Result<QueryTicket> Tick::Add(const internal::QuerySpec& query) {
  while (std::ranges::binary_search(data_->kept_tickets, data_->next_ticket)) ++data_->next_ticket;
  const uint32_t ticket = data_->next_ticket;
  const auto joins = [&](const core::Query& built) {
    // What a callback asks must outlast Clear(), and so needs bytes of its own.
    return !internal::CallbackScope::active() &&
           data_->batches.Add(built, data_->queries.size(), ticket);
  };
  const auto asked = internal::AppendQuery(query, data_->dimensions, data_->query_bytes, joins);
  AMBIT_TRY(asked.status());
  ++data_->next_ticket;
  if (asked->bytes == 0) return QueryTicket{ticket};
  data_->queries.emplace_back(*asked).ticket = ticket;
  BeginChange(*data_, [&](Tick& kept) {
    kept.data_->query_bytes.PutRaw(
        data_->query_bytes.view().substr(data_->query_bytes.size() - asked->bytes));
    kept.data_->queries.push_back(data_->queries.back());
  });
  return QueryTicket{ticket};
}

void Tick::SetFrame(uint64_t frame) {
  BeginChange(*data_, [&](Tick& kept) { return kept.SetFrame(frame); });
  data_->frame = frame;
}

Status Tick::SetTime(double time) {
  BeginChange(*data_, [&](Tick& kept) { return kept.SetTime(time); });
  AMBIT_TRY(CheckReals("time", AsRow(time), {}));
  data_->time = time;
  return {};
}

void Tick::Clear() {
  data_->EndLoan(/*keeps_moves=*/false);
  data_->writes.Clear();
  data_->watermarks.clear();
  data_->watch_edits.list.clear();
  data_->query_bytes.Truncate(0);
  data_->queries.clear();
  data_->batches.Clear();
  data_->frame.reset();
  data_->time.reset();
  data_->kept_tickets.clear();
  data_->next_ticket = 0;
  if (internal::CallbackScope::active()) data_->from_callbacks.reset();
  if (!data_->from_callbacks) return;

  const TickData& kept = *data_->from_callbacks->data_;
  data_->writes = kept.writes;
  data_->watermarks = kept.watermarks;
  data_->watch_edits = kept.watch_edits;
  if (!kept.queries.empty()) data_->query_bytes.PutRaw(kept.query_bytes.view());
  data_->queries = kept.queries;
  data_->frame = kept.frame;
  data_->time = kept.time;
  for (const internal::AskedQuery& query : kept.queries)
    data_->kept_tickets.push_back(query.ticket);
  std::ranges::sort(data_->kept_tickets);
}

Status Tick::DefineTrack(const Track& track) {
  BeginChange(*data_, [&](Tick& kept) { return kept.DefineTrack(track); });
  AMBIT_TRY(CheckTrackName("name", track.name, data_->dimensions));
  AMBIT_TRY(CheckRows({.name = "parent"}, AsRow(track.parent), {}, 0));
  auto definition =
      internal::CopyFields<core::schema::TrackDefinition, core::TrackDefinition>(track);
  AMBIT_TRY(FromCore(core::CheckTrack(definition)));
  // The server removes tracks last, which would undo this later call.
  std::erase(data_->writes.remove_tracks, track.name);
  data_->writes.tracks.push_back(std::move(definition));
  return {};
}

Status Tick::RemoveTrack(std::string_view name) {
  BeginChange(*data_, [&](Tick& kept) { return kept.RemoveTrack(name); });
  AMBIT_TRY(CheckTrackName("name", name, data_->dimensions));
  data_->writes.remove_tracks.emplace_back(name);
  return {};
}

Status Tick::PutOnTrack(EntityId id, std::string_view track, std::optional<int32_t> lap) {
  return lap ? PutAllOnTrack({&id, 1}, track, {&*lap, 1}) : PutAllOnTrack({&id, 1}, track);
}

Status Tick::PutAllOnTrack(Ids ids, std::string_view track, std::span<const int32_t> laps) {
  BeginChange(*data_, [&](Tick& kept) { return kept.PutAllOnTrack(ids, track, laps); });
  AMBIT_TRY(CheckTrackName("track", track, data_->dimensions));
  AMBIT_TRY(CheckShared("laps", laps.size(), ids));
  AddPlacings(ids, track, laps.empty() ? Kind::kNearest : Kind::kInLap, laps, {}, data_->writes);
  return {};
}

void Tick::TakeOffTrack(EntityId id) {
  BeginChange(*data_, [&](Tick& kept) { return kept.TakeOffTrack(id); });
  AddPlacings<double>({&id, 1}, "", Kind::kNearest, {}, {}, data_->writes);
}

Status Tick::MoveOnTrack(EntityId id, std::string_view track, const TrackPlace& place) {
  const std::span<const double> across = AsRow(place.across);
  return MoveAllOnTrack({&id, 1}, track,
                        place.in_world_units ? AtAlongs(AsRow(place.along), across)
                                             : AtDistances(AsRow(place.distance), across));
}

Status Tick::MoveAllOnTrack(Ids ids, std::string_view track, const TrackPlaces& places) {
  BeginChange(*data_, [&](Tick& kept) { return kept.MoveAllOnTrack(ids, track, places); });
  AMBIT_TRY(CheckTrackName("track", track, data_->dimensions));
  const size_t count = places.in_world_units ? places.alongs.size() : places.distances.size();
  if (count != ids.size()) return CheckSize({.name = "places"}, count, ids, 0);
  const char* across = places.in_world_units ? "offset" : "cross";
  AMBIT_TRY(CheckShared(across, places.across.size(), ids));
  if (places.in_world_units) AMBIT_TRY(CheckReals("along", places.alongs, ids));
  AMBIT_TRY(CheckReals(across, places.across, places.across.size() == count ? ids : Ids()));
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
  internal::MarkTeleports(*this, {&id, 1});
  return {};
}

Status Tick::Teleport(EntityId id, const Point& position, std::string_view track, int32_t lap) {
  AMBIT_TRY(CheckValue(Columns::kPositions, id, position, data_->dimensions));
  AMBIT_TRY(PutOnTrack(id, track, lap));
  return Teleport(id, position);
}

}  // namespace ambit
