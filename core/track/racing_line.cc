// Turning a racing line into an offset at each rib.
#include <algorithm>
#include <cmath>

#include "core/base/checks.h"
#include "core/track/ground.h"
#include "core/track/ribbon.h"

namespace ambit::core {
namespace {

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
