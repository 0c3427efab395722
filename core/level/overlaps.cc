// For each kind of shape, a few points of a triangle are found, of which one is inside the shape if
// any is. The shape's own signed distance then judges them.
#include "core/level/overlaps.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "absl/container/inlined_vector.h"
#include "core/level/spheres.h"
#include "core/level/triangulate.h"
#include "core/region/figure.h"
#include "core/region/figure_distance.h"

namespace ambit::core {
namespace {

// A convex polygon, which may have shrunk to a segment or a point.
using Piece = absl::InlinedVector<Vec3, 10>;

// Keeps the part whose product with `normal` is at least `least`.
Piece Clipped(const Piece& piece, const Vec3& normal, double least) {
  Piece kept;
  for (size_t i = 0; i < piece.size(); ++i) {
    const Vec3& next = piece[(i + 1) % piece.size()];
    const double here = Dot(piece[i], normal) - least;
    const double there = Dot(next, normal) - least;
    if (here >= 0) kept.push_back(piece[i]);
    if (here * there < 0) kept.push_back(piece[i] + (next - piece[i]) * (here / (here - there)));
  }
  return kept;
}

Piece ClippedToSlab(const Piece& piece, const Vec3& axis, double low, double high) {
  return Clipped(Clipped(piece, axis, low), -axis, -high);
}

// A point within a piece, and not on its boundary.
Vec3 MiddleOf(const Piece& piece) {
  Vec3 sum{};
  for (const Vec3& corner : piece) sum = sum + corner;
  return sum * (1.0 / static_cast<double>(piece.size()));
}

Vec3 NearestIn(const Piece& piece, const Vec3& point) {
  Vec3 best = piece[0] - point;
  const auto offer = [&best](const Vec3& other) {
    if (Dot(other, other) < Dot(best, best)) best = other;
  };
  for (size_t i = 1; i < piece.size(); ++i) {
    offer(NearestOnSegment(piece[i - 1], piece[i], point) - point);
    const auto near = NearestToOrigin(Triangle{piece[0], piece[i - 1], piece[i]}.From(point));
    if (near) offer(near->point);
  }
  return best + point;
}

// A figure against one triangle after another, in the figure's own axes and about its origin.
class FigureProbe {
 public:
  FigureProbe(const Figure& figure, int dimensions) : figure_(figure), dimensions_(dimensions) {
    for (int axis = 0; axis < figure.axis_count(); ++axis) origin_[axis] = figure.origin[axis];
    if (figure.form != Figure::Form::kPolygon) return;
    for (const OutlinePoint& corner : figure.outline)
      corners_.push_back(Turned({corner[0], corner[1], 0}));
    if (AreaVectorOf(corners_)[2] < 0) std::ranges::reverse(corners_);
    Triangulate(corners_, ears_);
  }

  bool Overlaps(const Placed& placed, const Beam& beam) {
    const auto reaches_in = [&](uint32_t index) {
      const Triangle triangle = placed.triangle(index);
      Piece piece;
      for (int i = 0; i < dimensions_; ++i) piece.push_back(Own(triangle[i]));
      // Covers the rounding of the points that are found, and of the shape's own place.
      depth_ = 0x1p-50 * Magnitude(origin_);
      for (const Vec3& corner : piece) depth_ += 0x1p-44 * Magnitude(corner);
      return ReachesIn(std::move(piece)) && Magnitude(NormalOf(triangle)) > 0;
    };
    if (placed.Search(beam, reaches_in)) return true;
    // No face reaches in, so the whole shape is on one side of them.
    const bool endless = figure_.axis_count() < dimensions_;
    return !endless && placed.Locate(InWorld(origin_ + InnerPoint())) == Where::kInside;
  }

 private:
  Vec3 Own(const Vec3& point) const {
    Vec3 own{};
    for (int axis = 0; axis < figure_.axis_count(); ++axis)
      own[axis] = point[figure_.world_axes[axis]];
    return own - origin_;
  }
  Vec3 InWorld(const Vec3& own) const {
    Vec3 point{};
    for (int axis = 0; axis < figure_.axis_count(); ++axis) {
      point[figure_.world_axes[axis]] = own[axis];
    }
    return point;
  }
  Vec3 Turned(Vec3 point) const {
    figure_.unturn.Inverse().Apply(point.data(), figure_.form_axes, point.data());
    return point;
  }
  Vec3 direction() const { return Vec3::Of(figure_.direction.data(), figure_.form_axes); }

  bool Holds(Vec3 point) const {
    if (figure_.has_height) point[2] = (figure_.low + figure_.high) / 2;
    const Vec3 center = InWorld(origin_);
    const Vec3 offset = InWorld(point);
    return MeasureFigure(figure_, {center.data(), offset.data(), 0}).distance < -depth_;
  }

  Vec3 InnerPoint() const {
    Vec3 point{};
    if (figure_.form == Figure::Form::kCone) point = direction() * (figure_.radius / 2);
    if (figure_.form == Figure::Form::kPolygon) {
      point = MiddleOf({corners_[ears_[0]], corners_[ears_[1]], corners_[ears_[2]]});
    }
    if (figure_.form == Figure::Form::kBox) {
      point = Turned(
          Box3{Vec3::Of(figure_.lo.data(), dimensions_), Vec3::Of(figure_.hi.data(), dimensions_)}
              .center());
    }
    if (figure_.has_height) point[2] = (figure_.low + figure_.high) / 2;
    return point;
  }

  bool ReachesIn(Piece piece) const {
    if (figure_.has_height) {
      piece = ClippedToSlab(piece, {0, 0, 1}, figure_.low + depth_, figure_.high - depth_);
      for (Vec3& corner : piece) corner[2] = 0;
    }
    if (piece.empty()) return false;
    switch (figure_.form) {
      case Figure::Form::kRound:
        return Holds(NearestIn(piece, {}));
      case Figure::Form::kCapsule:
        return ReachesIntoCapsule(piece);
      case Figure::Form::kBox:
        for (int axis = 0; axis < figure_.form_axes; ++axis) {
          piece =
              ClippedToSlab(piece, {figure_.unturn.row(axis)}, figure_.lo[axis], figure_.hi[axis]);
        }
        return !piece.empty() && Holds(MiddleOf(piece));
      case Figure::Form::kCone:
        return figure_.form_axes == 2 ? ReachesIntoSector(piece) : ReachesIntoCone(piece);
      case Figure::Form::kPolygon:
        return ReachesIntoPolygon(piece);
    }
    return false;
  }

  bool ReachesIntoCapsule(const Piece& piece) const {
    const Vec3 end = direction() * figure_.length;
    if (Holds(NearestIn(piece, {})) || Holds(NearestIn(piece, end))) return true;
    if (piece.size() == 3) {
      const Triangle triangle = {piece[0], piece[1], piece[2]};
      if (Crosses(triangle, {}, end, Ends::kClosed))
        return Holds(end * CrossingFraction(triangle, {}, end));
    }
    const auto across = [this](const Vec3& vector) {
      return vector - direction() * Dot(vector, direction());
    };
    for (size_t i = 0; i < piece.size(); ++i) {
      // Where the edge comes nearest to the capsule's line.
      const Vec3 edge = piece[(i + 1) % piece.size()] - piece[i];
      const double squared = Dot(across(edge), across(edge));
      const double share = squared > 0 ? -Dot(across(piece[i]), across(edge)) / squared : 0;
      if (Holds(piece[i] + edge * std::clamp(share, 0.0, 1.0))) return true;
    }
    return false;
  }

  // Each half of a sector is convex.
  bool ReachesIntoSector(const Piece& piece) const {
    for (const double side : {1.0, -1.0}) {
      const Vec3 aside = Vec3{-direction()[1], direction()[0], 0} * side;
      const Piece part =
          Clipped(Clipped(piece, aside, 0), direction() * figure_.sin - aside * figure_.cos, 0);
      if (part.empty()) continue;
      // From the nearest point toward the middle, and half way to the rim at most.
      const Vec3 nearest = NearestIn(part, {});
      const Vec3 inward = MiddleOf(part) - nearest;
      const double room = std::max(figure_.radius - Length(nearest), 0.0) / 2;
      if (Holds(nearest + inward * (Length(inward) > room ? room / Length(inward) : 1)))
        return true;
    }
    return false;
  }

  // Tries where the angle from the axis may be least, just within the cone's range.
  bool ReachesIntoCone(const Piece& piece) const {
    const double range = figure_.radius * (1 - 1e-9) - 4 * depth_;
    const Vec3 axis = direction();
    const auto holds_nearest = [&](const Vec3& point) { return Holds(NearestIn(piece, point)); };
    const Vec3 normal = NormalOf({piece[0], piece[1], piece[2]});
    const Vec3 foot = normal * Dot(normal, piece[0]);
    if (range <= Length(foot)) return false;
    const Vec3 along_plane = Unit(axis - normal * Dot(axis, normal));
    if (holds_nearest(foot + along_plane * std::sqrt(range * range - Dot(foot, foot)))) return true;
    const double slope = Dot(normal, axis);
    if (slope != 0 && holds_nearest(axis * std::clamp(Dot(normal, foot) / slope, 0.0, range)))
      return true;

    for (size_t i = 0; i < 3; ++i) {
      const Vec3 edge = piece[(i + 1) % 3] - piece[i];
      const Vec3 way = Unit(edge);
      const double start = Dot(piece[i], way);
      const Vec3 closest = piece[i] - way * start;
      const double half_chord = std::sqrt(std::max(range * range - Dot(closest, closest), 0.0));
      const double first = std::max(start, -half_chord);
      const double last = std::min(start + Length(edge), half_chord);
      if (first > last) continue;
      const double ahead = Dot(closest, axis);
      const double best = ahead > 0 ? Dot(way, axis) * Dot(closest, closest) / ahead : first;
      for (const double at : {first, last, std::clamp(best, first, last)}) {
        if (Holds(closest + way * at)) return true;
      }
    }
    return false;
  }

  bool ReachesIntoPolygon(const Piece& piece) const {
    for (size_t ear = 0; ear < ears_.size(); ear += 3) {
      Piece part = piece;
      for (size_t i = 0; i < 3 && !part.empty(); ++i) {
        const Vec3& from = corners_[ears_[ear + i]];
        const Vec3 inward = Cross({0, 0, 1}, corners_[ears_[ear + (i + 1) % 3]] - from);
        part = Clipped(part, inward, Dot(inward, from));
      }
      if (!part.empty() && Holds(MiddleOf(part))) return true;
    }
    return false;
  }

  const Figure& figure_;
  const int dimensions_;
  Vec3 origin_{};
  // A polygon's outline as it is turned, and its triangles.
  std::vector<Vec3> corners_;
  std::vector<uint32_t> ears_;
  double depth_ = 0;  // How far in a point must be to count.
};

void AppendOverlaps(const Level& level, const Figure& figure, const ObstacleFilter& filter,
                    std::vector<ObstacleHit>& hits) {
  const int dimensions = level.space().dimensions;
  Coordinates lo;
  Coordinates hi;
  const double growth = figure.Enclose(dimensions, lo, hi);
  const Box3 box =
      Box3{Vec3::Of(lo.data(), dimensions), Vec3::Of(hi.data(), dimensions)}.Grown(growth).Within(
          level.bounds());
  if (box.empty()) return;
  const Beam beam = Beam::Around(box);
  FigureProbe probe(figure, dimensions);
  level.Search(beam, filter, [&](const Placed& placed) {
    if (probe.Overlaps(placed, beam)) hits.push_back({&placed.obstacle});
    return false;
  });
}

Figure FigureAt(Figure::Form form, const double* origin, int dimensions) {
  Figure figure;
  figure.form = form;
  figure.form_axes = dimensions;
  figure.world_axes = {0, 1, 2};
  std::copy_n(origin, dimensions, figure.origin.begin());
  return figure;
}

}  // namespace

void FindOverlaps(const Level& level, const Step& shape, const ObstacleFilter& filter,
                  std::vector<ObstacleHit>& hits) {
  hits.clear();
  if (shape.op == Op::kFigure) return AppendOverlaps(level, *shape.figure, filter, hits);
  const int dimensions = level.space().dimensions;
  Figure figure = FigureAt(shape.op == Op::kSphere ? Figure::Form::kRound : Figure::Form::kBox,
                           shape.lo.data(), dimensions);
  figure.radius = shape.radius;
  for (int axis = 0; axis < dimensions; ++axis) figure.hi[axis] = shape.hi[axis] - shape.lo[axis];
  AppendOverlaps(level, figure, filter, hits);
}

void FindOverlaps(const Level& level, const Solid& body, const ObstacleFilter& filter,
                  std::vector<ObstacleHit>& hits) {
  hits.clear();
  const auto id_of = [](const ObstacleHit& hit) { return hit.obstacle->id; };
  ForEachSphereNear(
      level, body, {}, filter, [&](const Vec3& center, double radius, uint32_t /*index*/) {
        Figure sphere = FigureAt(Figure::Form::kRound, center.data(), body.dimensions);
        sphere.radius = radius;
        AppendOverlaps(level, sphere, filter, hits);
        return false;
      });
  std::ranges::sort(hits, {}, id_of);
  hits.erase(std::ranges::unique(hits, {}, id_of).begin(), hits.end());
}

}  // namespace ambit::core
