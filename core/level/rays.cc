#include "core/level/rays.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/level/determinants.h"

namespace ambit::core {
namespace {

// Whether the first points of a ray are in a solid. It crosses no face before the fraction `clear`.
bool StartsInSolid(const Placed& placed, const Ray& ray, double clear) {
  const Where start = placed.Locate(ray.from);
  if (start != Where::kOnSurface || ray.ends == Ends::kClosed) return start != Where::kOutside;
  const Where end = clear < 1 ? Where::kOnSurface : placed.Locate(ray.to);
  if (end != Where::kOnSurface) return end == Where::kInside;
  return ray.from != ray.to &&
         placed.Locate(ray.from + (ray.to - ray.from) * (clear / 2)) != Where::kOutside;
}

bool ComesFromBehind(const Triangle& triangle, const Ray& ray) {
  const auto side_of = [&triangle](const Vec3& point) {
    return SignOf(SignedVolume(triangle[0], triangle[1], triangle[2], point));
  };
  return side_of(ray.from) < side_of(ray.to);
}

// Nothing if the ray meets the obstacle only after `until`, or perhaps then too.
std::optional<ObstacleHit> FirstHit(const Placed& placed, const Ray& ray, const Beam& beam,
                                    double until) {
  if (const HeightField* field = placed.geometry.field()) {
    const HeightField::Sight sight = field->Look(placed.obstacle.pose.Unplace(beam));
    if (sight == HeightField::Sight::kClear) return std::nullopt;
  }
  // Whether an open ray starts in a solid goes by its first crossing, however late that is.
  if (placed.geometry.is_solid()) until = 1;
  std::optional<uint32_t> first;
  double way_out = 1;
  placed.SearchInOrder(beam, until, [&](uint32_t index) {
    const Triangle triangle = placed.triangle(index);
    if (!Crosses(triangle, ray.from, ray.to, ray.ends)) return false;
    const double fraction = CrossingFraction(triangle, ray.from, ray.to);
    // A ray that grazes a solid's edge crosses two faces at once, and meets only the one in front.
    if (placed.geometry.is_solid() && ComesFromBehind(triangle, ray)) {
      way_out = std::min(way_out, fraction);
    } else if (std::pair(fraction, index) < std::pair(until, first.value_or(UINT32_MAX))) {
      until = fraction;
      first = index;
    }
    return false;
  });
  if (until > 0 && StartsInSolid(placed, ray, std::min(until, way_out))) {
    return ObstacleHit{
        .obstacle = &placed.obstacle, .point = ray.from, .normal = Unit(-beam.travel)};
  }
  if (!first) return std::nullopt;
  const Triangle triangle = placed.triangle(*first);
  const bool from_behind = ComesFromBehind(triangle, ray);
  const Vec3 normal = NormalOf(triangle);
  // Keeps the point exactly on a face that is square to an axis.
  const Vec3 point =
      Max(Min(Min(triangle[0], triangle[1]), triangle[2]),
          Min(Max(Max(triangle[0], triangle[1]), triangle[2]), ray.from + beam.travel * until));
  return ObstacleHit{&placed.obstacle, until, point, from_behind ? -normal : normal};
}

// Nothing unless the triangle faces up, and lies at or below the point.
std::optional<double> HeightBelow(const Triangle& triangle, const Vec3& point, int up) {
  const auto& [a, b, c] = static_cast<const std::array<Vec3, 3>&>(triangle);
  if (SignedArea(a, b, c, up) <= 0 || !Covers(triangle, point, up, 1)) return std::nullopt;
  const double above = SignedVolume(a, b, c, point);
  if (above <= 0) return above == 0 ? std::optional(point[up]) : std::nullopt;
  const std::array weights = {SignedArea(b, c, point, up, kPrecise),
                              SignedArea(c, a, point, up, kPrecise),
                              SignedArea(a, b, point, up, kPrecise)};
  // Measured from the nearest corner, so that a corner's own height is exact.
  const auto nearest = std::ranges::max_element(weights) - weights.begin();
  const double base = triangle[nearest][up];
  const double rise =
      weights[0] * (a[up] - base) + weights[1] * (b[up] - base) + weights[2] * (c[up] - base);
  return std::min(base + rise / (weights[0] + weights[1] + weights[2]), point[up]);
}

}  // namespace

bool Blocks(const Placed& placed, const Ray& ray, const Beam& beam, Blocker& blocker) {
  using enum HeightField::Sight;
  const Beam own = placed.obstacle.pose.Unplace(beam);
  const HeightField* field = placed.geometry.field();
  const HeightField::Sight sight = field == nullptr ? kUnsure : field->Look(own);
  if (sight == kClear) return false;
  uint32_t part = Blocker::kNothing;
  const auto crosses = [&](uint32_t index) {
    return Crosses(placed.triangle(part = index), ray.from, ray.to, ray.ends);
  };
  if (sight == kUnsure && !placed.geometry.Search(own, crosses) &&
      !(placed.geometry.is_solid() && StartsInSolid(placed, ray, 1))) {
    return false;
  }
  blocker = {placed.key, part};
  return true;
}

bool StillBlocks(const Level& level, const Ray& ray, const ObstacleFilter& filter,
                 Blocker blocker) {
  if (blocker.part == Blocker::kNothing) return false;
  const std::optional<Placed> last = level.At(blocker.obstacle);
  return last && filter.Passes(last->obstacle) && blocker.part < last->geometry.triangles() &&
         Crosses(last->triangle(blocker.part), ray.from, ray.to, ray.ends);
}

bool IsBlocked(const Level& level, const Ray& ray, const ObstacleFilter& filter, Blocker& blocker) {
  if (StillBlocks(level, ray, filter, blocker)) return true;
  const Beam beam = Beam::Along(ray.from, ray.to);
  const uint32_t tried = std::exchange(blocker, {}).obstacle;
  const std::optional<Placed> last = level.At(tried);
  if (last && filter.Passes(last->obstacle) && Blocks(*last, ray, beam, blocker)) return true;
  return level.Search(beam, filter, [&](const Placed& placed) {
    return placed.key != tried && Blocks(placed, ray, beam, blocker);
  });
}

void CastRay(const Level& level, const Ray& ray, const ObstacleFilter& filter, bool first_only,
             std::vector<ObstacleHit>& hits) {
  const Beam beam = Beam::Along(ray.from, ray.to);
  double until = 1;
  level.SearchInOrder(beam, filter, until, [&](const Placed& placed) {
    if (const std::optional<ObstacleHit> hit = FirstHit(placed, ray, beam, until)) {
      hits.push_back(*hit);
      if (first_only) until = std::min(until, hit->fraction);
    }
    return false;
  });
}

std::optional<ObstacleHit> FindGround(const Level& level, const Vec3& point,
                                      const ObstacleFilter& filter) {
  const int up = level.space().height_axis();
  Vec3 top = point;
  Vec3 bottom = point;
  top[up] = std::min(point[up], level.bounds().hi[up]);
  bottom[up] = level.bounds().lo[up];
  if (!(bottom[up] <= top[up])) return std::nullopt;
  // Its width covers the rounding of heights, so that a tie is never skipped.
  Beam beam = Beam::Along(top, bottom);
  beam.half[up] =
      0x1p-36 * (top[up] - bottom[up]) + 0x1p-48 * (std::abs(top[up]) + std::abs(bottom[up]));

  double until = 1;
  std::optional<ObstacleHit> best;
  uint32_t best_index = 0;
  Triangle best_triangle;
  level.SearchInOrder(beam, filter, until, [&](const Placed& placed) {
    return placed.SearchInOrder(beam, until, [&](uint32_t index) {
      const Triangle triangle = placed.triangle(index);
      const std::optional<double> height = HeightBelow(triangle, point, up);
      if (!height || (best && std::tuple(-*height, placed.obstacle.id, index) >
                                  std::tuple(-best->point[up], best->obstacle->id, best_index))) {
        return false;
      }
      best = {.obstacle = &placed.obstacle, .point = point};
      best->point[up] = *height + 0.0;
      best_index = index;
      best_triangle = triangle;
      if (top[up] > bottom[up])
        until = std::clamp((top[up] - *height) / (top[up] - bottom[up]), 0.0, 1.0);
      return false;
    });
  });
  if (best) best->normal = NormalOf(best_triangle);
  return best;
}

}  // namespace ambit::core
