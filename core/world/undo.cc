// Recording what writes will overwrite, and putting it back.
#include "core/world/undo.h"

#include <algorithm>
#include <cassert>
#include <span>

#include "core/world/entity_rows.h"
#include "core/world/snapshot.h"

namespace ambit::core {
namespace {

constexpr size_t kPrefetchCenters = 16;

// Appends the entity's value of each field that `patch` writes, but for its height.
void AppendPatched(const Snapshot& world, Row row, const Patch& patch, Patch& old) {
  const EntityExtras& from = world.extras();
  const Slot slot = world.tree().slot(row);
  const Extras& given = patch.extras;
  Extras& to = old.extras;
  old.ids.push_back(world.id(row));
  if (!patch.radii.empty()) old.radii.push_back(world.OwnRadius(slot));
  if (!patch.tags.empty() || !patch.clear_tags.empty() || !patch.set_tags.empty()) {
    old.tags.push_back(world.tree().leaves().tags(slot));
  }
  for (int axis = 0; !given.velocities.empty() && axis < world.tree().dimensions(); ++axis) {
    to.velocities.push_back(from.velocity(row, axis));
  }
  if (!given.orientations.empty()) {
    const Orientation& turn = from.orientation(row);
    to.orientations.insert(to.orientations.end(), turn.begin(), turn.end());
  }
  if (!given.bodies.empty()) to.bodies.push_back(from.body(row) ? from.body(row)->name() : "");
  if (!given.groups.empty()) to.groups.push_back(from.group(row));
  if (!given.phases.empty()) to.phases.push_back(from.phase(row));
  if (!given.sights.empty()) to.sights.push_back(from.sight(row));
  if (!given.visible_ranges.empty()) to.visible_ranges.push_back(from.visible_range(row));
  if (!given.priorities.empty()) to.priorities.push_back(from.priority(row));
  if (!given.concealments.empty()) to.concealments.push_back(from.concealment(row));
  if (!given.detections.empty()) to.detections.push_back(from.detection(row));
}

// The ids whose centres or places on tracks the writes may change, other than by upserting.
std::vector<EntityId> MovedIds(const Writes& writes) {
  std::vector<EntityId> ids(writes.moves.ids.begin(), writes.moves.ids.end());
  const auto add = [&ids](const auto& more) { ids.insert(ids.end(), more.begin(), more.end()); };
  add(writes.teleports);
  for (const Patch& patch : writes.patches) {
    if (!patch.heights.empty()) add(patch.ids);
  }
  for (const Placings& placings : writes.placings) add(placings.ids);
  for (const Trail& trail : writes.trails) ids.push_back(trail.id);
  return ids;
}

// Most games move by floats, and their history then takes half the memory.
void NarrowIfExact(Moves& moves) {
  const auto exact = [](double value) { return static_cast<float>(value) == value; };
  if (!std::ranges::all_of(moves.positions, exact)) return;
  moves.positions_f32.Own().assign(moves.positions.begin(), moves.positions.end());
  moves.positions = std::vector<double>();
}

}  // namespace

Undo Snapshot::Record(const Writes& writes, ThreadPool& pool) const {
  assert(Undo::Covers(writes));
  Undo undo{.level = level_};
  Writes& old = undo.writes;
  const auto record_place = [&](Row row) {
    if (const TrackId track = vehicles_.track(row); track != kNoTrackId) {
      undo.vehicles.push_back({id(row), track, vehicles_.place(row)});
    }
  };

  for (const std::vector<EntityId>* ids : {&writes.removes, &writes.upserts.ids}) {
    for (const EntityId each : *ids) {
      const Row row = FindRow(each);
      if (row == kNone) {
        old.removes.push_back(each);
        continue;
      }
      AppendEntity(*this, row, old.upserts);
      record_place(row);
      undo.jumps.push_back({each, extras_.jumped_at(row)});
    }
  }
  for (const Patch& patch : writes.patches) {
    Patch& before = old.patches.emplace_back();
    for (const EntityId each : patch.ids) {
      if (const Row row = FindRow(each); row != kNone) AppendPatched(*this, row, patch, before);
    }
  }
  for (const EntityId each : writes.teleports) {
    if (const Row row = FindRow(each); row != kNone) {
      old.teleports.push_back(each);
      undo.jumps.push_back({each, extras_.jumped_at(row)});
    }
  }

  Buffer<Row> rows;
  FindRows(MovedIds(writes), {}, rows, pool);
  rows.EndAt(std::remove(rows.begin(), rows.end(), kNone));
  std::vector<EntityId>& ids = old.moves.ids.Own();
  ids.resize(rows.size());
  old.moves.positions.resize(rows.size() * settings_.dimensions);
  for (size_t i = 0; i < rows.size(); ++i) {
    tree_.PrefetchCenter(tree_.slot(rows[std::min(i + kPrefetchCenters, rows.size() - 1)]));
    ids[i] = id(rows[i]);
    tree_.ReadCenter(tree_.slot(rows[i]), &old.moves.positions[i * settings_.dimensions]);
    record_place(rows[i]);
  }
  NarrowIfExact(old.moves);
  return undo;
}

void Snapshot::Restore(const Undo& undo, WriteWorkspace& workspace, ThreadPool& pool) {
  // Taken off their tracks first, so that the moves do not drive them.
  for (const EntityId each :
       vehicles_.empty() ? std::span<const EntityId>() : undo.writes.moves.ids) {
    if (const Row row = FindRow(each); row != kNone) vehicles_.Clear(row);
  }
  UnknownIds ignored;
  Apply(undo.writes, workspace, pool, ignored);
  level_ = undo.level;
  for (const auto& [each, track, place] : undo.vehicles) vehicles_.Set(FindRow(each), track, place);
  for (const auto [each, version] : undo.jumps) extras_.SetJumpedAt(FindRow(each), version);
}

}  // namespace ambit::core
