#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/schema/track.h"
#include "core/track/place.h"

namespace ambit::core {

// A line across the track, where two segments meet.
struct Rib {
  GroundPoint point;
  GroundPoint heading;  // A unit vector, square to the rib.
  TrackWidths widths;
};

// The coordinates that ribs are in. They are measured from the track's first point, so that their
// precision does not depend on where the track is. In every world, their y is to the left of their
// x.
struct TrackFrame {
  // Turns a vector on the ground into one in the frame, or back.
  GroundPoint Reflected(GroundPoint vector) const { return {vector.x, vector.y * y_sign}; }
  GroundPoint FromGround(GroundPoint point) const { return Reflected(point - origin); }
  GroundPoint ToGround(GroundPoint point) const { return origin + Reflected(point); }

  GroundPoint origin;
  double y_sign = 1;
};

// A track's centre line, cut into segments that each stand for the same length of it.
struct CenterLine {
  int64_t segments() const { return std::ssize(ribs) - 1; }
  // The number that a rib has within a circuit's first lap.
  int64_t Wrapped(int64_t rib) const {
    if (rib >= 0 && rib < segments()) return rib;
    return open ? rib : (rib % segments() + segments()) % segments();
  }

  TrackFrame frame;
  // A circuit's last rib is its first again.
  std::vector<Rib> ribs;
  bool open = false;
  double length = 0;
  double spacing = 0;
};

// Requires that `definition` has passed CheckTrack(). `mirrored` is Space::mirrored(). An error
// starts with the field.
absl::StatusOr<CenterLine> Resample(const TrackDefinition& definition, bool mirrored);

// Finds the segment that is nearest to a point. It halves the line again and again, and knows how
// far each part strays from its chord: a bound that tightens with the square of the part's length.
//
// Every call takes the ribs that it was made from.
class StripTree {
 public:
  struct Nearest {
    int64_t segment = 0;
    double distance = std::numeric_limits<double>::infinity();
  };

  explicit StripTree(std::span<const Rib> ribs);

  // Improves on `nearest` with the segments in [first, end). A part of the line that could be
  // nearer by only a millionth is passed over, so that the centre of a ring is not costly.
  void Search(std::span<const Rib> ribs, GroundPoint point, int64_t first, int64_t end,
              Nearest& nearest) const;

 private:
  // The segments in [first, end).
  struct Part {
    size_t index;
    int64_t first;
    int64_t end;

    bool is_leaf() const { return end - first <= kLeafSegments; }
    Part front() const { return {2 * index, first, (first + end) / 2}; }
    Part back() const { return {2 * index + 1, (first + end) / 2, end}; }
  };
  struct Question;

  static constexpr int64_t kLeafSegments = 4;

  void Measure(std::span<const Rib> ribs, Part part);
  double Bound(const Question& question, Part part) const;
  void Visit(const Question& question, Part part) const;

  std::vector<double> strays_;  // By part.
};

}  // namespace ambit::core
