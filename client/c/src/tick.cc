#include "ambit/c/tick.h"

#include <string>
#include <utility>

#include "client/c/src/entity_columns.h"
#include "client/c/src/field_reader.h"
#include "client/c/src/handles.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/tick/track_checks.h"

namespace ambit::c {
namespace {

std::span<const double> ReadPositions(FieldReader& in, std::span<const EntityId> ids,
                                      size_t dimensions) {
  const auto positions = in.Array<double>(AMBIT_POSITION, ids.size() * dimensions);
  Check(internal::CheckCoordinates("position", positions, ids));
  return positions;
}

void Upsert(FieldReader& in, size_t dimensions, Tick& tick) {
  const EntityColumns columns(in, dimensions);
  const auto positions = ReadPositions(in, columns.ids, dimensions);
  in.Finish();
  columns.CheckValues(/*is_upsert=*/true);
  Entity entity;
  for (size_t row = 0; row < columns.ids.size(); ++row) {
    entity.id = columns.ids[row];
    entity.position = positions.subspan(row * dimensions, dimensions);
    entity.radius = columns.radii[row];
    entity.tags = columns.tags[row];
    entity.group = columns.groups[row];
    entity.phase = columns.phases[row];
    entity.sight = columns.sights[row];
    entity.visible_range = columns.visible_ranges[row];
    if (!columns.velocities.empty()) entity.velocity = columns.velocity(row);
    if (!columns.orientations.empty()) entity.orientation = columns.orientation(row);
    if (!columns.bodies.empty()) entity.body = columns.body(row);
    Check(tick.Upsert(entity));
  }
}

void Set(FieldReader& in, size_t dimensions, Tick& tick) {
  const EntityColumns columns(in, dimensions);
  const std::span<const EntityId> ids = columns.ids;
  const SharedColumn<uint64_t> added_tags(in, AMBIT_ADD_TAGS, ids.size());
  const SharedColumn<uint64_t> removed_tags(in, AMBIT_REMOVE_TAGS, ids.size());
  columns.CheckValues(/*is_upsert=*/false);

  // The moves go first, because only they can still be refused.
  const auto move = [&](auto positions) {
    in.Finish();
    Check(tick.MoveAll(ids, positions));
  };
  if (in.HasType(AMBIT_POSITION, AMBIT_TYPE_F32)) {
    move(in.Array<float>(AMBIT_POSITION, ids.size() * dimensions));
  } else if (in.Has(AMBIT_POSITION)) {
    move(in.Array<double>(AMBIT_POSITION, ids.size() * dimensions));
  } else {
    in.Finish();
  }

  const auto each = [&](const auto& column, auto patch) {
    if (column.empty()) return;
    for (size_t row = 0; row < ids.size(); ++row) patch(ids[row], row);
  };
  const auto copy = [&](const auto& column, auto set) {
    each(column, [&](EntityId id, size_t row) { static_cast<void>((tick.*set)(id, column[row])); });
  };
  copy(columns.radii, &Tick::SetRadius);
  copy(columns.tags, &Tick::SetTags);
  copy(added_tags, &Tick::AddTags);
  copy(removed_tags, &Tick::RemoveTags);
  copy(columns.groups, &Tick::SetGroup);
  copy(columns.phases, &Tick::SetPhase);
  copy(columns.sights, &Tick::SetSight);
  copy(columns.visible_ranges, &Tick::SetVisibleRange);
  if (!columns.velocities.empty()) Check(tick.SetVelocities(ids, columns.velocities));
  each(columns.orientations,
       [&](EntityId id, size_t row) { Check(tick.SetOrientation(id, columns.orientation(row))); });
  each(columns.bodies,
       [&](EntityId id, size_t row) { Check(tick.SetBody(id, columns.body(row))); });
}

void TeleportToPlaces(FieldReader& in, std::span<const EntityId> ids, Tick& tick) {
  const std::string track = in.Text(AMBIT_TRACK);
  const TrackPlaces places = in.Places();
  in.Finish();
  if (const size_t count = internal::CountOf(places); count != ids.size()) {
    FieldReader::RefuseSize(places.in_world_units ? AMBIT_ALONG : AMBIT_TRACK_DISTANCE, count,
                            std::to_string(ids.size()));
  }
  const SharedColumn<double> across(in, places.in_world_units ? AMBIT_OFFSET : AMBIT_CROSS,
                                    ids.size());
  Check(internal::CheckPlaces(places, ids));
  for (size_t row = 0; row < ids.size(); ++row) {
    Check(tick.Teleport(ids[row], track,
                        places.in_world_units ? AtAlong(places.alongs[row], across[row])
                                              : AtDistance(places.distances[row], across[row])));
  }
}

void Teleport(FieldReader& in, size_t dimensions, Tick& tick) {
  const auto ids = in.Array<EntityId>(AMBIT_ID);
  const bool on_track = in.Has(AMBIT_TRACK) || in.Has(AMBIT_LAP);
  if (on_track && !in.Has(AMBIT_POSITION)) return TeleportToPlaces(in, ids, tick);
  const auto positions = ReadPositions(in, ids, dimensions);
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

void SetClock(FieldReader& in, Tick& tick) {
  const auto frame = in.Maybe<uint64_t>(AMBIT_FRAME);
  const auto time = in.Maybe<double>(AMBIT_TIME);
  in.Finish();
  if (time) Check(tick.SetTime(*time));
  if (frame) tick.SetFrame(*frame);
}

void Write(int32_t kind, FieldReader& in, size_t dimensions, Tick& tick) {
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
      return Upsert(in, dimensions, tick);
    case AMBIT_WRITE_REMOVE:
      return call_for_each(&Tick::Remove);
    case AMBIT_WRITE_SET:
      return Set(in, dimensions, tick);
    case AMBIT_WRITE_TELEPORT:
      return Teleport(in, dimensions, tick);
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
    Write(kind, in, held.dimensions, held.tick);
  });
}
