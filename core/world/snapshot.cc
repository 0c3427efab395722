#include "core/world/snapshot.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <optional>
#include <utility>
#include <vector>

#include "core/level/level.h"
#include "core/world/entity_rows.h"
#include "core/world/vehicles/traffic.h"

namespace ambit::core {

Snapshot::Snapshot(const WorldSettings& settings)
    : settings_(settings),
      tree_(settings.dimensions),
      extras_(settings.dimensions),
      tracks_(settings.space().mirrored()),
      level_(std::make_shared<const Level>(settings.space())) {}

Slot Snapshot::Find(EntityId id) const {
  const Row row = index_.Find(id);
  return row == kNone ? kNone : tree_.slot(row);
}

double Snapshot::OwnRadius(Slot slot) const {
  if (extras_.has_bodies()) {
    const Row row = tree_.leaves().row(slot);
    if (extras_.body(row) != nullptr) return extras_.own_radius(row);
  }
  return tree_.radius(slot);
}

std::shared_ptr<const Motion> Snapshot::velocities() const {
  if (!extras_.has_velocities()) return nullptr;
  const std::lock_guard lock(derived_.mutex);
  if (derived_.velocities == nullptr) {
    derived_.velocities = std::make_shared<Motion>(tree_, [this](Slot slot, double* velocity) {
      for (int axis = 0; axis < settings_.dimensions; ++axis) {
        velocity[axis] = extras_.velocity(tree_.leaves().row(slot), axis);
      }
    });
  }
  return derived_.velocities;
}

Row Snapshot::RowAfterTravel(const Snapshot& later, Row row) const {
  // An entity keeps its row, unless a version was made by undoing its removal.
  const bool kept =
      row < later.rows() && later.id(row) == id(row) && later.tree_.slot(row) != kNone;
  const Row own = kept ? row : later.FindRow(id(row));
  return own != kNone && later.extras_.jumped_at(own) <= version_ ? own : kNone;
}

std::shared_ptr<const Motion> Snapshot::TravelTo(
    const Snapshot& later, std::span<const std::shared_ptr<const Undo>> undos) const {
  const std::lock_guard lock(derived_.mutex);
  if (derived_.travel != nullptr && derived_.travel_version == later.version_)
    return derived_.travel;
  const auto read = [&](Slot slot, double* travel) {
    const Row row = RowAfterTravel(later, tree_.leaves().row(slot));
    if (row == kNone) return;
    const double* from = tree_.leaves().values(slot);
    const double* to = later.tree_.leaves().values(later.tree_.slot(row));
    for (int axis = 0; axis < settings_.dimensions; ++axis) {
      travel[axis] = to[axis * kLanes] - from[axis * kLanes];
    }
  };
  std::optional<std::vector<Slot>> moved;
  if (std::ranges::find(undos, nullptr) == undos.end()) {
    moved.emplace();
    const auto add = [&](EntityId each) {
      if (const Slot slot = Find(each); slot != kNone) moved->push_back(slot);
    };
    for (const auto& undo : undos) {
      std::ranges::for_each(undo->writes.moves.ids, add);
      std::ranges::for_each(undo->writes.upserts.ids, add);
    }
  }
  derived_.travel = std::make_shared<Motion>(tree_, read, moved);
  derived_.travel_version = later.version_;
  return derived_.travel;
}

const Lineup& Snapshot::lineup(TrackId track, Lineup::Kind kind) const {
  assert(track != kNoTrackId);
  const std::lock_guard lock(derived_.mutex);
  return derived_.lineups.Get(*this, track, kind);
}

// Turning a snapshot into the next version.

void Snapshot::Apply(const Writes& writes, WriteWorkspace& workspace, ThreadPool& pool,
                     UnknownIds& unknown, Changes* changes, std::optional<TrackSet> tracks) {
  ++version_;
  derived_ = Derived();
  clock_ = writes.clock;
  if (changes != nullptr) BeginChanges(writes, *changes);

  // Removals go first here, so that they are noted with the radius that the old body gave.
  for (const EntityId id : writes.removes) {
    if (const Row row = index_.Find(id); row != kNone) {
      Remove(row, changes);
    } else {
      unknown.removes.push_back(id);
    }
  }
  for (const uint64_t owner : writes.remove_owners) {
    extras_.owners().ForEach(owner, [&](Row row) { Remove(row, changes); });
  }
  DefineBodies(writes.bodies);
  Upsert(writes.upserts, writes.owner, changes);
  for (const Patch& patch : writes.patches) ApplyPatch(patch, workspace, pool, unknown, changes);
  Traffic traffic(*this, changes);
  traffic.DefineTracks(writes.tracks, std::move(tracks));
  for (const Placings& placings : writes.placings) traffic.Place(placings, unknown);
  for (const Trail& trail : writes.trails) traffic.Retrace(trail);
  MoveAndSettle(writes.moves, workspace, pool, unknown, changes);
  tracks_.Remove(writes.remove_tracks);
  traffic.Follow(writes, workspace);

  for (const EntityId id : writes.teleports) {
    const Row row = index_.Find(id);
    if (row != kNone && settings_.history > 0) extras_.SetJumpedAt(row, version_);
  }
  for (const std::string& name : writes.remove_bodies) extras_.RemoveBody(name);
}

void Snapshot::BeginChanges(const Writes& writes, Changes& changes) const {
  bool redefines = false;
  for (const BodyDefinition& body : writes.bodies) redefines |= extras_.CountUsers(body.name) > 0;
  for (const TrackDefinition& track : writes.tracks) {
    redefines |= !vehicles_.empty() && tracks_.Find(track.name) != kNoTrackId;
  }
  changes.Begin(*this, redefines, !writes.upserts.ids.empty());
}

void Snapshot::Remove(Row row, Changes* changes) {
  if (changes != nullptr) changes->NoteRemoval(*this, tree_.slot(row));
  index_.Erase(row);
  tree_.Remove(row);
  extras_.Clear(row);
  vehicles_.Clear(row);
}

void Snapshot::DefineBodies(std::span<const BodyDefinition> bodies) {
  bool in_use = false;
  for (const BodyDefinition& body : bodies) {
    in_use = in_use || extras_.CountUsers(body.name) > 0;
    extras_.DefineBody(
        std::make_shared<Body>(body.name, settings_.dimensions, body.centers, body.radii));
  }
  if (!in_use) return;
  for (Row row = 0; row < index_.rows(); ++row) {
    const Body* body = extras_.body(row);
    if (body != nullptr && tree_.radius(tree_.slot(row)) != body->reach()) {
      tree_.SetRadius(tree_.slot(row), body->reach());
    }
  }
}

void Snapshot::Upsert(const Upserts& upserts, uint64_t owner, Changes* changes) {
  index_.Reserve(upserts.ids.size());
  for (size_t i = 0; i < upserts.ids.size(); ++i) {
    index_.PrefetchAfter(upserts.ids, i);
    const auto [row, added] = index_.Insert(upserts.ids[i]);
    const Slot slot = added ? tree_.Add(row, upserts.ids[i]) : tree_.slot(row);
    if (added) {
      if (changes != nullptr) changes->NoteAddition(upserts.ids[i], row);
    } else {
      if (changes != nullptr) {
        changes->NoteWrite(*this, slot, Touched::kMoved | Touched::kEdited);
        changes->NoteTraits(*this, slot);
      }
      extras_.Clear(row);
      vehicles_.Clear(row);
    }
    extras_.SetOwner(row, owner);
    if (added && settings_.history > 0) extras_.SetJumpedAt(row, version_);
    tree_.SetCenter(slot, &upserts.positions[i * settings_.dimensions]);
    tree_.SetRadius(slot, upserts.radii.empty() ? 0 : upserts.radii[i]);
    tree_.SetTags(slot, upserts.tags.empty() ? 0 : upserts.tags[i]);
    tree_.SetFlag(slot, false);
    SetExtras(row, upserts.extras, i);
  }
}

void Snapshot::ApplyPatch(const Patch& patch, WriteWorkspace& workspace, ThreadPool& pool,
                          UnknownIds& unknown, Changes* changes) {
  const bool retags = !patch.tags.empty() || !patch.clear_tags.empty() || !patch.set_tags.empty();
  const bool has_traits = retags || !patch.extras.groups.empty() || !patch.extras.phases.empty() ||
                          !patch.extras.concealments.empty();
  Buffer<Row>& rows = workspace.patched[std::bit_width(patch.ids.size())];
  FindRows(patch.ids, rows, workspace.rows, pool);
  rows = workspace.rows;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] == kNone) {
      unknown.patches.push_back(patch.ids[i]);
      continue;
    }
    const Slot slot = tree_.slot(rows[i]);
    if (changes != nullptr && changes->detailed()) {
      changes->NoteWrite(*this, slot,
                         Touched::kEdited | (patch.heights.empty() ? 0 : Touched::kMoved));
    }
    if (changes != nullptr && has_traits) changes->NoteTraits(*this, slot);
    if (!patch.radii.empty()) SetRadius(slot, patch.radii[i]);
    if (!patch.heights.empty()) SetHeight(slot, &patch.heights[i * settings_.dimensions]);
    SetExtras(rows[i], patch.extras, i);
    if (!retags) continue;
    uint64_t tags = patch.tags.empty() ? tree_.leaves().tags(slot) : patch.tags[i];
    if (!patch.clear_tags.empty()) tags &= ~patch.clear_tags[i];
    if (!patch.set_tags.empty()) tags |= patch.set_tags[i];
    tree_.SetTags(slot, tags);
  }
}

// Leaves the row of each move in the workspace.
void Snapshot::MoveAndSettle(const Moves& moves, WriteWorkspace& workspace, ThreadPool& pool,
                             UnknownIds& unknown, Changes* changes) {
  MoveRows& rows = workspace.moves;
  rows.Find(index_, moves.ids, pool, unknown.moves);
  if (changes != nullptr && changes->detailed()) {
    for (const Row row : rows.Rows()) {
      if (row != kNone) changes->NoteWrite(*this, tree_.slot(row), Touched::kMoved);
    }
  }
  const Points points = moves.WithPositions([](const auto& all) { return Points(all.data()); });
  if (rows.most()) {
    tree_.Settle(workspace.tree, pool,
                 RowCenters{points, rows.in_order() ? std::nullopt : std::optional(rows.Rows())});
  } else {
    tree_.SetCenters(rows.Rows(), points);
    tree_.Settle(workspace.tree, pool);
  }
}

void Snapshot::SetExtras(Row row, const Extras& extras, size_t i) {
  if (!extras.velocities.empty()) {
    extras_.SetVelocity(row, &extras.velocities[i * settings_.dimensions]);
  }
  if (!extras.orientations.empty()) extras_.SetOrientation(row, &extras.orientations[i * 4]);
  if (!extras.groups.empty()) extras_.SetGroup(row, extras.groups[i]);
  if (!extras.phases.empty()) extras_.SetPhase(row, extras.phases[i]);
  if (!extras.sights.empty()) extras_.SetSight(row, extras.sights[i]);
  if (!extras.visible_ranges.empty()) extras_.SetVisibleRange(row, extras.visible_ranges[i]);
  if (!extras.priorities.empty()) extras_.SetPriority(row, extras.priorities[i]);
  if (!extras.concealments.empty()) extras_.SetConcealment(row, extras.concealments[i]);
  if (!extras.detections.empty()) extras_.SetDetection(row, extras.detections[i]);
  if (extras.bodies.empty()) return;
  const Slot slot = tree_.slot(row);
  const double own_radius = OwnRadius(slot);
  extras_.SetBody(row, extras.bodies[i], own_radius);
  const Body* body = extras_.body(row);
  tree_.SetRadius(slot, body != nullptr ? body->reach() : own_radius);
  tree_.SetFlag(slot, body != nullptr);
}

void AppendEntity(const Snapshot& world, Row row, Upserts& out) {
  const Slot slot = world.tree().slot(row);
  const int dimensions = world.tree().dimensions();
  out.ids.push_back(world.id(row));
  out.positions.resize(out.positions.size() + dimensions);
  world.tree().ReadCenter(slot, &out.positions[out.positions.size() - dimensions]);
  out.radii.push_back(world.OwnRadius(slot));
  out.tags.push_back(world.tree().leaves().tags(slot));

  const EntityExtras& from = world.extras();
  Extras& to = out.extras;
  for (int axis = 0; from.has_velocities() && axis < dimensions; ++axis) {
    to.velocities.push_back(from.velocity(row, axis));
  }
  if (from.has_orientations()) {
    const Orientation& turn = from.orientation(row);
    to.orientations.insert(to.orientations.end(), turn.begin(), turn.end());
  }
  if (from.has_bodies()) to.bodies.push_back(from.body(row) ? from.body(row)->name() : "");
  if (!from.groups().empty()) to.groups.push_back(from.group(row));
  if (from.has_phases()) to.phases.push_back(from.phase(row));
  to.sights.push_back(from.sight(row));
  if (from.has_beacons()) to.visible_ranges.push_back(from.visible_range(row));
  if (from.has_priorities()) to.priorities.push_back(from.priority(row));
  if (from.has_concealments()) to.concealments.push_back(from.concealment(row));
  if (from.has_detections()) to.detections.push_back(from.detection(row));
}

void Snapshot::SetHeight(Slot slot, const double* point) {
  Coordinates center;
  tree_.ReadCenter(slot, center.data());
  const auto [first, second] = settings_.ground_axes;
  for (int axis = 0; axis < settings_.dimensions; ++axis) {
    if (axis != first && axis != second) center[axis] = point[axis];
  }
  tree_.SetCenter(slot, center.data());
}

void Snapshot::SetRadius(Slot slot, double radius) {
  const Row row = tree_.leaves().row(slot);
  if (const Body* body = extras_.body(row); body != nullptr) {
    extras_.SetBody(row, body->name(), radius);
  } else {
    tree_.SetRadius(slot, radius);
  }
}

}  // namespace ambit::core
