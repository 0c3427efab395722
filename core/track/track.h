#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "core/schema/track.h"
#include "core/track/place.h"

namespace ambit::core {

class Ribbon;
struct Foot;

struct TrackStep {
  TrackPlace* place;
  GroundPoint point;
};

// Converts between the ground and a track's coordinates. On a branch, every `along` and `distance`
// is the parent's. Every finite input has a finite, repeatable answer.
//
// Immutable, and cheap to copy.
class Track {
 public:
  // Requires that `definition` has passed CheckTrack(), and `parent` if it names one. `mirrored` is
  // the world's Space::mirrored(). An error starts with the field.
  static absl::StatusOr<Track> Make(const TrackDefinition& definition,
                                    const Track* parent = nullptr, bool mirrored = false);
  // This branch, on a parent that has been defined anew.
  absl::StatusOr<Track> MappedOnto(const Track& parent) const;

  const TrackDefinition& definition() const { return *definition_; }
  const std::string& name() const { return definition_->name; }
  bool is_branch() const { return !definition_->parent.empty(); }
  // Of its own centre line.
  double length() const;
  size_t segments() const;
  // The stretch of `along` that it covers.
  double start() const { return start_; }
  double span() const { return span_; }

  // From here to LapAlongOf(), each answer holds for the track's whole family.
  //
  // Whether the family is a circuit.
  bool wraps() const { return wraps_; }
  double lap_length() const { return lap_length_; }
  // Where a step begins: AtAlong(AlongOf(d)).distance == d.
  double AlongOf(int32_t distance) const;
  // As TrackPlace::lap_along.
  double LapAlongOf(double along) const;

  // From the track to the ground. Past an end, an open road or a branch carries straight on. The
  // `distance` is rounded down. It wraps on a circuit, and stops at its limits on an open road.
  TrackPlace AtAlong(double along, double offset = 0) const;
  TrackPlace AtAlongAndCross(double along, double cross) const;
  TrackPlace AtDistance(int32_t distance, double cross = 0) const;
  // Requires that `places` has passed CheckPlaces().
  TrackPlace At(const Places& places, size_t i) const;

  // From the ground to the track.
  //
  // By the nearest stretch: within the first lap, or within half a lap of `along`.
  TrackPlace Project(GroundPoint point) const;
  TrackPlace ProjectNear(GroundPoint point, double along) const;
  // Gives `from` itself if it has that point. Otherwise it keeps to the stretch of `from`, unless
  // `point` is off it and the step either is long enough to have been driven round to a nearer
  // one, or drives along the surface of another.
  TrackPlace Follow(GroundPoint point, const TrackPlace& from) const;
  // By the stretch that `along` is on, or one that a bend leads to from there.
  TrackPlace ProjectAround(GroundPoint point, double along) const;
  // Follow() from a place of which only `along` is known.
  TrackPlace FollowFrom(GroundPoint point, double along) const;

  // Follow() in place, several times as fast, for the usual step: a short one that ends on the
  // track. It makes those, and moves the others to the front. Returns how many they are.
  size_t FollowUsual(std::span<TrackStep> steps) const;

  // Moves a place to the same spot in another lap, or in the lap that brings it within half of one
  // of `along`.
  TrackPlace InLap(TrackPlace place, double lap) const;
  TrackPlace InLapNear(const TrackPlace& place, double along) const;

  // Whether `along` is between the track's ends, as it always is on a circuit.
  bool Covers(double along) const;
  TrackWidths WidthsAt(double along) const;
  TrackDirections DirectionsAt(double along) const;
  // The racing line's `offset`; 0 without one.
  double LineOffsetAt(double along) const;

 private:
  Track() = default;

  TrackPlace Split(double along) const;
  TrackPlace Split(int32_t distance) const;
  double StationOf(double lap_along) const;
  TrackPlace Across(TrackPlace place, double value, bool is_cross) const;
  TrackPlace FromFoot(GroundPoint point, double lap, const Foot& foot) const;
  TrackPlace Advance(GroundPoint point, const TrackPlace& from, bool may_cut) const;

  std::shared_ptr<const TrackDefinition> definition_;
  std::shared_ptr<const Ribbon> ribbon_;
  bool wraps_ = false;
  double lap_length_ = 0;
  // The stretch of `along` that the ribbon maps onto.
  double start_ = 0;
  double span_ = 0;
};

}  // namespace ambit::core
