// A tick's writes, as columns. proto/ambit/v1/entities.proto and track.proto state what each means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "core/base/limits.h"
#include "core/schema/moves.h"
#include "core/schema/track.h"

namespace ambit::core {

class ThreadPool;

// The game's own frame number and time.
struct Clock {
  std::optional<uint64_t> frame;
  std::optional<double> time;
};

// Applied in this order: bodies and tracks, removes, remove_owners, upserts, patches, placings,
// trails, moves, teleports, the removal of bodies and tracks, and the edits of the level.
struct Writes {
  std::vector<BodyDefinition> bodies;
  std::vector<EntityId> removes;
  Upserts upserts;
  std::vector<Patch> patches;
  Moves moves;
  std::vector<EntityId> teleports;
  std::vector<std::string> remove_bodies;
  Clock clock;
  std::vector<TrackDefinition> tracks;
  std::vector<Placings> placings;
  std::vector<std::string> remove_tracks;
  // Who owns the entities that are upserted here; 0 for nobody.
  uint64_t owner = 0;
  // Removes every entity of these owners.
  std::vector<uint64_t> remove_owners;
  std::vector<Trail> trails;
  std::vector<LevelEdit> level;

  // About how much work they are; 0 only if there are no writes. An owner counts as one row.
  size_t rows() const;

  // Keeps the columns' memory.
  void Clear();
};

// Checks sizes and values. An error starts with the field, and names the id of a bad value.
absl::Status CheckWrites(const Writes& writes, int dimensions, ThreadPool* pool = nullptr);

// Ids that named no entity, in the order given.
struct UnknownIds {
  std::vector<EntityId> removes;
  std::vector<EntityId> patches;
  std::vector<EntityId> moves;
  std::vector<EntityId> placings;
  std::vector<EntityId> obstacles;

  void Clear();
};

// Says who sent a tick, so that a resend is applied once. Writer 0 is anonymous, and always
// applied.
struct Stamp {
  uint64_t writer = 0;
  uint64_t sequence = 0;
};

// The last tick applied for each writer. A writer is remembered until at least kRemembered others
// have written since.
class WriterLog {
 public:
  static constexpr size_t kRemembered = 32'768;

  bool HasApplied(Stamp stamp) const {
    for (const auto* generation : {&recent_, &older_}) {
      const auto found = generation->find(stamp.writer);
      if (found != generation->end()) return stamp.sequence <= found->second;
    }
    return false;
  }

  void Record(Stamp stamp) {
    if (stamp.writer == 0) return;
    recent_[stamp.writer] = stamp.sequence;
    if (recent_.size() < kRemembered) return;
    older_.swap(recent_);
    recent_.clear();
  }

 private:
  absl::flat_hash_map<uint64_t, uint64_t> recent_;
  absl::flat_hash_map<uint64_t, uint64_t> older_;
};

}  // namespace ambit::core
