// Turning a snapshot into the next version.
#include "core/world/snapshot.h"

namespace ambit::core {

void Snapshot::Apply(const Writes& writes, WriteWorkspace& workspace, ThreadPool& pool,
                     UnknownIds& unknown) {
  ++version_;
  motions_ = Motions();
  clock_ = writes.clock;

  DefineBodies(writes.bodies);
  for (const EntityId id : writes.removes) {
    if (const Row row = index_.Erase(id); row != kNone) {
      tree_.Remove(row);
      extras_.Clear(row);
    } else {
      unknown.removes.push_back(id);
    }
  }
  Upsert(writes.upserts);
  for (const Patch& patch : writes.patches) ApplyPatch(patch, unknown);

  const Moves& moves = writes.moves;
  if (FindAll(moves.ids, workspace.slots, pool) > 0) {
    for (size_t i = 0; i < moves.ids.size(); ++i) {
      if (workspace.slots[i] == kNone) unknown.moves.push_back(moves.ids[i]);
    }
  }
  tree_.SetCenters(workspace.slots, moves.positions.data(), workspace.tree, pool);

  for (const EntityId id : writes.teleports) {
    const Row row = index_.Find(id);
    if (row != kNone && settings_.history > 0) extras_.SetJumpedAt(row, version_);
  }
  for (const std::string& name : writes.remove_bodies) extras_.RemoveBody(name);
  tree_.Settle(workspace.tree, pool);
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

void Snapshot::Upsert(const Upserts& upserts) {
  index_.Reserve(upserts.ids.size());
  for (size_t i = 0; i < upserts.ids.size(); ++i) {
    index_.PrefetchAfter(upserts.ids, i);
    const auto [row, added] = index_.Insert(upserts.ids[i]);
    const Slot slot = added ? tree_.Add(row, upserts.ids[i]) : tree_.slot(row);
    if (!added) extras_.Clear(row);
    if (added && settings_.history > 0) extras_.SetJumpedAt(row, version_);
    tree_.SetCenter(slot, &upserts.positions[i * settings_.dimensions]);
    tree_.SetRadius(slot, upserts.radii.empty() ? 0 : upserts.radii[i]);
    tree_.SetTags(slot, upserts.tags.empty() ? 0 : upserts.tags[i]);
    SetExtras(slot, upserts.extras, i);
  }
}

void Snapshot::ApplyPatch(const Patch& patch, UnknownIds& unknown) {
  const bool retags = !patch.tags.empty() || !patch.clear_tags.empty() || !patch.set_tags.empty();
  for (size_t i = 0; i < patch.ids.size(); ++i) {
    index_.PrefetchAfter(patch.ids, i);
    const Slot slot = Find(patch.ids[i]);
    if (slot == kNone) {
      unknown.patches.push_back(patch.ids[i]);
      continue;
    }
    if (!patch.radii.empty()) SetRadius(slot, patch.radii[i]);
    SetExtras(slot, patch.extras, i);
    if (!retags) continue;
    uint64_t tags = patch.tags.empty() ? tree_.leaves().tags(slot) : patch.tags[i];
    if (!patch.clear_tags.empty()) tags &= ~patch.clear_tags[i];
    if (!patch.set_tags.empty()) tags |= patch.set_tags[i];
    tree_.SetTags(slot, tags);
  }
}

void Snapshot::SetExtras(Slot slot, const Extras& extras, size_t i) {
  const Row row = tree_.leaves().row(slot);
  if (!extras.velocities.empty()) {
    extras_.SetVelocity(row, &extras.velocities[i * settings_.dimensions]);
  }
  if (!extras.orientations.empty()) extras_.SetOrientation(row, &extras.orientations[i * 4]);
  if (extras.bodies.empty()) return;
  const double own_radius = OwnRadius(slot);
  extras_.SetBody(row, extras.bodies[i], own_radius);
  const Body* body = extras_.body(row);
  tree_.SetRadius(slot, body != nullptr ? body->reach() : own_radius);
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
