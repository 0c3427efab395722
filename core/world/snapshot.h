#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/base/prefetch.h"
#include "core/base/thread_pool.h"
#include "core/tree/tree.h"
#include "core/world/changes.h"
#include "core/world/entity_extras.h"
#include "core/world/id_index.h"
#include "core/world/motion.h"
#include "core/world/settings.h"
#include "core/world/undo.h"
#include "core/world/vehicles/track_set.h"
#include "core/world/vehicles/vehicles.h"
#include "core/world/writes.h"

namespace ambit::core {

class Level;

// Memory that Snapshot::Apply() reuses from one call to the next.
struct WriteWorkspace {
  TreeWorkspace tree;
  MoveRows moves;
  // The rows of the last patch of each order of size, as a guess at the next; and room for that.
  std::array<Buffer<Row>, 33> patched;
  Buffer<Row> rows;
};

// Replaying one row costs about as much as copying this many entities.
inline constexpr size_t kCopiesPerReplayedRow = 16;

// One version of a world.
//
// Threads: const calls may overlap each other, and nothing else.
class Snapshot {
 public:
  explicit Snapshot(const WorldSettings& settings);

  Space space() const { return settings_.space(); }
  uint64_t version() const { return version_; }
  // What the tick that made this version gave.
  const Clock& clock() const { return clock_; }
  // The entities that it flags are those with bodies.
  const Tree& tree() const { return tree_; }
  const EntityExtras& extras() const { return extras_; }
  const TrackSet& tracks() const { return tracks_; }
  const Vehicles& vehicles() const { return vehicles_; }
  // Never null. It may outlive the version, and Apply() leaves it alone.
  const std::shared_ptr<const Level>& level() const { return level_; }
  void set_level(std::shared_ptr<const Level> level) { level_ = std::move(level); }

  // Every row is below this.
  size_t rows() const { return index_.rows(); }
  // The id that has the row, or last had it.
  EntityId id(Row row) const { return index_.ids()[row]; }
  // Whether every id fits in 32 bits.
  bool has_narrow_ids() const { return !index_.has_wide_ids(); }
  // If there is one, each entity's id is this plus its row.
  std::optional<EntityId> first_of_counted_ids() const { return index_.first_counted(); }
  void PrefetchId(Row row) const { FetchLine(index_.ids().data() + row); }
  // kNone if there is no such entity.
  Row FindRow(EntityId id) const { return index_.Find(id); }

  // kNone if there is no such entity.
  Slot Find(EntityId id) const;
  // As IdIndex::FindAll().
  bool FindRows(std::span<const EntityId> ids, std::span<const Row> guess, Buffer<Row>& rows,
                ThreadPool& pool) const {
    return index_.FindAll(ids, guess, rows, pool);
  }
  // Null if there is no such body.
  const Body* FindBody(std::string_view name) const { return extras_.FindBody(name); }

  // The radius that the entity was given, even if it has a body.
  double OwnRadius(Slot slot) const;

  // Null if no entity was ever given a velocity. The first call for a version reads every entity.
  std::shared_ptr<const Motion> velocities() const;
  // How far each entity moves from here to a later version; 0 if it jumps or goes on the way.
  // `undos` are those of the ticks between. The first call reads what they list, or all if one is
  // null.
  std::shared_ptr<const Motion> TravelTo(const Snapshot& later,
                                         std::span<const std::shared_ptr<const Undo>> undos) const;
  // The entity's row in a later version; kNone if it is removed or teleported on the way.
  Row RowAfterTravel(const Snapshot& later, Row row) const;

  // The vehicles of a track, which must exist, in order. The first call for a version sorts them,
  // and every call takes a lock. The result lasts as long as the version.
  const Lineup& lineup(TrackId track, Lineup::Kind kind) const;

  // Makes the next version. Requires that `writes` has passed CheckWrites() and CheckAdmission().
  // Appends to `unknown`, and fills `changes` afresh if it is given. `tracks` is what
  // CheckAdmission() built for this version; without it, they are built again.
  void Apply(const Writes& writes, WriteWorkspace& workspace, ThreadPool& pool, UnknownIds& unknown,
             Changes* changes = nullptr, std::optional<TrackSet> tracks = std::nullopt);

  // What this version has of all that some writes touch. Requires Undo::Covers(writes).
  Undo Record(const Writes& writes, ThreadPool& pool) const;
  // Gives those entities what was recorded. SetDating() must follow before any question.
  void Restore(const Undo& undo, WriteWorkspace& workspace, ThreadPool& pool);
  void SetDating(uint64_t version, Clock clock) {
    version_ = version;
    clock_ = clock;
  }

 private:
  // Worked out on demand. A copy starts empty.
  struct Derived {
    Derived() = default;
    Derived(const Derived& /*other*/) {}
    Derived& operator=(const Derived& /*other*/) {  // NOLINT(bugprone-unhandled-self-assignment)
      velocities = travel = nullptr;
      lineups.Expire();
      return *this;
    }

    std::mutex mutex;
    std::shared_ptr<const Motion> velocities ABSL_GUARDED_BY(mutex);
    std::shared_ptr<const Motion> travel ABSL_GUARDED_BY(mutex);
    uint64_t travel_version ABSL_GUARDED_BY(mutex) = 0;
    Lineups lineups ABSL_GUARDED_BY(mutex);
  };

  // The steps of Apply().
  void DefineBodies(std::span<const BodyDefinition> bodies);
  void BeginChanges(const Writes& writes, Changes& changes) const;
  void Remove(Row row, Changes* changes);
  void Upsert(const Upserts& upserts, uint64_t owner, Changes* changes);
  void ApplyPatch(const Patch& patch, WriteWorkspace& workspace, ThreadPool& pool,
                  UnknownIds& unknown, Changes* changes);
  void MoveAndSettle(const Moves& moves, WriteWorkspace& workspace, ThreadPool& pool,
                     UnknownIds& unknown, Changes* changes);
  void SetExtras(Row row, const Extras& extras, size_t i);
  void SetHeight(Slot slot, const double* point);
  void SetRadius(Slot slot, double radius);

  class Traffic;

  WorldSettings settings_;
  uint64_t version_ = 0;
  Clock clock_;
  IdIndex index_;
  Tree tree_;
  EntityExtras extras_;
  TrackSet tracks_;
  Vehicles vehicles_;
  std::shared_ptr<const Level> level_;
  mutable Derived derived_;
};

}  // namespace ambit::core
