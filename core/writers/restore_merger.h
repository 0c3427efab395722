#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "core/writers/custody.h"

namespace ambit::core {

// Joins what writers remember with what the world already has, so that the order in which they
// return does not matter. Every value has a moment, and of two values of one field the later wins.
//
// It knows the moment of each field only for a while after a restart. At other times, what the
// world has counts as later than anything remembered.
//
// Threads: every call needs the lock of the WorldCoordinator.
class RestoreMerger {
 public:
  // Some fields of an entity are at least as late as this.
  struct Layer {
    FieldSet fields;
    uint64_t moment;
  };
  using Layers = absl::InlinedVector<Layer, 1>;
  using Moments = std::map<std::string, uint64_t>;

  struct Restorer {
    uint64_t writer;
    uint64_t moment;  // Of its copy.
    bool returning;   // This server has had its state, and removed it.
  };
  struct Plan {
    std::optional<Writes> writes;  // Unset if the restore's own will do.
    Custody::Restored restored;
    std::vector<size_t> track_indexes;  // Where the restore has each of the tracks in `writes`.

    uint64_t moment = 0;
    absl::flat_hash_map<EntityId, Layers> layers;  // Of the entities that have several sources.
    absl::flat_hash_map<EntityId, double> starts;
    Records aside;  // Writes of the backlog that wait for their entities.
    Moments bodies;
    Moments tracks;
  };

  // Whether a restart is recent enough that a writer may yet bring loans.
  bool merging() const { return until_ && *until_ != Instant::max(); }
  // Whether NoteWrites() needs the rows that moved.
  bool dates_fields() const { return until_.has_value(); }

  // Notes that a client has come from an earlier server, and may be followed by others.
  void NoteRestart(Instant now, double patience);
  // Makes all that the world has older than any restore.
  void NoteFile(const Snapshot& world);
  void Expire(Instant now);

  Plan Merge(const Snapshot& world, const Writes& writes, const Recovery& recovery,
             const Restorer& restorer, const Custody& custody) const;
  // Each takes the version that the writes made. NoteRestore() takes those that Merge() was given.
  void NoteRestore(const Snapshot& world, const Writes& writes, const Recovery& recovery,
                   Plan& plan);
  void NoteWrites(const Snapshot& world, const Writes& writes, std::span<const Row> moved);

 private:
  class Merging;

  struct RowAge {
    uint32_t fresh = 0;   // The fields written since the restart, as in WriteMarks.
    uint32_t source = 0;  // An index into `sources_`.
  };
  struct Loan {
    const Records* records;
    size_t row;
  };
  using Loans = absl::flat_hash_map<EntityId, absl::InlinedVector<Loan, 1>>;

  // The first two of `sources_`.
  static constexpr uint32_t kFresh = 0;
  static constexpr uint32_t kOldest = 1;

  Layers LayersOf(EntityId id, Row row) const;
  void SetSource(const Snapshot& world, EntityId id, uint32_t source);
  void Freshen(const Snapshot& world, Row row, FieldSet fields);
  void NoteRemoval(EntityId id, uint64_t moment);
  void HoldLoans(const Snapshot& world, const Records& lent);

  std::optional<Instant> until_;  // While it dates fields.
  bool restarted_ = false;

  std::vector<RowAge> rows_;
  std::vector<uint64_t> sources_ = {kPresentMoment, 0};
  absl::flat_hash_map<EntityId, Layers> layers_;  // What `rows_` cannot say.
  absl::flat_hash_map<EntityId, double> starts_;  // How far along each vehicle was restored.
  absl::flat_hash_map<EntityId, uint64_t> removed_;
  // The loans of entities that have yet to be restored.
  std::deque<Records> lent_;
  size_t lent_rows_ = 0;
  Loans loans_;

  // A name with no entry is of the present, if it is defined.
  Moments bodies_;
  Moments tracks_;
  uint64_t latest_restore_ = 0;  // What that one lacked had been removed.
};

}  // namespace ambit::core
