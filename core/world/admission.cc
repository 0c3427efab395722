#include "core/world/admission.h"

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

// The ids that the writes remove, some of which may not exist.
absl::flat_hash_set<EntityId> RemovedIds(const Snapshot& world, const Writes& writes) {
  absl::flat_hash_set<EntityId> ids(writes.removes.begin(), writes.removes.end());
  for (const uint64_t owner : writes.remove_owners) {
    world.extras().owners().ForEach(owner, [&](Row row) { ids.insert(world.id(row)); });
  }
  return ids;
}

absl::Status CheckSize(const Snapshot& world, const Writes& writes, size_t limit) {
  size_t size = world.tree().size();
  if (size + writes.upserts.ids.size() <= limit) return absl::OkStatus();
  const absl::flat_hash_set<EntityId> added(writes.upserts.ids.begin(), writes.upserts.ids.end());
  for (const EntityId id : added) size += world.Find(id) == kNone ? 1 : 0;
  for (const EntityId id : RemovedIds(world, writes))
    size -= world.Find(id) != kNone && !added.contains(id) ? 1 : 0;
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
  return CheckEach("patches", writes.patches,
                   [&](const Patch& patch) { return check(patch.ids, patch.extras); });
}

// How the writes change the number of entities that have each body.
absl::flat_hash_map<std::string_view, ptrdiff_t> CountChangesOfUse(const Snapshot& world,
                                                                   const Writes& writes) {
  // What becomes of each entity whose body may change. No value means that it is gone.
  absl::flat_hash_map<EntityId, std::optional<std::string_view>> new_bodies;
  for (const EntityId id : RemovedIds(world, writes)) new_bodies[id] = std::nullopt;
  const Upserts& upserts = writes.upserts;
  for (size_t i = 0; i < upserts.ids.size(); ++i) {
    new_bodies[upserts.ids[i]] =
        upserts.extras.bodies.empty() ? std::string_view() : upserts.extras.bodies[i];
  }
  for (const Patch& patch : writes.patches) {
    for (size_t i = 0; i < patch.extras.bodies.size(); ++i) {
      const auto changed = new_bodies.find(patch.ids[i]);
      if (changed == new_bodies.end() ? world.Find(patch.ids[i]) != kNone
                                      : changed->second.has_value()) {
        new_bodies[patch.ids[i]] = patch.extras.bodies[i];
      }
    }
  }

  absl::flat_hash_map<std::string_view, ptrdiff_t> changes;
  for (const auto& [id, name] : new_bodies) {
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

absl::Status CheckPlacingsFit(const TrackSet& tracks, const Placings& placings) {
  if (placings.track.empty()) return absl::OkStatus();
  const TrackId id = tracks.Find(placings.track);
  if (id == kNoTrackId) {
    return absl::NotFoundError(
        absl::StrCat("track: there is no track named ", QuotedName(placings.track)));
  }
  for (size_t i = 0; i < CountPlaces(placings.places); ++i) {
    const GroundPoint point = tracks[id].At(placings.places, i).point;
    if (std::abs(point.x) <= kMaxMagnitude && std::abs(point.y) <= kMaxMagnitude) continue;
    return FieldError("places", absl::StrCat("would put a centre above 1e15 in magnitude (id ",
                                             placings.ids[i], ")"));
  }
  return absl::OkStatus();
}

// The entities that the writes leave on no track, or place on one.
absl::flat_hash_map<EntityId, TrackId> NewTracks(const Snapshot& world, const TrackSet& tracks,
                                                 const Writes& writes) {
  const absl::flat_hash_set<EntityId> removed = RemovedIds(world, writes);
  const absl::flat_hash_set<EntityId> upserted(writes.upserts.ids.begin(),
                                               writes.upserts.ids.end());
  absl::flat_hash_map<EntityId, TrackId> new_tracks;
  for (const EntityId id : removed) new_tracks[id] = kNoTrackId;
  for (const EntityId id : upserted) new_tracks[id] = kNoTrackId;
  for (const Placings& placings : writes.placings) {
    const TrackId track = tracks.Find(placings.track);
    for (const EntityId id : placings.ids) {
      if (upserted.contains(id) || (world.Find(id) != kNone && !removed.contains(id)))
        new_tracks[id] = track;
    }
  }
  return new_tracks;
}

absl::Status CheckTracksUnused(const Snapshot& world, const TrackSet& tracks,
                               const Writes& writes) {
  if (writes.remove_tracks.empty()) return absl::OkStatus();
  absl::flat_hash_map<TrackId, ptrdiff_t> changes;
  for (const auto& [id, track] : NewTracks(world, tracks, writes)) {
    ++changes[track];
    --changes[world.vehicles().track(world.FindRow(id))];
  }
  absl::flat_hash_set<TrackId> going;
  for (const std::string& name : writes.remove_tracks) going.insert(tracks.Find(name));
  absl::flat_hash_set<TrackId> checked = {kNoTrackId};
  for (const std::string& name : writes.remove_tracks) {
    const TrackId id = tracks.Find(name);
    if (!checked.insert(id).second) continue;
    const auto in_use = [&](const std::string& user) {
      return absl::FailedPreconditionError(
          absl::StrCat("remove_tracks: the track ", QuotedName(name), " still has ", user));
    };
    if (const size_t users = world.vehicles().CountOn(id) + changes[id]; users > 0) {
      return in_use(absl::StrCat(users, users == 1 ? " vehicle" : " vehicles"));
    }
    for (const TrackId branch : tracks.branches(id)) {
      if (!going.contains(branch)) return in_use("the branch " + QuotedName(tracks[branch].name()));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckTracks(const Snapshot& world, const Writes& writes,
                         std::optional<TrackSet>& defined) {
  defined.reset();
  if (!writes.tracks.empty()) {
    AMBIT_RETURN_IF_ERROR(defined.emplace(world.tracks()).Define(writes.tracks));
  }
  const TrackSet& tracks = defined ? *defined : world.tracks();
  AMBIT_RETURN_IF_ERROR(CheckEach("placings", writes.placings, [&](const Placings& placings) {
    return CheckPlacingsFit(tracks, placings);
  }));
  return CheckTracksUnused(world, tracks, writes);
}

}  // namespace

absl::Status CheckAdmission(const Snapshot& world, const Writes& writes, const Limits& limits,
                            std::optional<TrackSet>& tracks) {
  AMBIT_RETURN_IF_ERROR(CheckSize(world, writes, limits.entities));
  AMBIT_RETURN_IF_ERROR(CheckBodiesExist(world, writes));
  AMBIT_RETURN_IF_ERROR(CheckBodiesUnused(world, writes));
  return CheckTracks(world, writes, tracks);
}

}  // namespace ambit::core
