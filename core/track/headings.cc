#include "core/track/headings.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/track/ground.h"

namespace ambit::core {
namespace {

// The inner edge should advance by at least this share of what the centre line does.
constexpr double kLeastAdvance = 0.05;
// Where the points that were given are dense enough to say where the edges are, those edges are
// worth more than the last trace of a fold.
constexpr double kLeastGivenAdvance = -0.25;
constexpr double kGrowth = 1.25;
constexpr int kMostRounds = 32;
// In widths. It unfolds a corner of 130 degrees.
constexpr double kLongestReach = 6;
// How fast the reach may change along the line.
constexpr double kTaper = 0.25;

GroundPoint PointAt(const CenterLine& line, double station) {
  const double whole = std::floor(station);
  const int64_t rib = line.Wrapped(static_cast<int64_t>(whole));
  if (rib < 0) return line.ribs.front().point;
  if (rib >= line.segments()) return line.ribs.back().point;
  return Mix(line.ribs[rib].point, line.ribs[rib + 1].point, station - whole);
}

void SetHeading(CenterLine& line, int64_t rib, double reach) {
  // The ends of an open road are square to its first and last segments.
  if (line.open)
    reach = std::min<double>(reach, std::max<int64_t>(std::min(rib, line.segments() - rib), 1));
  const GroundPoint chord = PointAt(line, rib + reach) - PointAt(line, rib - reach);
  const double length = Norm(chord);
  if (length > line.spacing * 1e-6) {
    line.ribs[rib].heading = chord * (1 / length);
  } else {
    // The line doubles back on itself here.
    const GroundPoint before = rib > 0 ? line.ribs[rib - 1].heading : GroundPoint{1, 0};
    line.ribs[rib].heading = {-before.y, before.x};
  }
}

// The width on the inside of a segment's turn if it folds there, and otherwise 0.
double FoldedWidth(const Rib& from, const Rib& to, double least_advance) {
  const double turn = Cross(from.heading, to.heading);
  const double width = turn > 0 ? std::max(from.widths.left, to.widths.left)
                                : std::max(from.widths.right, to.widths.right);
  const GroundPoint step = to.point - from.point;
  const double advance = std::min(Dot(step, from.heading), Dot(step, to.heading));
  return advance - width * std::abs(turn) < least_advance ? width : 0;
}

// Raises reaches until none is far below its neighbour's.
void Taper(std::vector<double>& reaches, bool open) {
  for (int lap = 0; lap < (open ? 1 : 2); ++lap) {
    for (size_t i = 1; i < reaches.size(); ++i)
      reaches[i] = std::max(reaches[i], reaches[i - 1] - kTaper);
    if (!open) reaches.front() = reaches.back() = std::max(reaches.front(), reaches.back());
    for (size_t i = reaches.size() - 1; i > 0; --i)
      reaches[i - 1] = std::max(reaches[i - 1], reaches[i] - kTaper);
    if (!open) reaches.front() = reaches.back() = std::max(reaches.front(), reaches.back());
  }
}

}  // namespace

void SetHeadings(CenterLine& line, double leg) {
  const int64_t segments = line.segments();
  const auto in_segments = [&](double reach) {
    return std::clamp(reach / line.spacing, 1.0, segments / 4.0);
  };
  std::vector<double> wanted(segments + 1);
  for (int64_t i = 0; i <= segments; ++i) {
    const TrackWidths widths = line.ribs[i].widths;
    wanted[i] = in_segments(std::min(leg, widths.left + widths.right));
  }

  std::vector<double> reaches(segments + 1);
  bool grew = true;
  for (int round = 0; grew && round < kMostRounds; ++round) {
    Taper(wanted, line.open);
    for (int64_t i = 0; i <= segments; ++i) {
      if (wanted[i] != reaches[i]) SetHeading(line, i, reaches[i] = wanted[i]);
    }
    if (!line.open) line.ribs.back().heading = line.ribs.front().heading;

    grew = false;
    for (int64_t i = 0; i < segments; ++i) {
      const double least = reaches[i] == leg / line.spacing ? kLeastGivenAdvance : kLeastAdvance;
      const double width = FoldedWidth(line.ribs[i], line.ribs[i + 1], least * line.spacing);
      const double reach = std::min(reaches[i] * kGrowth, in_segments(width * kLongestReach));
      if (reach <= reaches[i]) continue;
      wanted[i] = reach;
      grew = true;
    }
  }
}

}  // namespace ambit::core
