#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "core/track/center_line.h"

namespace ambit::core {

// Where a point is, measured from a ribbon.
struct Foot {
  double station = 0;
  double offset = 0;
  double width = 0;  // On that side.
};

// The centre line at one station.
struct Section {
  GroundPoint point;
  TrackDirections directions;
  TrackWidths widths;
};

// How far through a segment the line across the track meets a point, whose lead falls as a
// quadratic from `lead` (0 or more) to `next_lead` (below 0). `bend` is the segment's step times
// its change of heading.
inline double Crossing(double lead, double next_lead, double bend) {
  const double fall = lead - next_lead - bend;
  const double divisor = fall + std::sqrt(std::abs(fall * fall + 4 * bend * lead));
  const double t = 2 * std::abs(lead) / (std::abs(divisor) + std::numeric_limits<double>::min());
  return t < 1 ? t : 1;
}

// The surface of one track. A station counts segments from its first rib; beyond the last, it wraps
// on a circuit and carries straight on from an open road.
//
// Between two ribs, both the point on the centre line and the heading change linearly. So the lines
// across the track sweep it without a gap, and finding the one through a point takes a quadratic.
class Ribbon {
 public:
  explicit Ribbon(CenterLine line);

  // Takes the values of TrackDefinition::racing_line. An error starts with that field.
  absl::Status SetRacingLine(std::span<const double> values);

  const CenterLine& line() const { return line_; }

  Section SectionAt(double station) const;
  double LineOffsetAt(double station) const;

  // As Track::Project(). On a circuit, the station may be just outside the first lap.
  Foot Project(GroundPoint point) const;
  // Goes along the line from a point whose foot had `station` and `offset`.
  Foot Follow(GroundPoint point, GroundPoint from, double station, double offset) const;
  // The foot on another stretch, if the `step` to `point` has left the one that gave `own`, and
  // drives along that other. Its station is within half a lap of `station`, where the cut began.
  std::optional<Foot> FindAfterCut(GroundPoint point, GroundPoint step, double station,
                                   const Foot& own) const;

  bool Covers(double station) const {
    constexpr double kRounding = 1e-7;
    return !line_.open || (station >= -kRounding && station <= line_.segments() + kRounding);
  }
  bool OnSurface(const Foot& foot) const {
    return std::abs(foot.offset) <= foot.width && Covers(foot.station);
  }

 private:
  // A segment, how far through it a station is, and how many segments past an end.
  struct Spot {
    int64_t segment;
    double t;
    double beyond;
  };

  Spot SpotAt(double station) const;
  // The private functions take points in the line's frame, unless they say otherwise.
  double Lead(GroundPoint point, int64_t rib) const;
  std::optional<Foot> Descend(GroundPoint point, int64_t rib) const;
  Foot Solve(GroundPoint point, int64_t segment, double lead, double next_lead) const;
  Foot SquareTo(GroundPoint point, int64_t rib, double lead) const;
  Foot ProjectWithin(GroundPoint point, int64_t first, int64_t end) const;
  Foot Reconsider(GroundPoint point, const std::optional<Foot>& near, double step, double station,
                  double offset) const;

  // Whether a `step` on the ground, which ends off the surface at `own` and on it at `other`, has
  // left the one stretch and drives along the other.
  bool HasMovedOver(GroundPoint step, const Foot& own, const Foot& other) const;

  CenterLine line_;
  StripTree strips_;
  double segments_per_unit_;
  double widest_side_ = 0;
  std::vector<double> line_offsets_;  // By rib, or empty.
};

}  // namespace ambit::core
