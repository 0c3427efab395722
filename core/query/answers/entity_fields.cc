#include "core/query/answers/entity_fields.h"

#include <cstddef>

#include "core/world/snapshot.h"

namespace ambit::core {
namespace {

void AppendTrackFields(const Snapshot& world, const Fields& fields, Row row, AnswerColumns& out) {
  const TrackId id = world.vehicles().track(row);
  const Track* track = id == kNoTrackId ? nullptr : &world.tracks()[id];
  const TrackPlace& place = world.vehicles().place(row);
  if (fields.tracks) out.tracks.push_back(track == nullptr ? "" : track->name());
  if (fields.places) {
    out.track_distances.push_back(place.distance);
    out.crosses.push_back(place.cross);
    out.alongs.push_back(place.along);
    out.offsets.push_back(place.offset);
    const Surface surface = place.on_track ? Surface::kOnTrack : Surface::kOffTrack;
    out.surfaces.push_back(track == nullptr ? Surface::kNoTrack : surface);
  }
  if (fields.line_offsets) {
    out.line_offsets.push_back(track == nullptr ? 0
                                                : place.offset - track->LineOffsetAt(place.along));
  }
}

// `slot_at` and `row_at` are given an index below `count`. Each column calls only the one it needs.
void AppendFields(const Scene& scene, const Fields& fields, size_t count, auto slot_at, auto row_at,
                  AnswerColumns& out) {
  const Snapshot& world = scene.snapshot();
  const EntityExtras& extras = world.extras();
  const int dimensions = scene.dimensions();
  const auto each = [count](bool asked, auto at, auto append) {
    if (!asked) return;
    for (size_t i = 0; i < count; ++i) append(at(i));
  };
  each(fields.positions, slot_at, [&](Slot slot) {
    double* const center = out.positions.Room(dimensions);
    scene.ReadCenter(slot, center);
    out.positions.EndAt(center + dimensions);
  });
  each(fields.radii, slot_at, [&](Slot slot) { out.radii.push_back(world.OwnRadius(slot)); });
  each(fields.tags, slot_at,
       [&](Slot slot) { out.tags.push_back(scene.tree().leaves().tags(slot)); });
  each(fields.velocities, row_at, [&](Row row) {
    double* const velocity = out.velocities.Room(dimensions);
    for (int axis = 0; axis < dimensions; ++axis) velocity[axis] = extras.velocity(row, axis);
    out.velocities.EndAt(velocity + dimensions);
  });
  each(fields.orientations, slot_at,
       [&](Slot slot) { out.orientations.Append(scene.OrientationAt(slot)); });
  each(fields.bodies, row_at, [&](Row row) {
    const Body* body = extras.body(row);
    out.bodies.push_back(body == nullptr ? "" : body->name());
  });
  each(fields.groups, row_at, [&](Row row) { out.groups.push_back(extras.group(row)); });
  each(fields.phases, row_at, [&](Row row) { out.phases.push_back(extras.phase(row)); });
  each(fields.sights, row_at, [&](Row row) { out.sights.push_back(extras.sight(row)); });
  each(fields.visible_ranges, row_at,
       [&](Row row) { out.visible_ranges.push_back(extras.visible_range(row)); });
  each(fields.priorities, row_at, [&](Row row) { out.priorities.push_back(extras.priority(row)); });
  each(fields.concealments, row_at,
       [&](Row row) { out.concealments.push_back(extras.concealment(row)); });
  each(fields.detections, row_at,
       [&](Row row) { out.detections.push_back(extras.detection(row)); });
  each(AsksOfTrack(fields), row_at, [&](Row row) { AppendTrackFields(world, fields, row, out); });
}

}  // namespace

void AppendFieldsOfSlots(const Scene& scene, const Fields& fields, std::span<const Slot> slots,
                         AnswerColumns& out) {
  const Leaves& leaves = scene.tree().leaves();
  AppendFields(
      scene, fields, slots.size(), [slots](size_t i) { return slots[i]; },
      [slots, &leaves](size_t i) { return leaves.row(slots[i]); }, out);
}

void AppendFieldsOfRows(const Scene& scene, const Fields& fields, std::span<const Row> rows,
                        AnswerColumns& out) {
  const Tree& tree = scene.tree();
  AppendFields(
      scene, fields, rows.size(), [rows, &tree](size_t i) { return tree.slot(rows[i]); },
      [rows](size_t i) { return rows[i]; }, out);
}

}  // namespace ambit::core
