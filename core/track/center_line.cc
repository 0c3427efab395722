#include "core/track/center_line.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/track/ground.h"
#include "core/track/headings.h"

namespace ambit::core {
namespace {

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

}  // namespace ambit::core
