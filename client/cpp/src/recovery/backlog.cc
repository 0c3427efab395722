#include "client/cpp/src/recovery/backlog.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace ambit::internal {
namespace {

// The sequence number of a tick that was never sent.
constexpr uint64_t kUnsent = UINT64_MAX;

constexpr size_t kBodies = core::schema::Extras::kBodies.number;

}  // namespace

Backlog::Backlog(const core::Space& space, const RecoveryCopy& state, LeftOut& left_out)
    : space_(space),
      state_(state),
      left_out_(left_out),
      vehicles_(space, state, [this](EntityId id) { return FieldsOf(id); }, left_out) {
  for (const auto& [name, body] : state.bodies()) bodies_.insert(name);
}

RecoveryCopy::Fields Backlog::FieldsOf(EntityId id) const {
  RecoveryCopy::Fields fields;
  for (const RecoveryCopy* layer : {&deferred_, &unanswered_, &state_}) layer->FillIn(id, fields);
  return fields;
}

void Backlog::AddUnanswered(uint64_t sequence, Writes writes) {
  Add(sequence, writes, unanswered_);
  past_.upserted.insert(writes.upserts.ids.begin(), writes.upserts.ids.end());
  unanswered_ticks_.emplace_back(sequence, std::move(writes));
}

void Backlog::Defer(const Writes& writes) {
  if (NeedsNoCheck(writes)) {
    deferred_.Defer(writes, past_);
    vehicles_.Apply(kUnsent, writes);
  } else {
    Writes checked = writes;
    Add(kUnsent, checked, deferred_);
  }
}

// It spares most ticks a copy.
bool Backlog::NeedsNoCheck(const Writes& writes) const {
  return writes.bodies.empty() && writes.tracks.empty() && writes.remove_bodies.empty() &&
         writes.remove_tracks.empty() && writes.placings.ids.empty() && foreign_bodies_.empty() &&
         writes.upserts.extras.bodies.empty() &&
         (writes.patches.empty() || writes.patches[kBodies].ids.empty());
}

void Backlog::Add(uint64_t sequence, Writes& writes, RecoveryCopy& layer) {
  for (const core::BodyDefinition& body : writes.bodies) {
    bodies_.insert(body.name);
    removed_bodies_.erase(body.name);
  }
  vehicles_.DefineTracks(sequence, writes.tracks);
  SetForeignBodiesAside(sequence, writes);
  Writes removals{.remove_bodies = std::exchange(writes.remove_bodies, {}),
                  .remove_tracks = std::exchange(writes.remove_tracks, {})};
  Writes::Placings placings = std::exchange(writes.placings, {});
  layer.Defer(writes, past_);
  std::swap(writes.placings, placings);
  vehicles_.Apply(sequence, writes);
  std::swap(writes.placings, placings);

  std::erase_if(removals.remove_bodies, [&](const std::string& name) { return !RemoveBody(name); });
  vehicles_.RemoveTracks(removals.remove_tracks);
  layer.Defer(removals, past_);
  writes.remove_bodies = std::move(removals.remove_bodies);
  writes.remove_tracks = std::move(removals.remove_tracks);
}

void Backlog::SetForeignBodiesAside(uint64_t sequence, Writes& writes) {
  const absl::flat_hash_set<EntityId> removed(writes.removes.begin(), writes.removes.end());
  for (const EntityId id : removed) foreign_bodies_.erase(id);
  std::vector<std::string>& upserted = writes.upserts.extras.bodies;
  for (size_t i = 0; i < writes.upserts.ids.size(); ++i) {
    const EntityId id = writes.upserts.ids[i];
    if (GiveBody(sequence, id, upserted.empty() ? std::string() : upserted[i])) continue;
    upserted[i] = removed.contains(id) ? "" : FieldsOf(id).body.value_or("");
  }
  if (writes.patches.empty()) return;
  const core::Patch given = std::exchange(writes.patches[kBodies], {});
  for (size_t i = 0; i < given.ids.size(); ++i) {
    if (!GiveBody(sequence, given.ids[i], given.extras.bodies[i])) continue;
    writes.patches[kBodies].ids.push_back(given.ids[i]);
    writes.patches[kBodies].extras.bodies.push_back(given.extras.bodies[i]);
  }
}

bool Backlog::GiveBody(uint64_t sequence, EntityId id, const std::string& name) {
  if (IsOwnBody(name)) {
    foreign_bodies_.erase(id);
    return true;
  }
  if (removed_bodies_.contains(name)) {
    left_out_.AddUnknown("body", name, id);
    return false;
  }
  foreign_names_.Add(name, id);
  std::vector<ForeignBody>& bodies = foreign_bodies_[id];
  std::erase_if(bodies, [&](const ForeignBody& body) { return body.name == name; });
  if (bodies.size() == ForeignNames::kMostPerEntity) bodies.erase(bodies.begin() + 1);
  bodies.push_back({name, sequence});
  return false;
}

bool Backlog::RemoveBody(const std::string& name) {
  std::optional<EntityId> user;
  for (const RecoveryCopy* layer :
       {&std::as_const(deferred_), &std::as_const(unanswered_), &state_}) {
    for (const EntityId id : layer->UsersOf(name)) {
      if (!user && FieldsOf(id).body == name) user = id;
    }
  }
  for (const auto& [id, bodies] : foreign_bodies_) {
    if (!bodies.empty() && bodies.back().name == name) user = id;
  }
  if (user) {
    left_out_.Add(absl::StrCat("remove_bodies: the body ", core::QuotedName(name),
                               " is in use (id ", *user, ")"));
    return false;
  }
  bodies_.erase(name);
  removed_bodies_.insert(name);
  return true;
}

void Backlog::Resolve(absl::FunctionRef<bool(uint64_t)> seen) {
  if (unanswered_ticks_.empty()) return;
  RecoveryCopy unseen = Blank();
  for (const auto& [sequence, writes] : std::exchange(unanswered_ticks_, {})) {
    if (!seen(sequence)) unseen.Defer(writes, past_);
  }
  unseen.Defer(deferred_.ToWrites(), past_);
  deferred_ = std::move(unseen);
  unanswered_ = Blank();
  for (auto& [id, bodies] : foreign_bodies_) {
    std::erase_if(bodies, [&](const ForeignBody& body) { return seen(body.sequence); });
  }
  vehicles_.Forget(seen);
}

Backlog::Net Backlog::NetEffect(const Names& bodies, const Names& tracks, LeftOut& left_out) const {
  VehicleTracker::Net vehicles = vehicles_.NetEffect(tracks, left_out);
  core::Patch& patch = vehicles.places.PatchOf(kBodies);
  for (const auto& [id, given] : foreign_bodies_) {
    for (const ForeignBody& body : given) {
      if (!bodies.contains(body.name)) continue;
      patch.ids.push_back(id);
      patch.extras.bodies.push_back(body.name);
    }
  }
  Net net{deferred_, std::move(vehicles.rest), vehicles.needs_others};
  net.writes.Defer(vehicles.places, past_);
  net.writes.Defer(vehicles.moves, past_);
  net.needs_others |= foreign_names_.ReportUnknown("body", bodies, left_out);
  return net;
}

}  // namespace ambit::internal
