#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "client/cpp/src/recovery/left_out.h"
#include "client/cpp/src/recovery/recovery_copy.h"
#include "client/cpp/src/recovery/vehicle_tracker.h"
#include "client/cpp/src/tick/writes.h"
#include "core/base/dimensions.h"

namespace ambit::internal {

// The net effect of the ticks of one outage, less each write that the server would have refused. A
// write that names what the writer has not defined is set aside until the server says what exists.
class Backlog {
 public:
  struct Net {
    RecoveryCopy writes;
    Writes rest;  // To be appended: placings with no place, and trails.
    // It names a body, a track or an entity that another writer may yet bring back.
    bool needs_others = false;
  };

  // `state` is what the server has confirmed. It and `left_out` must outlive the backlog.
  Backlog(const core::Space& space, const RecoveryCopy& state, LeftOut& left_out);
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;

  // Ticks that were sent and never answered come first, and then those that could not be sent.
  void AddUnanswered(uint64_t sequence, Writes writes);
  void Defer(const Writes& writes);
  // Drops the unanswered ticks that the server has seen.
  void Resolve(absl::FunctionRef<bool(uint64_t sequence)> seen);

  // Given the server's names. Requires that Resolve() has followed any AddUnanswered().
  Net NetEffect(const Names& bodies, const Names& tracks, LeftOut& left_out) const;

 private:
  struct ForeignBody {
    std::string name;
    uint64_t sequence = 0;
  };

  RecoveryCopy Blank() const { return {static_cast<size_t>(space_.dimensions), space_.ground}; }
  RecoveryCopy::Fields FieldsOf(EntityId id) const;
  bool IsOwnBody(const std::string& name) const { return name.empty() || bodies_.contains(name); }
  bool NeedsNoCheck(const Writes& writes) const;

  // Gives `layer` the writes that are sure to apply, and leaves only those in `writes`.
  void Add(uint64_t sequence, Writes& writes, RecoveryCopy& layer);
  void SetForeignBodiesAside(uint64_t sequence, Writes& writes);
  // Returns whether the write is sure to apply.
  bool GiveBody(uint64_t sequence, EntityId id, const std::string& name);
  // Returns whether the body is unused, and so can go.
  bool RemoveBody(const std::string& name);

  const core::Space space_;
  const RecoveryCopy& state_;
  LeftOut& left_out_;

  std::vector<std::pair<uint64_t, Writes>> unanswered_ticks_;
  RecoveryCopy unanswered_ = Blank();
  RecoveryCopy deferred_ = Blank();
  RecoveryCopy::Past past_{.state = &state_};

  Names bodies_;
  Names removed_bodies_;
  ForeignNames foreign_names_;
  absl::flat_hash_map<EntityId, std::vector<ForeignBody>> foreign_bodies_;  // Oldest first.
  VehicleTracker vehicles_;
};

}  // namespace ambit::internal
