#include "ambit/c/tick.h"

#include <algorithm>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "client/c/src/field_reader.h"
#include "client/c/src/handles.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/tick/tick_data.h"
#include "core/base/checks.h"

namespace ambit::c {
namespace {

using Ids = std::span<const EntityId>;

// A value for each entity, or one for all, or none if it is not given.
template <typename T>
struct SharedColumn {
  SharedColumn(FieldReader& in, ambit_key key, size_t rows) : values(in.ArrayOrNone<T>(key)) {
    if (in.Has(key) && values.size() != 1 && values.size() != rows) {
      FieldReader::RefuseSize(key, values.size(), "1 or " + std::to_string(rows));
    }
  }

  T operator[](size_t row) const { return values[values.size() == 1 ? 0 : row]; }

  std::span<const T> values;
};

template <typename Real>
void CheckPoints(std::string_view field, std::span<const Real> values, Ids ids) {
  Check(internal::FromCore(core::CheckReals(field, values, core::Sign::kAny, ids)));
}

// Only bodies may have indexes.
void ReadNames(FieldReader& in, ambit_key key, size_t rows, std::vector<std::string>& column) {
  const std::vector<std::string_view> names = in.Texts(key);
  const bool indexed = key == AMBIT_BODY && in.Has(AMBIT_BODY_INDEX);
  const SharedColumn<uint32_t> indexes(in, indexed ? AMBIT_BODY_INDEX : 0, rows);
  if (!indexed && names.size() != 1 && names.size() != rows) {
    FieldReader::RefuseSize(key, names.size(), "1 or " + std::to_string(rows));
  }
  for (const std::string_view name : names) {
    if (!name.empty()) Check(internal::FromCore(core::CheckName(ambit_key_name(key), name)));
  }
  for (size_t row = 0; row < rows; ++row) {
    const size_t index = !indexes.values.empty() ? indexes[row] : names.size() == 1 ? 0 : row;
    if (index >= names.size()) {
      Refuse("body_index", std::to_string(index) + " is past the last name");
    }
    column.emplace_back(names[index]);
  }
}

// Gives the empty `column` a row for each entity. Inlining it for every field takes a minute to
// compile.
template <typename T>
[[gnu::noinline]] void ReadColumn(FieldReader& in, const core::Field& field, size_t rows,
                                  size_t dimensions, std::vector<T>& column) {
  if constexpr (std::is_same_v<T, std::string>) {
    ReadNames(in, field.key, rows, column);
  } else if (field.holds < core::Holds::kPoint) {
    const auto values = SharedColumn<T>(in, field.key, rows).values;
    values.size() == 1 ? column.assign(rows, values[0])
                       : column.assign(values.begin(), values.end());
  } else if constexpr (std::is_same_v<T, double>) {
    const auto values = field.holds == core::Holds::kOrientation ? in.Quaternions(field.key)
                                                                 : in.Array<double>(field.key);
    if (const size_t size = rows * field.Width(dimensions); values.size() != size) {
      FieldReader::RefuseSize(field.key, values.size(), std::to_string(size));
    }
    column.assign(values.begin(), values.end());
  }
}

void Upsert(FieldReader& in, ambit_tick& held) {
  const size_t rows = in.Array<EntityId>(AMBIT_ID).size();
  const auto read = [&](const core::Field& field, auto& column) {
    column.clear();
    if (field.rows != core::Rows::kEach && !in.Has(field.key)) return;
    ReadColumn(in, field, rows, held.dimensions, column);
  };
  core::ForEachField(read, held.upserts);
  in.Finish();
  Check(internal::UpsertAll(held.tick, held.upserts));
}

// Positions and velocities change in every tick, so they go to the tick with no copy between.
template <typename Real>
[[gnu::flatten]] void Set(FieldReader& in, ambit_tick& held) {
  const Ids ids = in.Array<EntityId>(AMBIT_ID);
  const size_t size = ids.size() * held.dimensions;
  bool patches = false;
  const auto read = [&](const core::Field& field, auto& column) {
    column.clear();
    if (field.key == AMBIT_ID || field.key == AMBIT_VELOCITY || !in.Has(field.key)) return;
    ReadColumn(in, field, ids.size(), held.dimensions, column);
    patches = true;
  };
  core::ForEachField(read, held.patch);
  const SharedColumn<uint64_t> added(in, AMBIT_ADD_TAGS, ids.size());
  const SharedColumn<uint64_t> removed(in, AMBIT_REMOVE_TAGS, ids.size());
  std::span<const Real> positions;
  std::span<const double> velocities;
  if (in.Has(AMBIT_POSITION)) positions = in.Array<Real>(AMBIT_POSITION, size);
  if (in.Has(AMBIT_VELOCITY)) velocities = in.Array<double>(AMBIT_VELOCITY, size);
  in.Finish();

  // Only the first write may be refused, so the values of the later ones are checked before it.
  if (!velocities.empty()) CheckPoints("velocity", velocities, ids);
  if (patches) {
    CheckPoints("positions", positions, ids);
    held.patch.ids.assign(ids.begin(), ids.end());
    Check(internal::PatchAll(held.tick, held.patch));
  }
  if (!positions.empty()) Check(held.tick.MoveAll(ids, positions));
  if (!velocities.empty()) Check(held.tick.SetVelocities(ids, velocities));
  for (size_t row = 0; !added.values.empty() && row < ids.size(); ++row) {
    held.tick.AddTags(ids[row], added[row]);
  }
  for (size_t row = 0; !removed.values.empty() && row < ids.size(); ++row) {
    held.tick.RemoveTags(ids[row], removed[row]);
  }
}

void TeleportToPlaces(FieldReader& in, Ids ids, Tick& tick) {
  const std::string track = in.Text(AMBIT_TRACK);
  const TrackPlaces places = in.Places();
  in.Finish();
  Check(tick.MoveAllOnTrack(ids, track, places));
  internal::MarkTeleports(tick, ids);
}

void Teleport(FieldReader& in, size_t dimensions, Tick& tick) {
  const auto ids = in.Array<EntityId>(AMBIT_ID);
  const bool on_track = in.Has(AMBIT_TRACK) || in.Has(AMBIT_LAP);
  if (on_track && !in.Has(AMBIT_POSITION)) return TeleportToPlaces(in, ids, tick);
  const auto positions = in.Array<double>(AMBIT_POSITION, ids.size() * dimensions);
  CheckPoints("position", positions, ids);
  const std::string track = on_track ? in.Text(AMBIT_TRACK) : "";
  if (on_track && !in.Has(AMBIT_LAP)) Refuse("lap", "is missing");
  const SharedColumn<int32_t> laps(in, AMBIT_LAP, ids.size());
  in.Finish();
  for (size_t row = 0; row < ids.size(); ++row) {
    const Point position = positions.subspan(row * dimensions, dimensions);
    Check(on_track ? tick.Teleport(ids[row], position, track, laps[row])
                   : tick.Teleport(ids[row], position));
  }
}

Track ReadTrack(FieldReader& in) {
  return {.name = in.Text(AMBIT_NAME),
          .points = in.RealsOrNone(AMBIT_POINTS),
          .bezier = in.RealsOrNone(AMBIT_BEZIER),
          .left = in.RealsOrNone(AMBIT_LEFT),
          .right = in.RealsOrNone(AMBIT_RIGHT),
          .open = in.Flag(AMBIT_OPEN),
          .spacing = in.Maybe<double>(AMBIT_SPACING).value_or(0),
          .racing_line = in.RealsOrNone(AMBIT_RACING_LINE),
          .parent = in.TextOrNone(AMBIT_PARENT),
          .parent_alongs = in.RealsOrNone(AMBIT_PARENT_ALONGS)};
}

Geometry ReadGeometry(FieldReader& in) {
  const auto triangles = in.ArrayOrNone<uint32_t>(AMBIT_TRIANGLES);
  return {.name = in.Text(AMBIT_NAME),
          .vertices = in.RealsOrNone(AMBIT_VERTICES),
          .triangles = {triangles.begin(), triangles.end()},
          .heights = in.RealsOrNone(AMBIT_HEIGHTS),
          .columns = in.Maybe<uint32_t>(AMBIT_COLUMNS).value_or(0),
          .cell = in.Maybe<double>(AMBIT_CELL).value_or(0),
          .half_extents = in.RealsOrNone(AMBIT_HALF_EXTENTS),
          .corners = in.RealsOrNone(AMBIT_POINTS),
          .height = in.RealsOrNone(AMBIT_HEIGHT),
          .flipped = in.Flag(AMBIT_FLIPPED)};
}

void WriteObstacles(FieldReader& in, core::Obstacles core::LevelEdit::* table, ambit_tick& held) {
  // By the column's number.
  constexpr std::array<ambit_key, 8> kKeys = {
      0,           AMBIT_ID,   AMBIT_GEOMETRY, AMBIT_POSITION, AMBIT_ORIENTATION,
      AMBIT_SCALE, AMBIT_TAGS, AMBIT_PHASE};
  const size_t rows = in.Array<EntityId>(AMBIT_ID).size();
  core::LevelEdit edit;
  const auto read = [&](core::Field field, auto& column) {
    field.key = kKeys.at(field.number);
    if (in.Has(field.key)) ReadColumn(in, field, rows, held.dimensions, column);
  };
  core::ForEachField(read, edit.*table);
  in.Finish();
  Check(internal::EditLevel(held.tick, std::move(edit)));
}

void SetClock(FieldReader& in, Tick& tick) {
  const auto frame = in.Maybe<uint64_t>(AMBIT_FRAME);
  const auto time = in.Maybe<double>(AMBIT_TIME);
  in.Finish();
  if (time) Check(tick.SetTime(*time));
  if (frame) tick.SetFrame(*frame);
}

void Write(int32_t kind, FieldReader& in, ambit_tick& held) {
  Tick& tick = held.tick;
  const auto ids = [&] { return in.Array<EntityId>(AMBIT_ID); };
  // Makes one call of the tick, once its arguments have been read.
  const auto call = [&](auto write, const auto&... arguments) {
    in.Finish();
    Check((tick.*write)(arguments...));
  };
  const auto call_for_each = [&](auto write) {
    const std::span<const EntityId> all = ids();
    in.Finish();
    for (const EntityId id : all) (tick.*write)(id);
  };
  switch (kind) {
    case AMBIT_WRITE_UPSERT:
      return Upsert(in, held);
    case AMBIT_WRITE_REMOVE:
      return call_for_each(&Tick::Remove);
    case AMBIT_WRITE_SET:
      return in.HasType(AMBIT_POSITION, AMBIT_TYPE_F32) ? Set<float>(in, held)
                                                        : Set<double>(in, held);
    case AMBIT_WRITE_TELEPORT:
      return Teleport(in, held.dimensions, tick);
    case AMBIT_WRITE_PUT_ON_TRACK:
      return call(&Tick::PutAllOnTrack, ids(), in.Text(AMBIT_TRACK),
                  in.ArrayOrNone<int32_t>(AMBIT_LAP));
    case AMBIT_WRITE_MOVE_ON_TRACK:
      return call(&Tick::MoveAllOnTrack, ids(), in.Text(AMBIT_TRACK), in.Places());
    case AMBIT_WRITE_TAKE_OFF_TRACK:
      return call_for_each(&Tick::TakeOffTrack);
    case AMBIT_WRITE_DEFINE_BODY:
      return call(&Tick::DefineBody, Body{in.Text(AMBIT_NAME), in.RealsOrNone(AMBIT_CENTER),
                                          in.RealsOrNone(AMBIT_RADIUS)});
    case AMBIT_WRITE_REMOVE_BODY:
      return call(&Tick::RemoveBody, in.Text(AMBIT_NAME));
    case AMBIT_WRITE_DEFINE_TRACK:
      return call(&Tick::DefineTrack, ReadTrack(in));
    case AMBIT_WRITE_REMOVE_TRACK:
      return call(&Tick::RemoveTrack, in.Text(AMBIT_NAME));
    case AMBIT_WRITE_DEFINE_GEOMETRY:
      return call(&Tick::DefineGeometry, ReadGeometry(in));
    case AMBIT_WRITE_REMOVE_GEOMETRY:
      return call(&Tick::RemoveGeometry, in.Text(AMBIT_NAME));
    case AMBIT_WRITE_SET_HEIGHTS:
      return call(&Tick::SetHeights, in.Text(AMBIT_GEOMETRY), in.One<uint32_t>(AMBIT_COLUMN),
                  in.One<uint32_t>(AMBIT_ROW), in.One<uint32_t>(AMBIT_COLUMNS),
                  in.Array<double>(AMBIT_HEIGHTS));
    case AMBIT_WRITE_UPSERT_OBSTACLE:
      return WriteObstacles(in, &core::LevelEdit::upserts, held);
    case AMBIT_WRITE_SET_OBSTACLE:
      return WriteObstacles(in, &core::LevelEdit::patch, held);
    case AMBIT_WRITE_REMOVE_OBSTACLE:
      return call_for_each(&Tick::RemoveObstacle);
    case AMBIT_WRITE_CLOCK:
      return SetClock(in, tick);
    default:
      RefuseKind(kind);
  }
}

}  // namespace
}  // namespace ambit::c

using namespace ambit::c;

void ambit_heading(double radians, double* wxyz) {
  std::ranges::copy(ambit::Quaternion::FromHeading(radians).wxyz(), wxyz);
}

ambit_code ambit_tick_new(int32_t dimensions, ambit_tick** tick) {
  return Guard([&] {
    ambit_tick*& made = Output(tick, "tick");
    if (dimensions < 1 || std::cmp_greater(dimensions, ambit::kMaxDimensions)) {
      Refuse("dimensions", std::to_string(dimensions) + " is not from 1 to 16");
    }
    made = new ambit_tick{ambit::Tick(dimensions), static_cast<size_t>(dimensions)};
  });
}

void ambit_tick_free(ambit_tick* tick) { delete tick; }

ambit_code ambit_tick_clear(ambit_tick* tick) {
  return Guard([&] { Require(tick, "tick").tick.Clear(); });
}

ambit_code ambit_tick_write(ambit_tick* tick, int32_t kind, const ambit_field* fields,
                            size_t count) {
  return Guard([&] {
    ambit_tick& held = Require(tick, "tick");
    FieldReader in(fields, count);
    Write(kind, in, held);
  });
}
