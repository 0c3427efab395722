#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/base/thread_pool.h"
#include "core/tree/tree.h"
#include "core/world/id_index.h"
#include "core/world/writes.h"

namespace ambit::core {

// Memory that Snapshot::Apply() reuses from one call to the next.
struct WriteWorkspace {
  TreeWorkspace tree;
  Buffer<Slot> slots;
};

// One version of a world.
//
// Threads: const calls may overlap each other, and nothing else.
class Snapshot {
 public:
  explicit Snapshot(int dimensions) : tree_(dimensions) {}

  uint64_t version() const { return version_; }
  const Tree& tree() const { return tree_; }

  // kNone if there is no such entity.
  Slot Find(EntityId id) const;
  // The same for many. Ids in the order in which they were added need no hashing.
  void FindAll(std::span<const EntityId> ids, Buffer<Slot>& slots, ThreadPool& pool) const;

  // How many entities there would be after `writes`. Slow.
  size_t SizeAfter(const Writes& writes) const;

  // Makes the next version. Requires that `writes` has passed CheckWrites(). Appends to `unknown`.
  void Apply(const Writes& writes, WriteWorkspace& workspace, ThreadPool& pool,
             UnknownIds& unknown);

 private:
  void Upsert(const Upserts& upserts);
  void ApplyPatch(const Patch& patch, UnknownIds& unknown);

  uint64_t version_ = 0;
  IdIndex index_;
  Tree tree_;
};

}  // namespace ambit::core
