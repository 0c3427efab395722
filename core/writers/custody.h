#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/schema/field_set.h"
#include "core/tree/layout.h"
#include "core/world/writes.h"
#include "core/writers/level_log.h"
#include "core/writers/recovery.h"

namespace ambit::core {

class Ownership;
class Snapshot;

// Which writer has the copy of each entity that would bring it back after a restart, and what each
// recovering writer has yet to hear.
//
// An entity's keeper is its owner. If that is nobody, or has gone for good, it is the heir: the
// longest-standing writer that keeps. A write by anyone else is news for the keeper, and a loan for
// its author to hold until the keeper has heard. Each is noted as an id, and becomes a record only
// when it is told, so a writer that does not listen costs at most one entry for each entity.
//
// Threads: every call needs the lock of the WorldCoordinator.
class Custody {
 public:
  // The owner of what the server loaded as it started.
  static constexpr uint64_t kFile = 0x616d6269'7466696c;

  struct Holder {
    uint64_t keeper = 0;
    uint64_t owner = 0;
  };
  // An entity that a tick is about to remove or upsert.
  struct Displaced {
    EntityId id;
    Row row;
    Holder holder;
    bool shadowed;
  };
  // How the writes of a restore differ from ordinary ones.
  struct Restored {
    // The upserts that the restorer does not both own and keep.
    std::vector<std::pair<EntityId, Holder>> holders;
    absl::flat_hash_set<EntityId> fresh;  // The upserts and removes that are not merely remembered.
    std::vector<EntityId> amended;        // Those that differ from their keeper's copy.
    // The definitions that were left out.
    std::vector<std::string> stale_bodies;
    std::vector<std::string> stale_tracks;
  };
  // A tick that has been applied. `recovery` is null unless its writer recovers, and `restored`
  // unless it restores.
  struct Applied {
    const Snapshot& world;
    const Writes& writes;
    std::span<const Displaced> displaced;
    std::span<const Row> moved;  // Needed only if Inspects().
    const Recovery* recovery;
    const Restored* restored;
    bool restoring;
  };

  Custody();

  // Starts the next moment, which is no earlier than `floor`.
  void Advance(uint64_t floor = 0);

  Holder HolderOf(const Snapshot& world, Row row) const;
  // When the entity's tombstone was made, or 0.
  uint64_t BuriedAt(EntityId id) const;
  // What others have upserted or removed since the writer last heard.
  absl::flat_hash_set<EntityId> ListTaken(uint64_t writer) const;

  // Notes the doorbell of a writer that keeps, or that its stream has ended.
  void Listen(uint64_t writer, std::shared_ptr<Doorbell> doorbell);
  void StopListening(uint64_t writer, const Doorbell* doorbell);
  std::vector<std::shared_ptr<Doorbell>> ListDoorbells() const;

  // The steps of a tick. Displaces() says whether ListDisplaced() could find any that matter, and
  // Inspects() whether the author's other writes could be news for anyone.
  bool Displaces(uint64_t author) const;
  bool Inspects(const Snapshot& world, uint64_t author) const;
  std::vector<Displaced> ListDisplaced(const Snapshot& world, const Writes& writes) const;
  void Enlist(uint64_t writer, const Recovery& recovery);
  void NoteWrites(const Applied& tick);
  // Notes edits of the level, or with none, any other change to it. `author` is the recovering
  // writer that has the result, or 0.
  void NoteLevel(uint64_t author, std::span<const LevelEdit> edits);
  // Finds keepers for the entities that need one. `living` is the roster's list.
  void Review(const Snapshot& world, const WriterList& living, const Ownership& ownership,
              bool restoring);
  // Fills in all of the receipt but its whereabouts. While `merging`, no loan is secured.
  void Tell(const Snapshot& world, uint64_t writer, const Recovery& recovery, bool restoring,
            bool merging, Receipt& receipt);

  // Makes every entity the file's.
  void NoteFile(const Snapshot& world);
  void NoteClosing(uint64_t writer);
  // The writes that remove the entities of these owners, and the note that they have been applied.
  Writes RemovalOf(const Snapshot& world, std::vector<uint64_t> owners) const;
  void NoteExpiry(std::span<const uint64_t> owners, std::span<const Displaced> displaced);
  // The world has been emptied.
  void ForgetEntities();

  // Between the two, keepers are nudged at once. BeginWait() returns the present moment.
  uint64_t BeginWait();
  void EndWait() { --waits_; }
  // About how many entities living keepers have yet to take, of what was written up to `moment`.
  size_t CountUnheard(uint64_t moment, bool restoring) const;

 private:
  struct Dated {
    EntityId id;
    uint64_t moment;
  };
  struct Item {
    uint64_t moment = 0;
    FieldSet fields;
  };
  using Items = absl::flat_hash_map<EntityId, Item>;
  struct Keeper {
    bool lags() const { return heard < latest || !estate.empty(); }

    bool keeps = false;     // If not, it hears only of what it loses.
    uint64_t standing = 0;  // When it enlisted; 0 while it has only read.
    bool living = false;
    bool closed = false;
    bool expired = false;    // Its entities have been removed.
    bool succeeded = false;  // It has gone, and the heir has all that it will get.
    std::shared_ptr<Doorbell> doorbell;
    bool rung = false;

    uint64_t told = 0;    // The moment of its last reply.
    uint64_t heard = 0;   // That of the last which it has taken in.
    uint64_t latest = 0;  // That of the last thing which it must hear.
    Items news;
    std::vector<Dated> lost;
    // What it has been left and has no copy of, which is told a portion at a time.
    absl::flat_hash_set<EntityId> estate;
    uint64_t estate_told = 0;

    Items loans;
    std::vector<Dated> lent_tombstones;
    uint64_t lent_until = 0;  // 0 once it has been told that every loan is secured.
  };
  struct Definition {
    uint64_t moment = 0;
    uint64_t author = 0;   // The writer that need not be told.
    bool is_first = true;  // If not, a writer that has the name may have another definition.
  };
  using Definitions = std::map<std::string, Definition>;

  // In an entry of `held_`: a file or a vanished writer may have a copy of the entity.
  static constexpr uint32_t kShadowed = 1U << 31;

  uint32_t held(Row row) const { return row < held_.size() ? held_[row] : 0; }
  void SetHeld(Row row, uint32_t entry);
  void SetHolder(Row row, Holder holder, bool shadowed);
  void DropUnusedHolders();
  Keeper* Find(uint64_t writer);
  // Null unless the writer keeps, and has enlisted.
  Keeper* FindKeeping(uint64_t writer);

  void Ring(Keeper& keeper) const;
  void Owe(Keeper& keeper) const;
  void OweAll(uint64_t except);
  void AddNews(Keeper& keeper, EntityId id) const;
  void Bequeath(Keeper& heir, EntityId id) const;
  void Lose(Keeper& keeper, EntityId id) const;
  void Lend(Keeper& author, EntityId id, FieldSet fields) const;
  void Bury(EntityId id, uint64_t moment);

  void NoteDefinitions(const Applied& tick, Keeper* lender);
  void OweDefinitions(uint64_t author);
  void NoteDisplaced(const Applied& tick, Keeper* lender);
  void NoteOrphans(const Applied& tick);
  void NoteFields(const Applied& tick, Keeper* lender);

  void Reassign(const Snapshot& world, const Ownership& ownership, Keeper* heir);

  void TellDefinitions(const Snapshot& world, uint64_t writer, const Recovery& recovery,
                       uint64_t since, Receipt& receipt) const;
  void TellEntities(const Snapshot& world, uint64_t writer, Keeper& keeper,
                    std::vector<News>& out) const;
  uint64_t Secured() const;

  uint64_t moment_;
  std::map<uint64_t, Keeper> keepers_;
  uint64_t heir_ = 0;
  WriterList living_;
  bool review_due_ = false;
  bool orphans_ = false;  // Something may have no keeper.
  size_t waits_ = 0;

  // By row: an index into `holders_`, or 0 if the snapshot's owner both owns and keeps it.
  std::vector<uint32_t> held_;
  size_t held_rows_ = 0;  // How many entries are not 0.
  std::vector<Holder> holders_{1};
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, uint32_t> holder_indexes_;

  // Every name that is defined, and some that were removed.
  Definitions bodies_;
  Definitions tracks_;
  uint64_t defined_at_ = 0;
  size_t removed_names_ = 0;
  LevelLog level_log_;
  absl::flat_hash_map<EntityId, uint64_t> tombstones_;
  std::vector<Dated> burials_;  // When each tombstone was made or restored, in order.
};

}  // namespace ambit::core
