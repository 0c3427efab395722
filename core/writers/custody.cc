#include "core/writers/custody.h"

#include <algorithm>
#include <chrono>

#include "absl/cleanup/cleanup.h"
#include "core/level/level.h"
#include "core/world/snapshot.h"
#include "core/writers/ownership.h"
#include "core/writers/records.h"

namespace ambit::core {
namespace {

// A game that ticks more often than this is never nudged.
constexpr std::chrono::milliseconds kNudgeDelay(100);
// Keeps each News well within one part of a reply.
constexpr size_t kRowsPerNews = 2048;
// How much of an estate one reply has, so that a large one makes no tick long.
constexpr size_t kEstatePortion = 16'384;
constexpr size_t kMostTombstones = size_t{1} << 22;
constexpr size_t kMostRemovedNames = 4096;
constexpr size_t kMostKeepers = 16'384;
// Leaves room for moments to rise, whatever a client says that it has heard.
constexpr uint64_t kHighestFloor = uint64_t{1} << 62;

// The News that the next row of `member` goes in.
template <typename Member>
Member& RoomIn(std::vector<News>& out, Member News::* member, auto count) {
  if (out.empty() || count(out.back().*member) >= kRowsPerNews) out.emplace_back();
  return out.back().*member;
}

void AddTombstone(EntityId id, uint64_t moment, Tombstones News::* member, std::vector<News>& out) {
  Tombstones& room = RoomIn(out, member, [](const Tombstones& each) { return each.ids.size(); });
  room.ids.push_back(id);
  room.moments.push_back(moment);
}

void ForEachRow(const Snapshot& world, auto&& visit) {
  for (Row row = 0; row < world.rows(); ++row) {
    if (world.tree().slot(row) != kNone) visit(row);
  }
}

}  // namespace

// Starting from the time of day keeps moments rising even past a writer that has yet to return.
Custody::Custody()
    : moment_(std::chrono::duration_cast<std::chrono::microseconds>(
                  std::chrono::system_clock::now().time_since_epoch())
                  .count()) {}

void Custody::Advance(uint64_t floor) {
  moment_ = std::max(moment_, std::min(floor, kHighestFloor)) + 1;
}

// Who holds what.

Custody::Holder Custody::HolderOf(const Snapshot& world, Row row) const {
  if (const uint32_t index = held(row) & ~kShadowed; index != 0) return holders_[index];
  const uint64_t owner = world.extras().owners().key(row);
  return {owner, owner};
}

void Custody::SetHeld(Row row, uint32_t entry) {
  if (held(row) == entry) return;
  if (row >= held_.size()) held_.resize(row + 1);
  held_rows_ += (entry != 0 ? 1 : 0) - (held_[row] != 0 ? 1 : 0);
  held_[row] = entry;
}

void Custody::SetHolder(Row row, Holder holder, bool shadowed) {
  if (holders_.size() > kMostKeepers + 2 * held_.size()) DropUnusedHolders();
  const auto [index, added] =
      holder_indexes_.try_emplace({holder.keeper, holder.owner}, holders_.size());
  if (added) holders_.push_back(holder);
  SetHeld(row, index->second | (shadowed ? kShadowed : 0));
}

void Custody::DropUnusedHolders() {
  const std::vector<Holder> old = std::exchange(holders_, std::vector<Holder>(1));
  holder_indexes_ = {};
  for (Row row = 0; row < held_.size(); ++row) {
    const uint32_t index = held_[row] & ~kShadowed;
    if (index != 0) SetHolder(row, old[index], index != held_[row]);
  }
}

void Custody::ForgetEntities() {
  held_ = {};
  held_rows_ = 0;
}

uint64_t Custody::BuriedAt(EntityId id) const {
  const auto found = tombstones_.find(id);
  return found == tombstones_.end() ? 0 : found->second;
}

absl::flat_hash_set<EntityId> Custody::ListTaken(uint64_t writer) const {
  absl::flat_hash_set<EntityId> taken;
  if (const auto found = keepers_.find(writer); found != keepers_.end()) {
    for (const Dated& lost : found->second.lost) taken.insert(lost.id);
  }
  return taken;
}

// The writers.

Custody::Keeper* Custody::Find(uint64_t writer) {
  const auto found = keepers_.find(writer);
  return found == keepers_.end() || found->second.standing == 0 ? nullptr : &found->second;
}

Custody::Keeper* Custody::FindKeeping(uint64_t writer) {
  Keeper* keeper = Find(writer);
  return keeper != nullptr && keeper->keeps ? keeper : nullptr;
}

void Custody::Listen(uint64_t writer, std::shared_ptr<Doorbell> doorbell) {
  Keeper& keeper = keepers_[writer];
  keeper.doorbell = std::move(doorbell);
  keeper.rung = false;
  if (orphans_ && heir_ == 0) Ring(keeper);
}

void Custody::StopListening(uint64_t writer, const Doorbell* doorbell) {
  const auto found = keepers_.find(writer);
  if (found == keepers_.end() || found->second.doorbell.get() != doorbell) return;
  found->second.doorbell = nullptr;
  if (found->second.standing == 0) keepers_.erase(found);
}

std::vector<std::shared_ptr<Doorbell>> Custody::ListDoorbells() const {
  std::vector<std::shared_ptr<Doorbell>> doorbells;
  for (const auto& [writer, keeper] : keepers_) {
    if (keeper.doorbell != nullptr) doorbells.push_back(keeper.doorbell);
  }
  return doorbells;
}

void Custody::Enlist(uint64_t writer, const Recovery& recovery) {
  Keeper& keeper = keepers_[writer];
  keeper.keeps = recovery.keeps;
  if (keeper.standing != 0 && recovery.kind == Recovery::Kind::kOrdinary) return;
  if (keeper.standing == 0) keeper.standing = moment_;
  keeper.expired = keeper.succeeded = false;
  review_due_ = true;
}

void Custody::NoteClosing(uint64_t writer) {
  if (Keeper* keeper = Find(writer)) {
    keeper->closed = review_due_ = true;
  } else {
    keepers_.erase(writer);
  }
}

void Custody::Ring(Keeper& keeper) const {
  if (keeper.doorbell == nullptr || std::exchange(keeper.rung, true)) return;
  const bool urgent = waits_ > 0 || !keeper.estate.empty();
  keeper.doorbell->RingAt(Instant::clock::now() + (urgent ? 0 : 1) * kNudgeDelay);
}

void Custody::Owe(Keeper& keeper) const {
  keeper.latest = moment_;
  Ring(keeper);
}

void Custody::OweAll(uint64_t except) {
  for (auto& [writer, keeper] : keepers_) {
    if (writer != except && keeper.keeps) Owe(keeper);
  }
}

// What there is to tell.

void Custody::AddNews(Keeper& keeper, EntityId id) const {
  if (!keeper.estate.contains(id)) keeper.news[id].moment = moment_;
  Owe(keeper);
}

void Custody::Bequeath(Keeper& heir, EntityId id) const {
  if (heir.news.size() < kEstatePortion) {
    heir.news[id] = {moment_, FieldSet::All()};
  } else {
    heir.estate.insert(id);
  }
  Owe(heir);
}

void Custody::Lose(Keeper& keeper, EntityId id) const {
  if (keeper.estate.erase(id) > 0) return;
  // An entity that came and went between two replies leaves nothing to tell.
  const auto item = keeper.news.extract(id);
  if (item && !item.mapped().fields.empty() && item.mapped().moment > keeper.told &&
      keeper.lost.size() >= kEstatePortion) {
    return;
  }
  keeper.lost.push_back({id, moment_});
  Owe(keeper);
}

void Custody::Lend(Keeper& author, EntityId id, FieldSet fields) const {
  Item& loan = author.loans[id];
  loan.moment = author.lent_until = moment_;
  loan.fields.Add(fields);
}

void Custody::Bury(EntityId id, uint64_t moment) {
  if (burials_.size() == kMostTombstones || BuriedAt(id) >= moment) return;
  tombstones_[id] = moment;
  burials_.push_back({id, moment_});
}

// A tick's writes.

bool Custody::Displaces(uint64_t author) const {
  return held_rows_ > 0 || keepers_.size() > (keepers_.contains(author) ? 1 : 0);
}

bool Custody::Inspects(const Snapshot& world, uint64_t author) const {
  if (held_rows_ > 0 && (orphans_ || !world.vehicles().empty()) && !keepers_.empty()) return true;
  return std::ranges::any_of(
      keepers_, [author](const auto& each) { return each.first != author && each.second.keeps; });
}

std::vector<Custody::Displaced> Custody::ListDisplaced(const Snapshot& world,
                                                       const Writes& writes) const {
  std::vector<Displaced> displaced;
  for (const auto* ids : {&writes.removes, &writes.upserts.ids}) {
    for (const EntityId id : *ids) {
      const Row row = world.FindRow(id);
      if (row == kNone) continue;
      const Holder holder = HolderOf(world, row);
      if (held(row) == 0 && holder.keeper == writes.owner) continue;
      displaced.push_back({id, row, holder, (held(row) & kShadowed) != 0});
    }
  }
  return displaced;
}

void Custody::NoteWrites(const Applied& tick) {
  Keeper* const lender = tick.recovery != nullptr ? FindKeeping(tick.writes.owner) : nullptr;
  const size_t burials = burials_.size();
  NoteDefinitions(tick, lender);
  for (const Displaced& each : tick.displaced) SetHeld(each.row, 0);
  if (tick.restored != nullptr) {
    for (const auto& [id, holder] : tick.restored->holders) {
      const Row row = tick.world.FindRow(id);
      if (row != kNone) SetHolder(row, holder, holder.owner != 0 && holder.owner != holder.keeper);
    }
    for (const EntityId id : tick.restored->amended) {
      const Row row = tick.world.FindRow(id);
      if (row == kNone) continue;
      if (Keeper* keeper = FindKeeping(HolderOf(tick.world, row).keeper)) AddNews(*keeper, id);
    }
    for (const Remembered& part : tick.recovery->remembered) {
      const auto& [ids, moments] = part.tombstones;
      for (size_t i = 0; i < ids.size(); ++i) Bury(ids[i], moments[i]);
    }
  }
  NoteDisplaced(tick, lender);
  if (tick.writes.owner == 0 && !tick.writes.upserts.ids.empty()) NoteOrphans(tick);
  if (Inspects(tick.world, tick.writes.owner)) NoteFields(tick, lender);
  if (burials_.size() > burials) OweAll(lender != nullptr ? tick.writes.owner : 0);
}

void Custody::NoteDefinitions(const Applied& tick, Keeper* lender) {
  const Writes& writes = tick.writes;
  const uint64_t author = lender != nullptr ? writes.owner : 0;
  if (removed_names_ > kMostRemovedNames) {
    std::erase_if(bodies_, [&](const auto& each) { return !tick.world.FindBody(each.first); });
    std::erase_if(tracks_, [&](const auto& each) {
      return tick.world.tracks().Find(each.first) == kNoTrackId;
    });
    removed_names_ = 0;
  }
  const auto note = [this](Definitions& definitions, const std::string& name, uint64_t by) {
    const bool is_first = !definitions.contains(name);
    definitions[name] = {defined_at_ = moment_, by, is_first};
  };
  for (const BodyDefinition& body : writes.bodies) note(bodies_, body.name, author);
  for (const TrackDefinition& track : writes.tracks) note(tracks_, track.name, author);
  for (const std::string& name : writes.remove_bodies) note(bodies_, name, 0);
  for (const std::string& name : writes.remove_tracks) note(tracks_, name, 0);
  removed_names_ += writes.remove_bodies.size() + writes.remove_tracks.size();
  if (tick.restored != nullptr) {
    for (const std::string& name : tick.restored->stale_bodies) note(bodies_, name, 0);
    for (const std::string& name : tick.restored->stale_tracks) note(tracks_, name, 0);
  }
  if (defined_at_ == moment_) OweDefinitions(author);
}

void Custody::OweDefinitions(uint64_t author) {
  OweAll(author);
  if (heir_ == 0 && author == 0) orphans_ = review_due_ = true;
}

void Custody::NoteLevel(uint64_t author, std::span<const LevelEdit> edits) {
  if (FindKeeping(author) == nullptr) author = 0;
  uint64_t heard = moment_;
  for (const auto& [writer, keeper] : keepers_) {
    if (keeper.keeps && keeper.living && (writer != author || keeper.lags())) {
      heard = std::min(heard, keeper.heard);
    }
  }
  level_log_.Forget(heard);
  // The change is noted even if there is no memory to log it.
  absl::Cleanup skip = [&] { level_log_.Skip(moment_, author); };
  OweDefinitions(author);
  if (edits.empty() || heard == moment_) return;
  level_log_.Add(moment_, author, edits);
  std::move(skip).Cancel();
}

void Custody::NoteDisplaced(const Applied& tick, Keeper* lender) {
  const uint64_t author = tick.writes.owner;
  const auto is_fresh = [&](EntityId id) {
    return tick.restored == nullptr || tick.restored->fresh.contains(id);
  };
  const auto lend_tombstone = [&](EntityId id) {
    if (lender == nullptr || !is_fresh(id)) return;
    lender->lent_tombstones.push_back({id, lender->lent_until = moment_});
  };
  for (const auto& [id, old_row, old, shadowed] : tick.displaced) {
    const Row row = tick.world.FindRow(id);
    Keeper* const keeper = Find(old.keeper);
    if (row != kNone && author == 0 && keeper != nullptr && keeper->keeps && keeper->living) {
      SetHolder(row, {old.keeper, 0}, shadowed);
      AddNews(*keeper, id);
      continue;
    }
    if (shadowed && is_fresh(id) && (row == kNone || author != 0)) {
      Bury(id, moment_);
    } else if (shadowed && row != kNone) {
      SetHeld(row, held(row) | kShadowed);
    }
    if (row != kNone && HolderOf(tick.world, row).keeper == old.keeper) continue;
    if (keeper != nullptr) Lose(*keeper, id);
    if (old.keeper != author) lend_tombstone(id);
  }
  // A writer that has yet to return may have any of them.
  if (!tick.restoring) return;
  for (const EntityId id : tick.writes.removes) lend_tombstone(id);
}

void Custody::NoteOrphans(const Applied& tick) {
  Keeper* const heir = Find(heir_);
  if (heir == nullptr) {
    orphans_ = review_due_ = true;
    return;
  }
  for (const EntityId id : tick.writes.upserts.ids) {
    const Row row = tick.world.FindRow(id);
    if (HolderOf(tick.world, row).keeper != 0) continue;
    SetHolder(row, {heir_, 0}, (held(row) & kShadowed) != 0);
    Bequeath(*heir, id);
  }
}

void Custody::NoteFields(const Applied& tick, Keeper* lender) {
  const Snapshot& world = tick.world;
  const uint64_t author = tick.writes.owner;
  const RowLists& owners = world.extras().owners();
  // A client that does not recover may move any number in every tick. Its keepers catch up a
  // portion at a time, so that telling them costs a tick little.
  const bool floods = tick.recovery == nullptr && tick.writes.moves.ids.size() > kEstatePortion;
  const auto note_other = [&](Row row, FieldSet fields) {
    const uint64_t holder = HolderOf(world, row).keeper;
    const bool is_vehicle = world.vehicles().track(row) != kNoTrackId;
    // Whereabouts cover only the vehicles that the snapshot has as the author's.
    if (holder == author && (!is_vehicle || owners.key(row) == author)) return;
    Keeper* const keeper = FindKeeping(holder);
    if (keeper != nullptr && floods) return Bequeath(*keeper, world.id(row));
    if (keeper != nullptr) AddNews(*keeper, world.id(row));
    if (lender == nullptr || holder == author || fields.empty()) return;
    if (is_vehicle && fields.has(FieldSet::kGround)) fields.Add({FieldSet::kPlace});
    if (keeper != nullptr || holder == 0) Lend(*lender, world.id(row), fields);
  };
  const auto note = [&](Row row, FieldSet fields) {
    if (held(row) != 0 || owners.key(row) != author) note_other(row, fields);
  };

  const bool marked = tick.restored != nullptr && lender != nullptr;
  for (size_t i = 0; marked && i < tick.recovery->remembered.size(); ++i) {
    const WriteMarks& marks = tick.recovery->remembered[i].marks;
    for (size_t j = 0; marks.moment == kPresentMoment && j < marks.ids.size(); ++j) {
      if (const Row row = world.FindRow(marks.ids[j]); row != kNone) note(row, FieldsAt(marks, j));
    }
  }
  if (!marked) ForEachWritten(world, tick.writes, tick.moved, note);

  // A track that is defined anew gives its vehicles, and those of its branches, new places.
  const FieldSet place{tick.restored == nullptr ? FieldSet::kPlace : 0};
  for (const TrackDefinition& definition : tick.writes.tracks) {
    const TrackId track = world.tracks().Find(definition.name);
    if (track == kNoTrackId) continue;
    const auto replace = [&](Row row) { note(row, place); };
    world.vehicles().ForEachOn(track, replace);
    for (const TrackId branch : world.tracks().branches(track)) {
      world.vehicles().ForEachOn(branch, replace);
    }
  }
}

// Writers that come and go.

void Custody::NoteFile(const Snapshot& world) {
  ForEachRow(world, [this](Row row) { SetHolder(row, {0, kFile}, true); });
  if (world.level()->has_geometries()) level_log_.NoteFile();
  orphans_ = review_due_ = true;
}

Writes Custody::RemovalOf(const Snapshot& world, std::vector<uint64_t> owners) const {
  if (held_rows_ == 0) return {.remove_owners = std::move(owners)};
  const absl::flat_hash_set<uint64_t> going(owners.begin(), owners.end());
  Writes writes;
  ForEachRow(world, [&](Row row) {
    if (going.contains(HolderOf(world, row).owner)) writes.removes.push_back(world.id(row));
  });
  return writes;
}

void Custody::NoteExpiry(std::span<const uint64_t> owners, std::span<const Displaced> displaced) {
  for (const Displaced& each : displaced) {
    SetHeld(each.row, 0);
    if (each.holder.keeper == each.holder.owner) continue;
    if (Keeper* keeper = Find(each.holder.keeper)) Lose(*keeper, each.id);
  }
  for (const uint64_t owner : owners) {
    if (Keeper* keeper = Find(owner)) keeper->expired = true;
  }
}

void Custody::Review(const Snapshot& world, const WriterList& living, const Ownership& ownership,
                     bool restoring) {
  const bool changed = living != living_;
  if (!changed && !review_due_) return;
  living_ = living;
  Keeper* heir = nullptr;
  heir_ = 0;
  for (auto& [writer, keeper] : keepers_) {
    keeper.living = !keeper.closed && std::ranges::binary_search(*living, writer);
    if (!keeper.keeps || !keeper.living) continue;
    // Each must know whom to wait for after a restart.
    if (changed) Ring(keeper);
    if (heir != nullptr && heir->standing <= keeper.standing) continue;
    heir = &keeper;
    heir_ = writer;
  }
  // A restore may yet bring a keeper for what has none, so the review is made again afterwards.
  const bool returned = std::exchange(review_due_, restoring);
  if (restoring) heir = nullptr;

  const bool leaves = std::ranges::any_of(keepers_, [heir](const auto& each) {
    const Keeper& keeper = each.second;
    return keeper.closed ||
           (heir != nullptr && keeper.keeps && !keeper.living && !keeper.succeeded);
  });
  if (leaves || (heir != nullptr && (orphans_ || (returned && held_rows_ > 0)))) {
    Reassign(world, ownership, heir);
  }
  if (keepers_.size() > kMostKeepers) {
    std::erase_if(keepers_,
                  [](auto& each) { return !each.second.living && !each.second.doorbell; });
  }
  if (!orphans_ || heir_ != 0 || restoring) return;
  // A writer that has only read enlists by answering a nudge.
  for (auto& [writer, keeper] : keepers_) {
    if (keeper.standing == 0) Ring(keeper);
  }
}

// With no heir, only what closed writers had is let go of.
void Custody::Reassign(const Snapshot& world, const Ownership& ownership, Keeper* heir) {
  struct Leaver {
    bool closed;
    bool has_grace;  // Its own entities go with it, unless it returns.
  };
  absl::flat_hash_map<uint64_t, Leaver> leavers;
  for (const auto& [writer, keeper] : keepers_) {
    if (keeper.closed || (heir != nullptr && keeper.keeps && !keeper.living && !keeper.succeeded)) {
      leavers[writer] = {keeper.closed, ownership.IsOwner(writer)};
    }
  }
  orphans_ = heir == nullptr && (orphans_ || defined_at_ != 0 || world.level()->has_geometries());

  ForEachRow(world, [&](Row row) {
    const EntityId id = world.id(row);
    Holder holder = HolderOf(world, row);
    bool shadowed = (held(row) & kShadowed) != 0;
    Keeper* const owner = holder.owner != holder.keeper ? FindKeeping(holder.owner) : nullptr;
    if (owner != nullptr && owner->living) {
      if (Keeper* keeper = FindKeeping(holder.keeper)) {
        Lose(*keeper, id);
        Lend(*keeper, id, FieldSet::All());
      }
      SetHolder(row, {holder.owner, holder.owner}, shadowed);
      return AddNews(*owner, id);
    }
    if (const auto leaver = leavers.find(holder.keeper); leaver != leavers.end()) {
      const bool own = holder.owner == holder.keeper;
      if (own && leaver->second.has_grace) return;
      shadowed |= !leaver->second.closed;
      if (own && leaver->second.closed) holder.owner = 0;
    } else if (holder.keeper != 0 || heir == nullptr) {
      return;
    }
    SetHolder(row, {heir != nullptr ? heir_ : 0, holder.owner}, shadowed);
    if (heir != nullptr) return Bequeath(*heir, id);
    orphans_ = true;
  });

  for (const auto& [writer, leaver] : leavers) {
    Keeper& keeper = keepers_.at(writer);
    if (!leaver.closed && !keeper.lost.empty()) {
      for (const Dated& lost : keeper.lost) Bury(lost.id, lost.moment);
      OweAll(0);
    }
    keeper.succeeded = true;
    keeper.estate = {};
    if (leaver.closed || (!leaver.has_grace && !keeper.expired)) keepers_.erase(writer);
  }
}

// Telling.

void Custody::Tell(const Snapshot& world, uint64_t writer, const Recovery& recovery, bool restoring,
                   bool merging, Receipt& receipt) {
  // Until every writer is back, this one may lack what another has lent.
  receipt.moment = restoring ? 0 : moment_;
  Keeper* const found = Find(writer);
  if (found == nullptr) return;  // It has closed.
  Keeper& keeper = *found;
  const bool returning = recovery.kind != Recovery::Kind::kOrdinary;
  const uint64_t heard = keeper.keeps ? std::min(recovery.heard, keeper.told) : keeper.told;
  keeper.heard = std::max(keeper.heard, heard);
  // What it was told and has not heard was lost with its stream.
  if (returning) keeper.told = keeper.heard;

  const auto is_kept = [&](Row row) {
    return row != kNone && HolderOf(world, row).keeper == writer;
  };
  std::erase_if(keeper.lost, [&](const Dated& lost) { return lost.moment <= keeper.heard; });
  for (const auto& [id, moment] : keeper.lost) {
    if (moment > keeper.told && !is_kept(world.FindRow(id))) receipt.lost.push_back(id);
  }
  const auto add_held = [&](Row row) {
    if (is_kept(row)) receipt.held.push_back(world.id(row));
  };
  if (returning && held_rows_ > 0) ForEachRow(world, add_held);
  if (returning && held_rows_ == 0) world.extras().owners().ForEach(writer, add_held);

  if (keeper.keeps) {
    receipt.heard = moment_;
    if (defined_at_ > keeper.told) TellDefinitions(world, writer, recovery, keeper.told, receipt);
    level_log_.Tell(world.level(), writer, keeper.told, receipt);
    TellEntities(world, writer, keeper, receipt.news);
    if (returning) keeper.lent_until = moment_;
    if (keeper.lent_until != 0 && !restoring && !merging) receipt.secured = Secured();
    if (receipt.secured >= keeper.lent_until) keeper.lent_until = 0;
  }
  keeper.told = moment_;
  const bool was_rung = std::exchange(keeper.rung, false);
  if (keeper.lags()) return Ring(keeper);
  if (was_rung && keeper.doorbell != nullptr) keeper.doorbell->Cancel();
}

void Custody::TellDefinitions(const Snapshot& world, uint64_t writer, const Recovery& recovery,
                              uint64_t since, Receipt& receipt) const {
  absl::flat_hash_set<std::string> held_bodies;
  absl::flat_hash_set<std::string> held_tracks;
  for (const Remembered& part : recovery.remembered) {
    if (part.marks.moment != 0) continue;
    held_bodies.insert(part.marks.bodies.begin(), part.marks.bodies.end());
    held_tracks.insert(part.marks.tracks.begin(), part.marks.tracks.end());
  }
  const auto is_news = [&](const Definition& definition) {
    return definition.moment > since &&
           (definition.author != writer || definition.moment < moment_);
  };
  for (const auto& [name, definition] : bodies_) {
    if (!is_news(definition)) continue;
    if (const auto body = world.extras().ShareBody(name); body == nullptr) {
      receipt.definitions.emplace_back([name] { return News{.remove_bodies = {name}}; });
    } else if (!definition.is_first || !held_bodies.contains(name)) {
      receipt.definitions.emplace_back([body] {
        return News{.bodies = {{body->name(),
                                {body->centers().begin(), body->centers().end()},
                                {body->radii().begin(), body->radii().end()}}}};
      });
    }
  }
  for (const auto& [name, definition] : tracks_) {
    if (!is_news(definition)) continue;
    if (const TrackId id = world.tracks().Find(name); id == kNoTrackId) {
      receipt.definitions.emplace_back([name] { return News{.remove_tracks = {name}}; });
    } else if (!definition.is_first || !held_tracks.contains(name)) {
      receipt.definitions.emplace_back(
          [track = world.tracks()[id]] { return News{.tracks = {track.definition()}}; });
    }
  }
}

void Custody::TellEntities(const Snapshot& world, uint64_t writer, Keeper& keeper,
                           std::vector<News>& out) const {
  // Calls `tell(Row, FieldSet, Records&)` for each item that is due, and drops those heard.
  const auto tell_items = [&](Items& items, Records News::* member, bool kept, auto tell) {
    if (items.empty()) return;
    absl::erase_if(items, [&](const auto& each) {
      const auto& [id, item] = each;
      if (item.moment <= keeper.told) return item.moment <= keeper.heard;
      const Row row = world.FindRow(id);
      if (row == kNone || (HolderOf(world, row).keeper == writer) != kept) return true;
      Records& room = RoomIn(out, member, [](const Records& rows) { return rows.fields.size(); });
      room.moment = moment_;
      AppendRecord(world, row, room);
      AppendFields(item.fields, room);
      tell(row, room);
      return false;
    });
    if (items.size() < items.capacity() / 16) items.rehash(0);
  };

  size_t portion = kEstatePortion;
  for (auto next = keeper.estate.begin(); next != keeper.estate.end() && portion-- > 0;) {
    keeper.news[*next] = {moment_, FieldSet::All()};
    keeper.estate.erase(next++);
    keeper.latest = keeper.estate_told = moment_;
  }
  if (keeper.estate_told == moment_ && keeper.estate.empty()) keeper.estate.rehash(0);
  tell_items(keeper.news, &News::kept, true,
             [&](Row row, Records& room) { room.owners.push_back(HolderOf(world, row).owner); });
  tell_items(keeper.loans, &News::lent, false, [](Row /*row*/, Records& /*room*/) {});

  std::erase_if(keeper.lent_tombstones,
                [&](const Dated& lent) { return lent.moment <= keeper.heard; });
  for (const auto& [id, moment] : keeper.lent_tombstones) {
    if (moment > keeper.told) AddTombstone(id, moment, &News::lent_tombstones, out);
  }
  for (auto next = std::ranges::upper_bound(burials_, keeper.told, {}, &Dated::moment);
       next != burials_.end(); ++next) {
    AddTombstone(next->id, BuriedAt(next->id), &News::tombstones, out);
  }
}

uint64_t Custody::Secured() const {
  uint64_t secured = moment_;
  for (const auto& [writer, keeper] : keepers_) {
    if (!keeper.keeps || keeper.expired || !keeper.lags()) continue;
    if (!keeper.estate.empty() || keeper.heard < keeper.estate_told) return 0;
    secured = std::min(secured, keeper.heard);
  }
  return secured;
}

uint64_t Custody::BeginWait() {
  ++waits_;
  for (auto& [writer, keeper] : keepers_) {
    if (std::exchange(keeper.rung, false)) Ring(keeper);
  }
  return moment_;
}

size_t Custody::CountUnheard(uint64_t moment, bool restoring) const {
  size_t unheard = 0;
  for (const auto& [writer, keeper] : keepers_) {
    if (keeper.standing == 0) {
      unheard += orphans_ ? 1 : 0;
    } else if (keeper.keeps && keeper.living) {
      const uint64_t due = std::max(std::min(keeper.latest, moment), keeper.estate_told);
      unheard += keeper.estate.size() + (keeper.heard < due ? 1 : 0);
    }
  }
  return unheard + (orphans_ && restoring ? 1 : 0);
}

}  // namespace ambit::core
