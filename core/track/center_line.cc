#include "core/track/center_line.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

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

GroundPoint PointAtStation(const CenterLine& line, double station) {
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
  const GroundPoint chord = PointAtStation(line, rib + reach) - PointAtStation(line, rib - reach);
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

// Gives each rib its heading: that of the chord from some way behind it to as far ahead. So a
// straight has square ribs, and a corner's turn is spread over the stretch around it.
//
// The chord reaches about `leg`, the usual distance between the points that were given, either way.
// It reaches farther where neighbouring ribs would otherwise cross on the surface.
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

constexpr double kShortestTrack = 1e-9;
constexpr size_t kLegsPerCurve = 512;
constexpr double kFewestSegments = 4;

// When the spacing is left to be chosen: how far a segment may cut a corner, as a share of the
// width there, and how many segments that may take.
constexpr double kCornerCut = 0.004;
constexpr double kFewestChosen = 64;
constexpr double kMostChosen = 65'536;
constexpr size_t kSegmentsPerCurve = 128;

struct Corner {
  GroundPoint point;
  TrackWidths widths;
  double along = 0;
};

// The line as it was given, without repeats. A circuit's ends with its first corner.
class Polyline {
 public:
  Polyline(const TrackDefinition& track, bool mirrored) : track_(track) {
    const std::vector<double>& values = track.bezier.empty() ? track.points : track.bezier;
    frame_ = {{values[0], values[1]}, mirrored ? -1.0 : 1.0};
    if (track.bezier.empty()) {
      for (size_t i = 0; i < values.size() / 2; ++i) Add(PointAt(values, i), WidthsAt(i));
    } else {
      AddCurves();
    }
    if (HasEnds(track)) return;
    Add(corners_.front().point, corners_.front().widths);
    corners_.back().widths = corners_.front().widths;
  }

  const TrackFrame& frame() const { return frame_; }
  const std::vector<Corner>& corners() const { return corners_; }
  double length() const { return corners_.back().along; }

  double MedianLeg() const {
    std::vector<double> legs(corners_.size() - 1);
    for (size_t i = 0; i < legs.size(); ++i) legs[i] = corners_[i + 1].along - corners_[i].along;
    std::ranges::nth_element(legs, legs.begin() + legs.size() / 2);
    return legs[legs.size() / 2];
  }

  // Enough to keep the corners, and the detail of the points that were given.
  double ChooseSegments() const {
    double per_unit = 0;
    const size_t legs = corners_.size() - 1;
    for (size_t i = 0; i < (HasEnds(track_) ? legs - 1 : legs); ++i) {
      // A segment that is centred on a corner passes it at a quarter of this times its length.
      const double bend = Norm(Direction((i + 1) % legs) - Direction(i));
      const TrackWidths widths = corners_[i + 1].widths;
      per_unit = std::max(per_unit, bend / 4 / kCornerCut / std::min(widths.left, widths.right));
    }
    const size_t detail = std::max({2 * CountCorners(track_.points, HasEnds(track_)),
                                    2 * CountCorners(track_.racing_line, HasEnds(track_)),
                                    track_.bezier.size() / 6 * kSegmentsPerCurve});
    return std::max(std::clamp(std::ceil(per_unit * length()), kFewestChosen, kMostChosen),
                    static_cast<double>(std::min(detail, kMaxTrackSegments)));
  }

 private:
  GroundPoint PointAt(const std::vector<double>& values, size_t i) const {
    return frame_.FromGround({values[2 * i], values[2 * i + 1]});
  }
  TrackWidths WidthsAt(size_t i) const {
    return {track_.left[track_.left.size() == 1 ? 0 : i],
            track_.right[track_.right.size() == 1 ? 0 : i]};
  }
  GroundPoint Direction(size_t leg) const {
    const GroundPoint step = corners_[leg + 1].point - corners_[leg].point;
    return step * (1 / Norm(step));
  }

  void Add(GroundPoint point, TrackWidths widths) {
    if (corners_.empty()) return corners_.push_back({point, widths});
    const double along = length() + Norm(point - corners_.back().point);
    if (along > length()) corners_.push_back({point, widths, along});
  }

  void AddCurves() {
    const size_t curves = track_.bezier.size() / 6;
    const size_t legs = std::min(kLegsPerCurve, kMaxTrackPoints / curves);
    Add({}, WidthsAt(0));
    for (size_t curve = 0; curve < curves; ++curve) {
      const auto control = [&](size_t i) { return PointAt(track_.bezier, 3 * curve + i); };
      const size_t first = corners_.size();
      const double start = length();
      for (size_t leg = 1; leg < legs; ++leg) {
        const double t = static_cast<double>(leg) / legs;
        const GroundPoint middle = Mix(control(1), control(2), t);
        Add(Mix(Mix(Mix(control(0), control(1), t), middle, t),
                Mix(middle, Mix(control(2), control(3), t), t), t),
            {});
      }
      Add(control(3), {});
      // Widths change evenly along the curve, however its control points pace it.
      for (size_t i = first; i < corners_.size(); ++i) {
        corners_[i].widths = Mix(WidthsAt(curve), WidthsAt(curve + 1),
                                 (corners_[i].along - start) / (length() - start));
      }
    }
  }

  const TrackDefinition& track_;
  TrackFrame frame_;
  std::vector<Corner> corners_;
};

std::vector<Rib> CutRibs(const Polyline& line, size_t segments) {
  const std::vector<Corner>& corners = line.corners();
  std::vector<Rib> ribs(segments + 1);
  size_t leg = 0;
  for (size_t i = 0; i < segments; ++i) {
    const double along = line.length() * i / segments;
    while (corners[leg + 1].along <= along) ++leg;
    const Corner& from = corners[leg];
    const Corner& to = corners[leg + 1];
    const double t = (along - from.along) / (to.along - from.along);
    ribs[i] = {.point = Mix(from.point, to.point, t), .widths = Mix(from.widths, to.widths, t)};
  }
  ribs.back() = {.point = corners.back().point, .widths = corners.back().widths};
  return ribs;
}

constexpr double kWorthVisiting = 1 - 1e-6;

double SquaredDistance(GroundPoint point, GroundPoint from, GroundPoint to) {
  const GroundPoint chord = to - from;
  const GroundPoint gap = point - from;
  const double reach = Dot(gap, chord);
  const double whole = Dot(chord, chord);
  const GroundPoint rest = gap - chord * (reach <= 0 ? 0 : (reach >= whole ? 1 : reach / whole));
  return Dot(rest, rest);
}

}  // namespace

absl::StatusOr<CenterLine> Resample(const TrackDefinition& definition, bool mirrored) {
  const Polyline line(definition, mirrored);
  const double length = line.length();
  if (length < kShortestTrack) {
    return FieldError(definition.bezier.empty() ? "points" : "bezier",
                      absl::StrCat("the line is ", RealText(length), " long, but needs at least ",
                                   RealText(kShortestTrack)));
  }
  const double segments = definition.spacing == 0
                              ? line.ChooseSegments()
                              : std::max(std::ceil(length / definition.spacing), kFewestSegments);
  if (segments > kMaxTrackSegments) {
    return FieldError("spacing", absl::StrCat(RealText(definition.spacing), " would cut a line ",
                                              RealText(length), " long into more than ",
                                              kMaxTrackSegments, " segments"));
  }
  CenterLine result = {.frame = line.frame(),
                       .ribs = CutRibs(line, static_cast<size_t>(segments)),
                       .open = HasEnds(definition),
                       .length = length,
                       .spacing = length / segments};
  SetHeadings(result, line.MedianLeg());
  return result;
}

struct StripTree::Question {
  std::span<const Rib> ribs;
  GroundPoint point;
  int64_t first;
  int64_t end;
  Nearest& nearest;
};

StripTree::StripTree(std::span<const Rib> ribs)
    : strays_(2 * std::bit_ceil(ribs.size() / kLeafSegments + 1)) {
  Measure(ribs, {1, 0, std::ssize(ribs) - 1});
}

void StripTree::Measure(std::span<const Rib> ribs, Part part) {
  double farthest = 0;
  for (int64_t i = part.first + 1; i < part.end; ++i) {
    farthest = std::max(
        farthest, SquaredDistance(ribs[i].point, ribs[part.first].point, ribs[part.end].point));
  }
  strays_[part.index] = std::sqrt(farthest);
  if (part.is_leaf()) return;
  Measure(ribs, part.front());
  Measure(ribs, part.back());
}

void StripTree::Search(std::span<const Rib> ribs, GroundPoint point, int64_t first, int64_t end,
                       Nearest& nearest) const {
  Visit({ribs, point, first, end, nearest}, {1, 0, std::ssize(ribs) - 1});
}

double StripTree::Bound(const Question& question, Part part) const {
  if (part.end <= question.first || part.first >= question.end) {
    return std::numeric_limits<double>::infinity();
  }
  return std::sqrt(SquaredDistance(question.point, question.ribs[part.first].point,
                                   question.ribs[part.end].point)) -
         strays_[part.index];
}

void StripTree::Visit(const Question& question, Part part) const {
  Nearest& nearest = question.nearest;
  if (part.is_leaf()) {
    for (int64_t i = std::max(part.first, question.first); i < std::min(part.end, question.end);
         ++i) {
      const double distance = std::sqrt(
          SquaredDistance(question.point, question.ribs[i].point, question.ribs[i + 1].point));
      if (distance < nearest.distance) nearest = {i, distance};
    }
    return;
  }
  std::pair near(Bound(question, part.front()), part.front());
  std::pair far(Bound(question, part.back()), part.back());
  if (far.first < near.first) std::swap(near, far);
  for (const auto& [bound, half] : {near, far}) {
    if (std::max(bound, 0.0) < nearest.distance * kWorthVisiting) Visit(question, half);
  }
}

}  // namespace ambit::core
