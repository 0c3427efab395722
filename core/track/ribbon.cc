#include "core/track/ribbon.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/checks.h"
#include "core/track/place.h"

namespace ambit::core {
namespace {

// A walk along the line takes this many strides of the length that looks right. After that they
// lengthen, for the inside of a bend, where the point's lead shrinks slowly.
constexpr int kCarefulStrides = 4;

// A vehicle that seems to have leapt sideways may instead have driven this many times as far, round
// a bend.
constexpr double kDetour = 3;
// A leap of more than this many times the track's width is hardly a drift, so a longer way round
// is believed, if it ends on the track.
constexpr double kWidestDrift = 2;
constexpr double kLongDetour = 8;

// Cosines of the angle between a step and a stretch. Within 30 degrees the step drives along the
// stretch, and past 45 it does not.
constexpr double kDrivesAlong = 0.866;
constexpr double kDrivesAway = 0.707;
// Cosines that differ by less than this do not tell two stretches apart.
constexpr double kSameDirection = 1e-3;
// As a share of the track's width. A shorter step may be rounding, as when a place is restored.
constexpr double kShortestStep = 1e-6;

// Not of unit length. Opposite headings, where the line doubles back, have nothing between them.
GroundPoint HeadingBetween(const Rib& from, const Rib& to, double t) {
  const GroundPoint heading = Mix(from.heading, to.heading, t);
  return Dot(heading, heading) > 1e-12 ? heading : from.heading;
}

double WidthTowards(TrackWidths widths, double offset) {
  return offset < 0 ? widths.left : widths.right;
}

bool IsFarNearer(const Foot& foot, const Foot& than) {
  return 2 * std::abs(foot.offset) < std::abs(than.offset);
}

// Drives the line in steps of about a segment. Stations count laps.
std::vector<Foot> Drive(const Ribbon& ribbon, std::span<const double> values) {
  const CenterLine& line = ribbon.line();
  const size_t count = values.size() / 2;
  const auto corner = [&](size_t i) {
    return GroundPoint{values[2 * (i % count)], values[2 * (i % count) + 1]};
  };
  const size_t legs = line.open ? count - 1 : count;
  double length = 0;
  for (size_t leg = 0; leg < legs; ++leg) length += Norm(corner(leg + 1) - corner(leg));
  const double stride = std::max(line.spacing, length / (2 * line.segments()));

  // The track may cross itself at its start line, where nearness cannot tell the stretches apart.
  GroundPoint from = corner(0);
  const Foot at_start = ribbon.Follow(from, from, 0, 0);
  std::vector<Foot> feet = {ribbon.OnSurface(at_start) ? at_start : ribbon.Project(from)};
  for (size_t leg = 0; leg < legs; ++leg) {
    const auto steps = static_cast<size_t>(std::ceil(Norm(corner(leg + 1) - corner(leg)) / stride));
    for (size_t step = 1; step <= steps; ++step) {
      const GroundPoint point =
          Mix(corner(leg), corner(leg + 1), static_cast<double>(step) / steps);
      const Foot last = feet.back();
      const double lap_start =
          line.open ? 0 : std::floor(last.station / line.segments()) * line.segments();
      feet.push_back(ribbon.Follow(point, from, last.station - lap_start, last.offset));
      feet.back().station += lap_start;
      from = point;
    }
  }
  return feet;
}

}  // namespace

Ribbon::Ribbon(CenterLine line)
    : line_(std::move(line)), strips_(line_.ribs), segments_per_unit_(1 / line_.spacing) {
  for (const Rib& rib : line_.ribs) {
    widest_side_ = std::max({widest_side_, rib.widths.left, rib.widths.right});
  }
}

Ribbon::Spot Ribbon::SpotAt(double station) const {
  const auto segments = static_cast<double>(line_.segments());
  if (!line_.open) station -= std::floor(station / segments) * segments;
  const double within = std::clamp(station, 0.0, segments);
  const int64_t segment = std::min(static_cast<int64_t>(within), line_.segments() - 1);
  return {segment, within - segment, station - within};
}

Section Ribbon::SectionAt(double station) const {
  const Spot spot = SpotAt(station);
  const Rib& from = line_.ribs[spot.segment];
  const Rib& to = line_.ribs[spot.segment + 1];
  GroundPoint heading = HeadingBetween(from, to, spot.t);
  heading = heading * (1 / Norm(heading));
  const TrackFrame& frame = line_.frame;
  return {
      frame.ToGround(Mix(from.point, to.point, spot.t) + heading * (spot.beyond * line_.spacing)),
      {frame.Reflected(heading), frame.Reflected({heading.y, -heading.x})},
      Mix(from.widths, to.widths, spot.t)};
}

double Ribbon::LineOffsetAt(double station) const {
  if (line_offsets_.empty()) return 0;
  const Spot spot = SpotAt(station);
  return Mix(line_offsets_[spot.segment], line_offsets_[spot.segment + 1], spot.t);
}

// How far the point is ahead of the rib.
inline double Ribbon::Lead(GroundPoint point, int64_t rib) const {
  const Rib& at = line_.ribs[line_.Wrapped(rib)];
  return Dot(point - at.point, at.heading);
}

// Walks from `rib` towards the point, until it is ahead of one rib and behind the next. Fails if
// that does not happen within a lap.
inline std::optional<Foot> Ribbon::Descend(GroundPoint point, int64_t rib) const {
  const int64_t segments = line_.segments();
  double lead = Lead(point, rib);
  const bool forward = lead >= 0;
  int64_t next = rib;
  double next_lead = lead;
  for (int64_t strides = 0, walked = 0; (next_lead >= 0) == forward; ++strides) {
    rib = next;
    lead = next_lead;
    if (line_.open && rib == (forward ? segments : 0)) return SquareTo(point, rib, lead);
    if (walked > segments) return std::nullopt;
    const int64_t longest = segments / 8;
    auto stride =
        static_cast<int64_t>(std::min<double>(std::abs(lead) * segments_per_unit_, longest)) + 1;
    if (strides >= kCarefulStrides) stride = std::max(stride, walked / 4);
    walked += stride;
    next = forward ? rib + stride : rib - stride;
    if (line_.open) next = std::clamp<int64_t>(next, 0, segments);
    next_lead = Lead(point, next);
  }
  if (!forward) {
    std::swap(rib, next);
    std::swap(lead, next_lead);
  }

  for (int tries = 0; next - rib > 1; ++tries) {
    const double share = tries < kCarefulStrides ? lead / (lead - next_lead) : 0.5;
    const int64_t middle =
        std::clamp(rib + static_cast<int64_t>(share * (next - rib)), rib + 1, next - 1);
    const double middle_lead = Lead(point, middle);
    (middle_lead >= 0 ? rib : next) = middle;
    (middle_lead >= 0 ? lead : next_lead) = middle_lead;
  }
  return Solve(point, rib, lead, next_lead);
}

inline Foot Ribbon::Solve(GroundPoint point, int64_t segment, double lead, double next_lead) const {
  const Rib* const ribs = &line_.ribs[line_.Wrapped(segment)];
  const GroundPoint step = ribs[1].point - ribs[0].point;
  const double t = Crossing(lead, next_lead, Dot(step, ribs[1].heading - ribs[0].heading));
  const GroundPoint heading = HeadingBetween(ribs[0], ribs[1], t);
  const double offset = Cross(point - (ribs[0].point + step * t), heading) / Norm(heading);
  return {segment + t, offset, WidthTowards(Mix(ribs[0].widths, ribs[1].widths, t), offset)};
}

// Measures from the straight that leaves the rib along its heading.
Foot Ribbon::SquareTo(GroundPoint point, int64_t rib, double lead) const {
  const Rib& at = line_.ribs[line_.Wrapped(rib)];
  const double offset = Cross(point - at.point, at.heading);
  return {rib + lead * segments_per_unit_, offset, WidthTowards(at.widths, offset)};
}

// By the nearest of the segments in [first, end), which on a circuit may wrap, but not overlap.
Foot Ribbon::ProjectWithin(GroundPoint point, int64_t first, int64_t end) const {
  const int64_t segments = line_.segments();
  const int64_t lap_start = first - line_.Wrapped(first);
  StripTree::Nearest nearest;
  strips_.Search(line_.ribs, point, first - lap_start, end - lap_start, nearest);
  if (end - lap_start > segments) {
    strips_.Search(line_.ribs, point, 0, end - lap_start - segments, nearest);
  }
  int64_t segment = lap_start + nearest.segment;
  if (segment < first) segment += segments;
  if (const std::optional<Foot> foot = Descend(point, segment)) return *foot;
  return SquareTo(point, segment, 0);
}

Foot Ribbon::Project(GroundPoint point) const {
  return ProjectWithin(line_.frame.FromGround(point), 0, line_.segments());
}

Foot Ribbon::Follow(GroundPoint point, GroundPoint from, double station, double offset) const {
  station = std::clamp(station, 0.0, static_cast<double>(line_.segments()));
  const GroundPoint in_frame = line_.frame.FromGround(point);
  const std::optional<Foot> near = Descend(in_frame, static_cast<int64_t>(station));
  if (near && OnSurface(*near)) return *near;
  return Reconsider(in_frame, near, Norm(point - from), station, offset);
}

std::optional<Foot> Ribbon::FindAfterCut(GroundPoint point, GroundPoint step, double station,
                                         const Foot& own) const {
  const GroundPoint in_frame = line_.frame.FromGround(point);
  StripTree::Nearest nearest{.segment = -1, .distance = widest_side_ + line_.spacing};
  strips_.Search(line_.ribs, in_frame, 0, line_.segments(), nearest);
  if (nearest.segment < 0) return std::nullopt;
  std::optional<Foot> other = Descend(in_frame, nearest.segment);
  if (!other || !OnSurface(*other) || !HasMovedOver(step, own, *other)) return std::nullopt;
  if (line_.open) return other;
  const auto forward_at = [&](const Foot& foot) {
    return Dot(step, SectionAt(foot.station).directions.forward) > 0;
  };
  // The vehicle is running wide. Were it found there, its way out and its way back could add up to
  // a lap.
  if (forward_at(own) && !forward_at(*other)) return std::nullopt;
  const auto lap = static_cast<double>(line_.segments());
  other->station -= std::round((other->station - station) / lap) * lap;
  return other;
}

bool Ribbon::HasMovedOver(GroundPoint step, const Foot& own, const Foot& other) const {
  const Section section = SectionAt(own.station);
  const double width = section.widths.left + section.widths.right;
  const double length = Norm(step);
  if (length <= kShortestStep * width) return false;
  const double along_own = Dot(step, section.directions.forward) / length;
  const double along_other = Dot(step, SectionAt(other.station).directions.forward) / length;
  const double past_edge = std::abs(own.offset) - own.width;

  // A whole width away is no drift, so it may even be driving the wrong way.
  if (past_edge > width) return std::abs(along_other) >= kDrivesAlong;
  if (along_other < kDrivesAlong) return false;
  if (along_own < kDrivesAway) return true;
  // The step suits both stretches, as it does where they run side by side or cross at a slant.
  return past_edge > 0 && along_other > along_own - kSameDirection && IsFarNearer(other, own);
}

// Looks for a better foot than `near`, as far along the line as the step could have led.
Foot Ribbon::Reconsider(GroundPoint point, const std::optional<Foot>& near, double step,
                        double station, double offset) const {
  const int64_t segments = line_.segments();
  const double leap = near ? std::abs(near->offset - offset) : 0;
  const auto stations = [&](double detour) {
    return (step + detour * leap) * segments_per_unit_ + 1;
  };
  const auto rib = static_cast<int64_t>(station);
  const TrackWidths widths = line_.ribs[rib].widths;
  const double farthest =
      stations(leap > kWidestDrift * (widths.left + widths.right) ? kLongDetour : kDetour);
  const auto reach = static_cast<int64_t>(std::min(farthest, static_cast<double>(segments)));
  const Foot rival = line_.open ? ProjectWithin(point, std::max<int64_t>(rib - reach, 0),
                                                std::min(rib + reach, segments))
                                : ProjectWithin(point, rib - std::min(reach, segments / 2),
                                                rib + std::min(reach, segments - segments / 2));
  if (!near) return rival;
  // The walk from the nearest of those segments may have led well beyond them.
  const double way = std::abs(rival.station - station);
  if (OnSurface(rival)) return way <= farthest ? rival : *near;
  return IsFarNearer(rival, *near) && way <= stations(kDetour) && Covers(rival.station) ? rival
                                                                                        : *near;
}

absl::Status Ribbon::SetRacingLine(std::span<const double> values) {
  const std::vector<Foot> feet = Drive(*this, values);
  const int64_t segments = line_.segments();
  const double advance = feet.back().station - feet.front().station;
  if (line_.open ? advance <= 0 : std::round(advance / segments) != 1) {
    return FieldError("racing_line", line_.open
                                         ? "does not run in driving order"
                                         : "does not go once round the circuit in driving order");
  }

  // Each rib takes the offset at which the line first passes it, or else that of the line's end.
  line_offsets_.resize(segments + 1);
  const int64_t first = line_.open ? 0 : static_cast<int64_t>(std::ceil(feet.front().station));
  size_t next = 0;
  for (int64_t rib = first; rib <= first + segments; ++rib) {
    while (next < feet.size() && feet[next].station < rib) ++next;
    const Foot& from = feet[next == 0 ? 0 : next - 1];
    const Foot& to = feet[std::min(next, feet.size() - 1)];
    const double t = &from == &to ? 0 : (rib - from.station) / (to.station - from.station);
    line_offsets_[line_.Wrapped(rib)] = Mix(from.offset, to.offset, t);
  }
  if (!line_.open) line_offsets_.back() = line_offsets_.front();
  return absl::OkStatus();
}

}  // namespace ambit::core
