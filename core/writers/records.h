// Entities as whole records, and the fields that a tick wrote to each.
#pragma once

#include <span>

#include "absl/status/status.h"
#include "core/schema/field_set.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// Appends an entity and its place on a track. `out` must have rows of no other version.
void AppendRecord(const Snapshot& world, Row row, Records& out);

// An error starts with the field.
absl::Status CheckRemembered(const Remembered& remembered, int dimensions);

// Calls `visit(Row, FieldSet)` for each write but the upserts and removes that made `world`.
// `moved` has the row of each move, or kNone.
void ForEachWritten(const Snapshot& world, const Writes& writes, std::span<const Row> moved,
                    auto&& visit) {
  const auto by_id = [&](EntityId id, FieldSet set) {
    if (const Row row = world.FindRow(id); row != kNone) visit(row, set);
  };
  for (const Patch& patch : writes.patches) ForEachPatched(patch, by_id);
  for (const Placings& placings : writes.placings) {
    const uint32_t ground = CountPlaces(placings.places) > 0 ? FieldSet::kGround : 0;
    for (const EntityId id : placings.ids) by_id(id, {FieldSet::kPlace | ground});
  }
  for (const Row row : moved) {
    if (row != kNone) visit(row, FieldSet{FieldSet::kCenter});
  }
  if (world.vehicles().empty()) return;
  const auto drive = [&](EntityId id) {
    const Row row = world.FindRow(id);
    if (row != kNone && world.vehicles().track(row) != kNoTrackId)
      visit(row, FieldSet{FieldSet::kGround});
  };
  for (const Trail& trail : writes.trails) drive(trail.id);
  for (const EntityId id : writes.teleports) drive(id);
}

}  // namespace ambit::core
