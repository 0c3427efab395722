#include "core/world/snapshot.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"

namespace ambit::core {
namespace {

constexpr size_t kParallelIds = 8192;
constexpr size_t kPrefetchIds = 12;

}  // namespace

Slot Snapshot::Find(EntityId id) const {
  const Row row = index_.Find(id);
  return row == kNone ? kNone : tree_.slot(row);
}

void Snapshot::FindAll(std::span<const EntityId> ids, Buffer<Slot>& slots, ThreadPool& pool) const {
  slots.resize(ids.size());
  pool.ParallelFor(ids.size(), kParallelIds, [&](size_t begin, size_t end, int /*worker*/) {
    // Rows first and slots after, so that neither loop waits on its own cache misses. A guess is
    // tried only while guesses are working, since a wrong one is a miss of its own.
    Row guess = 0;
    bool in_order = true;
    for (size_t i = begin; i < end; ++i) {
      Row row = guess;
      if (!in_order || !index_.Had(row, ids[i]) || tree_.slot(row) == kNone) {
        index_.Prefetch(ids[std::min(i + kPrefetchIds, end - 1)]);
        row = index_.Find(ids[i]);
        in_order = row == guess;
      }
      slots[i] = row;
      guess = row + 1;
    }
    for (size_t i = begin; i < end; ++i) {
      if (slots[i] != kNone) slots[i] = tree_.slot(slots[i]);
    }
  });
}

size_t Snapshot::SizeAfter(const Writes& writes) const {
  const absl::flat_hash_set<EntityId> added(writes.upserts.ids.begin(), writes.upserts.ids.end());
  const absl::flat_hash_set<EntityId> removed(writes.removes.begin(), writes.removes.end());
  size_t size = tree_.size();
  for (const EntityId id : added) size += Find(id) == kNone ? 1 : 0;
  for (const EntityId id : removed) size -= Find(id) != kNone && !added.contains(id) ? 1 : 0;
  return size;
}

void Snapshot::Apply(const Writes& writes, WriteWorkspace& workspace, ThreadPool& pool,
                     UnknownIds& unknown) {
  for (const EntityId id : writes.removes) {
    if (const Row row = index_.Erase(id); row != kNone) {
      tree_.Remove(row);
    } else {
      unknown.removes.push_back(id);
    }
  }
  Upsert(writes.upserts);
  for (const Patch& patch : writes.patches) ApplyPatch(patch, unknown);

  const Moves& moves = writes.moves;
  FindAll(moves.ids, workspace.slots, pool);
  for (size_t i = 0; i < moves.ids.size(); ++i) {
    if (workspace.slots[i] == kNone) unknown.moves.push_back(moves.ids[i]);
  }
  tree_.SetCenters(workspace.slots, moves.positions.data(), pool);

  tree_.Settle(workspace.tree, pool);
  ++version_;
}

void Snapshot::Upsert(const Upserts& upserts) {
  index_.Reserve(upserts.ids.size());
  for (size_t i = 0; i < upserts.ids.size(); ++i) {
    index_.Prefetch(upserts.ids[std::min(i + kPrefetchIds, upserts.ids.size() - 1)]);
    const auto [row, added] = index_.Insert(upserts.ids[i]);
    const Slot slot = added ? tree_.Add(row, upserts.ids[i]) : tree_.slot(row);
    tree_.SetCenter(slot, &upserts.positions[i * tree_.dimensions()]);
    tree_.SetRadius(slot, upserts.radii.empty() ? 0 : upserts.radii[i]);
    tree_.SetTags(slot, upserts.tags.empty() ? 0 : upserts.tags[i]);
  }
}

void Snapshot::ApplyPatch(const Patch& patch, UnknownIds& unknown) {
  for (size_t i = 0; i < patch.ids.size(); ++i) {
    const Slot slot = Find(patch.ids[i]);
    if (slot == kNone) {
      unknown.patches.push_back(patch.ids[i]);
      continue;
    }
    if (!patch.radii.empty()) tree_.SetRadius(slot, patch.radii[i]);
    uint64_t tags = patch.tags.empty() ? tree_.leaves().tags(slot) : patch.tags[i];
    if (!patch.clear_tags.empty()) tags &= ~patch.clear_tags[i];
    if (!patch.set_tags.empty()) tags |= patch.set_tags[i];
    tree_.SetTags(slot, tags);
  }
}

}  // namespace ambit::core
