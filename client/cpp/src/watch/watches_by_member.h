#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "ambit/events.h"
#include "client/cpp/src/watch/member_set.h"

namespace ambit::internal {

// For each entity, the keys of the watches that it is a member of.
class WatchesByMember {
 public:
  void Add(WatchKey key, std::span<const EntityId> ids) {
    for (const EntityId id : ids) keys_[id].insert(key);
  }

  void Remove(WatchKey key, std::span<const EntityId> ids) {
    for (const EntityId id : ids) {
      const auto keys = keys_.find(id);
      if (keys == keys_.end()) continue;
      keys->second.erase(key);
      if (keys->second.empty()) keys_.erase(keys);
    }
  }

  void Apply(WatchKey key, const EventRows& rows) {
    for (size_t row = 0; row < rows.ids.size(); ++row) {
      if (rows.changes[row] == Change::kEntered) Add(key, rows.ids.subspan(row, 1));
      if (IsLeave(rows.changes[row])) Remove(key, rows.ids.subspan(row, 1));
    }
  }

  // Replaces `out` with an entity's keys, in no set order.
  void Find(EntityId id, std::vector<WatchKey>& out) const {
    out.clear();
    const auto keys = keys_.find(id);
    if (keys != keys_.end()) out.assign(keys->second.begin(), keys->second.end());
  }

 private:
  absl::flat_hash_map<EntityId, absl::flat_hash_set<WatchKey>> keys_;
};

}  // namespace ambit::internal
