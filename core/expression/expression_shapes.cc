#include "core/expression/expression_shapes.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/body/rotation.h"
#include "core/schema/checks.h"

namespace ambit::core {
namespace {

using Values = std::vector<double>;

// Takes one shape's arguments, and remembers where each began. CheckRegion() can then judge the
// finished shape, and its complaint be shown at the right column. A name is that of the field.
class Arguments {
 public:
  explicit Arguments(ExpressionScanner& scanner) : scanner_(scanner) {}

  Values Point(std::string_view name) { return scanner_.TakePoint(Begin(name)); }
  Values PointOnGround(std::string_view name) { return TakeGroundPoint(Begin(name)); }
  Values Length(std::string_view name) {
    return {scanner_.TakeReal(Begin(name), Sign::kNonNegative)};
  }

  Values HalfAngle() {
    const double angle = scanner_.TakeAngle(Begin("half_angle"));
    if (angle < 0 || angle > std::numbers::pi + kFloatRounding) {
      scanner_.Fail(starts_.back().position,
                    "half_angle: must be from 0 to pi radians, or from 0deg to 180deg");
    }
    return {angle};
  }

  // Optional: a quaternion, or a heading.
  Values Orientation() {
    if (scanner_.token() != ";") return {};
    const std::string_view name = Begin("orientation");
    if (scanner_.TokenAfterNext() == ",") {
      return scanner_.TakeReals(name, 4, "a quaternion is w,x,y,z; or give one angle, a heading");
    }
    const double half = scanner_.TakeAngle(name) / 2;
    const auto turn = TurnAboutUp(std::cos(half), std::sin(half), scanner_.space());
    return {turn.begin(), turn.end()};
  }

  Values Corners() {
    Values corners = PointOnGround("corners");
    while (scanner_.token() == ";" && !IsWord(scanner_.TokenAfterNext(), "height")) {
      scanner_.Accept(";");
      const Values corner = TakeGroundPoint("corners");
      corners.insert(corners.end(), corner.begin(), corner.end());
    }
    return corners;
  }

  // Optional. The word tells it from one more corner.
  Values Height() {
    if (scanner_.token() != ";") return {};
    const std::string_view name = Begin("height");
    scanner_.Expect(name, "before the range of heights");
    return scanner_.TakeReals(name, 2, "a range of heights is LOW,HIGH");
  }

  Region Checked(Region shape) {
    if (!scanner_.status().ok()) return shape;
    const absl::Status status =
        CheckRegion(shape, {.dimensions = scanner_.dimensions(), .has_anchors = true});
    if (status.ok()) return shape;
    // "region.cone.direction: cause" becomes "direction: cause".
    std::string cause(status.message());
    cause.erase(0, cause.rfind('.', cause.find(':')) + 1);
    const auto culprit = std::ranges::find_if(
        starts_, [&cause](const Start& start) { return cause.starts_with(start.name); });
    scanner_.Fail((culprit != starts_.end() ? *culprit : starts_.front()).position, cause);
    return shape;
  }

 private:
  struct Start {
    std::string_view name;
    size_t position = 0;
  };

  std::string_view Begin(std::string_view name) {
    if (!starts_.empty()) scanner_.Expect(";", std::string("before the ").append(name));
    starts_.push_back({name, scanner_.position()});
    return name;
  }

  Values TakeGroundPoint(std::string_view name) {
    return scanner_.TakeReals(name, 2, "a point on the ground has 2");
  }

  ExpressionScanner& scanner_;
  std::vector<Start> starts_;
};

template <typename Take>
auto TakeTwo(ExpressionScanner& scanner, Take take) {
  const auto first = take();
  scanner.Expect(",", "between the ends of the range");
  return std::vector{first, take()};
}

// Takes one argument of track() that starts with a word. Each may be given once.
void TakeTrackOption(ExpressionScanner& scanner, TrackRange& range) {
  const size_t start = scanner.position();
  const bool has_stretch = !range.distances.empty() || !range.alongs.empty();
  if (!has_stretch && scanner.Accept("distance")) {
    range.distances = TakeTwo(scanner, [&] {
      return static_cast<int32_t>(scanner.TakeInteger("distance", INT32_MIN, INT32_MAX));
    });
  } else if (!has_stretch && scanner.Accept("along")) {
    range.alongs = TakeTwo(scanner, [&] { return scanner.TakeReal("along", Sign::kAny); });
  } else if (range.cross.empty() && scanner.Accept("cross")) {
    range.cross = TakeTwo(scanner, [&] { return scanner.TakeReal("cross", Sign::kAny); });
    if (range.cross[0] > range.cross[1])
      scanner.Fail(start, "cross: the low end is above the high");
  } else if (!range.whole_family && scanner.Accept("family")) {
    range.whole_family = true;
  } else {
    scanner.FailExpecting(R"(at most one each of "distance" or "along", "cross" and "family")");
  }
}

}  // namespace

// The members of a braced list are evaluated in order, so each list below reads as the form does.

Region TakeSphere(ExpressionScanner& scanner, Manner manner) {
  Arguments take(scanner);
  return {Sphere{.center = take.Point("center"),
                 .radius = take.Length("radius"),
                 .match = manner.match,
                 .placement = manner.placement}};
}

Region TakeBox(ExpressionScanner& scanner, Manner manner) {
  Box box{
      .lo = scanner.TakePoint("low corner"), .match = manner.match, .placement = manner.placement};
  scanner.Expect(";", "before the high corner");
  const size_t start = scanner.position();
  box.hi = scanner.TakePoint("high corner");
  for (size_t axis = 0; scanner.status().ok() && axis < box.lo.size(); ++axis) {
    if (box.lo[axis] <= box.hi[axis]) continue;
    scanner.Fail(start, absl::StrCat("the box is inverted: coordinate ", axis + 1,
                                     " of its high corner is below that of its low corner"));
  }
  return {std::move(box)};
}

Region TakeCone(ExpressionScanner& scanner, Manner manner) {
  Arguments take(scanner);
  return take.Checked({Cone{.apex = take.Point("apex"),
                            .direction = take.Point("direction"),
                            .half_angle = take.HalfAngle(),
                            .range = take.Length("range"),
                            .match = manner.match,
                            .placement = manner.placement}});
}

Region TakeCapsule(ExpressionScanner& scanner, Manner manner) {
  Arguments take(scanner);
  return {Capsule{.from = take.Point("start"),
                  .to = take.Point("end"),
                  .radius = take.Length("radius"),
                  .match = manner.match,
                  .placement = manner.placement}};
}

Region TakeOrientedBox(ExpressionScanner& scanner, Manner manner) {
  Arguments take(scanner);
  return take.Checked({OrientedBox{.center = take.Point("center"),
                                   .half_extents = take.Point("half_extents"),
                                   .orientation = take.Orientation(),
                                   .match = manner.match,
                                   .placement = manner.placement}});
}

Region TakeCircle(ExpressionScanner& scanner, Manner manner) {
  Arguments take(scanner);
  return take.Checked({Circle{.center = take.PointOnGround("center"),
                              .radius = take.Length("radius"),
                              .height = take.Height(),
                              .match = manner.match,
                              .placement = manner.placement}});
}

Region TakeSector(ExpressionScanner& scanner, Manner manner) {
  Arguments take(scanner);
  return take.Checked({Sector{.center = take.PointOnGround("center"),
                              .direction = take.PointOnGround("direction"),
                              .half_angle = take.HalfAngle(),
                              .radius = take.Length("radius"),
                              .height = take.Height(),
                              .match = manner.match,
                              .placement = manner.placement}});
}

Region TakePolygon(ExpressionScanner& scanner, Manner manner) {
  Arguments take(scanner);
  return take.Checked({Polygon{.corners = take.Corners(),
                               .height = take.Height(),
                               .match = manner.match,
                               .placement = manner.placement}});
}

Region TakeAround(ExpressionScanner& scanner, Manner manner) {
  return {Sphere{.radius = Arguments(scanner).Length("radius"),
                 .match = manner.match,
                 .placement = Placement::kAnchored}};
}

Region TakeTrackRange(ExpressionScanner& scanner, Manner manner) {
  TrackRange range{.match = manner.match, .placement = manner.placement};
  // An anchored range may leave out the name, for the anchor's track.
  if (manner.placement == Placement::kFixed || scanner.AtText()) {
    range.track = scanner.TakeText("track's name", kMaxNameBytes);
  } else if (scanner.token() != ")") {
    TakeTrackOption(scanner, range);
  }
  while (scanner.Accept(";")) TakeTrackOption(scanner, range);
  return {std::move(range)};
}

}  // namespace ambit::core
