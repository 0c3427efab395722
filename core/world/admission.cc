#include "core/world/admission.h"

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

absl::Status CheckSize(const Snapshot& world, const Writes& writes, size_t limit) {
  size_t size = world.tree().size();
  if (size + writes.upserts.ids.size() <= limit) return absl::OkStatus();
  const absl::flat_hash_set<EntityId> added(writes.upserts.ids.begin(), writes.upserts.ids.end());
  const absl::flat_hash_set<EntityId> removed(writes.removes.begin(), writes.removes.end());
  for (const EntityId id : added) size += world.Find(id) == kNone ? 1 : 0;
  for (const EntityId id : removed) size -= world.Find(id) != kNone && !added.contains(id) ? 1 : 0;
  if (size <= limit) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("upserts: the world would pass the limit of ", limit, " entities"));
}

absl::Status CheckBodiesExist(const Snapshot& world, const Writes& writes) {
  absl::flat_hash_set<std::string_view> defined;
  for (const BodyDefinition& body : writes.bodies) defined.insert(body.name);
  const auto check = [&](const std::vector<EntityId>& ids, const Extras& extras) {
    for (size_t i = 0; i < extras.bodies.size(); ++i) {
      const std::string& name = extras.bodies[i];
      if (name.empty() || defined.contains(name) || world.FindBody(name) != nullptr) continue;
      return absl::NotFoundError(
          absl::StrCat("bodies: there is no body named ", QuotedName(name), " (id ", ids[i], ")"));
    }
    return absl::OkStatus();
  };
  AMBIT_RETURN_IF_ERROR(Prefixed("upserts.", check(writes.upserts.ids, writes.upserts.extras)));
  for (size_t i = 0; i < writes.patches.size(); ++i) {
    const absl::Status status = check(writes.patches[i].ids, writes.patches[i].extras);
    if (!status.ok()) return Prefixed(absl::StrCat("patches[", i, "]."), status);
  }
  return absl::OkStatus();
}

// How the writes change the number of entities that have each body.
absl::flat_hash_map<std::string_view, ptrdiff_t> CountChangesOfUse(const Snapshot& world,
                                                                   const Writes& writes) {
  // What becomes of each entity whose body may change. No value means that it is gone.
  absl::flat_hash_map<EntityId, std::optional<std::string_view>> fates;
  for (const EntityId id : writes.removes) fates[id] = std::nullopt;
  const Upserts& upserts = writes.upserts;
  for (size_t i = 0; i < upserts.ids.size(); ++i) {
    fates[upserts.ids[i]] =
        upserts.extras.bodies.empty() ? std::string_view() : upserts.extras.bodies[i];
  }
  for (const Patch& patch : writes.patches) {
    for (size_t i = 0; i < patch.extras.bodies.size(); ++i) {
      const auto fate = fates.find(patch.ids[i]);
      if (fate == fates.end() ? world.Find(patch.ids[i]) != kNone : fate->second.has_value()) {
        fates[patch.ids[i]] = patch.extras.bodies[i];
      }
    }
  }

  absl::flat_hash_map<std::string_view, ptrdiff_t> changes;
  for (const auto& [id, name] : fates) {
    if (name && !name->empty()) ++changes[*name];
    const Slot slot = world.Find(id);
    const Body* old =
        slot == kNone ? nullptr : world.extras().body(world.tree().leaves().row(slot));
    if (old != nullptr) --changes[old->name()];
  }
  return changes;
}

absl::Status CheckBodiesUnused(const Snapshot& world, const Writes& writes) {
  if (writes.remove_bodies.empty()) return absl::OkStatus();
  auto changes = CountChangesOfUse(world, writes);
  for (const std::string& name : writes.remove_bodies) {
    const size_t users = world.extras().CountUsers(name) + changes[name];
    if (users == 0) continue;
    return absl::FailedPreconditionError(absl::StrCat("remove_bodies: the body ", QuotedName(name),
                                                      " is in use by ", users,
                                                      users == 1 ? " entity" : " entities"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckAdmission(const Snapshot& world, const Writes& writes, const Limits& limits) {
  AMBIT_RETURN_IF_ERROR(CheckSize(world, writes, limits.entities));
  AMBIT_RETURN_IF_ERROR(CheckBodiesExist(world, writes));
  return CheckBodiesUnused(world, writes);
}

}  // namespace ambit::core
