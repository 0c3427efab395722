#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "client/cpp/src/recovery/left_out.h"
#include "client/cpp/src/recovery/recovery_copy.h"
#include "client/cpp/src/tick/writes.h"
#include "core/base/dimensions.h"
#include "core/world/vehicles/track_change.h"
#include "core/world/vehicles/track_set.h"

namespace ambit::internal {

// Stands in for the server's tracks during an outage. On those that the writer defined it follows
// vehicles with the server's own code, in constant memory. On any other it keeps a trail of points,
// for the server to follow when it is back.
//
// A `sequence` is that of a tick, by which Forget() finds what it did.
class VehicleTracker {
 public:
  // An entity as the writes so far have left it, but for their placings.
  using Lookup = std::function<RecoveryCopy::Fields(EntityId)>;

  // The net effect, as three ticks to be applied in turn.
  struct Net {
    Writes places;
    Writes moves;
    Writes rest;  // Placings with no place, and trails.
    bool needs_others = false;
  };

  // `left_out` must outlive the tracker.
  VehicleTracker(const core::Space& space, const RecoveryCopy& state, Lookup lookup,
                 LeftOut& left_out);

  // A tick's steps, in order. The first and the last erase what the server would refuse.
  void DefineTracks(uint64_t sequence, std::vector<core::TrackDefinition>& definitions);
  void Apply(uint64_t sequence, const Writes& writes);
  void RemoveTracks(std::vector<std::string>& names);

  // Leaves out of later results what the server has already had.
  void Forget(absl::FunctionRef<bool(uint64_t sequence)> seen);
  // `defined` are the server's tracks.
  Net NetEffect(Names defined, LeftOut& left_out) const;

 private:
  using Kind = Writes::PlacingForm::Kind;

  struct Placing {
    bool has_place() const { return kind == Kind::kDistance || kind == Kind::kAlong; }

    std::string track;
    Kind kind = Kind::kNearest;
    double forward = 0;
    double across = 0;
    uint64_t sequence = 0;
  };
  struct TrailPoint {
    core::GroundPoint point;
    uint64_t sequence = 0;
  };
  // What has become of a vehicle, provided that the track `needs` exists.
  struct Course {
    void RestartTrail();

    std::string needs = {};
    std::string track = {};                    // Empty if it is on none.
    std::optional<core::FamilyPlace> at = {};  // Set if it is followed here.
    std::optional<core::LostVehicle> lost = {};

    // In the order in which the server is to apply them.
    std::optional<Placing> place = {};
    std::vector<Placing> searches = {};
    std::vector<TrailPoint> trail = {};
    std::optional<core::GroundPoint> center = {};  // Unset while `place` gives it.
    bool displaced = false;  // A place that is no longer sent has changed its centre.

    uint32_t stride = 1;  // The trail has one of this many points.
    uint32_t skipped = 0;
    // The last tick that wrote it, and the last that did more than move it. 0 for none.
    uint64_t written = 0;
    uint64_t jumped = 0;
  };
  // The first needs nothing. The last whose track exists is the true one.
  using Courses = std::vector<Course>;

  void Rescale(uint64_t sequence, const core::TrackSet& old, const std::string& name);
  void Place(EntityId id, const Placing& placing);
  void PlaceOnForeignTrack(EntityId id, const Placing& placing, Courses& courses);
  void Search(EntityId id, const Placing& placing, Course& course) const;
  void Advance(uint64_t sequence, Course& course) const;
  void AddToTrail(TrailPoint point, Course& course) const;
  Placing PlacingAt(const core::FamilyPlace& at, uint64_t sequence) const;
  std::string UserOf(const std::string& name, const std::vector<std::string>& going) const;
  void Write(EntityId id, const Course& course, Net& net) const;

  const core::Space space_;
  const Lookup lookup_;
  LeftOut& left_out_;

  core::TrackSet tracks_;
  Names removed_;
  std::map<std::string, std::string> foreign_parents_;  // Of the writer's own branches.
  ForeignNames foreign_names_;
  absl::flat_hash_map<EntityId, Courses> vehicles_;
  std::vector<EntityId> written_;  // By the tick that is being applied.
};

}  // namespace ambit::internal
