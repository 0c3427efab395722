#include "tests/oracle/level_questions.h"

#include <algorithm>
#include <deque>
#include <limits>

namespace ambit::oracle {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
// Surfaces made in float are flat only to about this slope.
constexpr double kFlatness = 1e-6;

using Face = std::array<Vector, 3>;

Face FaceFrom(const Facet& facet, const Vector& origin) {
  return {Vector::Of(facet[0]) - origin, Vector::Of(facet[1]) - origin,
          Vector::Of(facet[2]) - origin};
}

// Measured from the point.
Vector NearestOn(const Face& face, const Vector& point) {
  const Vector normal = (face[1] - face[0]).Cross(face[2] - face[0]);
  bool over = normal.Dot(normal) > 0;
  Vector nearest = face[0] - point;
  for (int i = 0; i < 3; ++i) {
    const Vector start = face[i] - point;
    const Vector edge = face[(i + 1) % 3] - face[i];
    over &= start.Cross(edge).Dot(normal) > 0;
    const Vector on_edge = start + edge * std::clamp(-start.Dot(edge) / edge.Dot(edge), 0.0L, 1.0L);
    if (on_edge.Dot(on_edge) < nearest.Dot(nearest)) nearest = on_edge;
  }
  return over ? normal * (normal.Dot(face[0] - point) / normal.Dot(normal)) : nearest;
}

// When a sphere that starts at 0 is first within `radius` of a face, and nearing it. The distance
// is convex along the way, so Newton's steps never pass that moment.
double FirstTouch(const Face& face, long double radius, const Vector& travel) {
  long double fraction = 0;
  for (int step = 0; step < 100 && fraction <= 1; ++step) {
    const Vector nearest = NearestOn(face, travel * fraction);
    const long double gap = nearest.Length() - radius;
    if (step > 0 && gap <= 1e-15L * radius) break;
    const long double closing = nearest.Unit().Dot(travel);
    if (!(closing > 1e-13L * travel.Length())) return kNever;
    if (gap <= 0) break;
    fraction += gap / closing;
  }
  return fraction <= 1 ? static_cast<double>(fraction) : kNever;
}

std::optional<long double> EntryTo(const Barrier& solid, const Vector& from, const Vector& to,
                                   bool open) {
  if (open && (to - from).Length() == 0) {
    return SignedDistance(solid, from, 0) < -solid.blur() ? std::optional(0.0L) : std::nullopt;
  }
  for (const auto& [enter, leave] : solid.Within(from, to)) {
    if (!open || (leave > 0 && enter < 1)) return enter;
  }
  return std::nullopt;
}

struct Crossing {
  double fraction;
  Vector normal;  // The triangle's own.
};

// First to last.
std::vector<Crossing> CrossingsOf(const Barrier& barrier, const Corner& from, const Corner& to,
                                  bool open) {
  std::vector<Crossing> crossings;
  for (const Facet* facet : barrier.tree().Crossed(from, to, open)) {
    const double before = std::abs(VolumeTo(*facet, from));
    crossings.push_back({before / (before + std::abs(VolumeTo(*facet, to))),
                         Vector::Of(AreaVectorOf(*facet)).Unit()});
  }
  std::ranges::sort(crossings, {}, &Crossing::fraction);
  return crossings;
}

// Requires a crossing, if the barrier is not a solid.
Encounter EncounterAt(double fraction, const Barrier& barrier,
                      const std::vector<Crossing>& crossings, const Vector& travel) {
  double error = kRelativeError * fraction;
  if (!crossings.empty() && (fraction > 0 || !barrier.is_solid())) {
    error += static_cast<double>(barrier.blur() / std::abs(crossings[0].normal.Dot(travel)));
  }
  Encounter met = {.lo = fraction - error, .hi = fraction + error};
  for (const auto& [at, normal] : crossings) {
    if (at > met.hi || (barrier.is_solid() && fraction == 0)) break;
    const bool from_behind = normal.Dot(travel) > 0;
    if (!from_behind || !barrier.is_solid()) met.normals.push_back(normal * (from_behind ? -1 : 1));
  }
  return met;
}

// Widens the encounters by what one ball meets.
void SweepBall(const Barriers& barriers, const Ball& ball, const Vector& travel, Encounters& met) {
  const Vector center = Vector::Of(ball.center);
  const auto length = static_cast<double>(travel.Length());
  const double band = 1e-11 * (ball.radius + length) + 4 * RoundingAt(ball.center);
  const double reach = ball.radius * (1 + 2 * kRelativeError) + band;
  const auto note = [&met](Id id, double lo, double hi) {
    if (lo == kNever) return;
    Encounter& each = met.try_emplace(id, Encounter{false, kNever, kNever}).first->second;
    each = {each.certain || hi < kNever, std::min(each.lo, lo), std::min(each.hi, hi)};
  };

  double clearance = kNever;
  for (const auto& [id, barrier] : barriers)
    clearance = std::min(clearance, SignedDistance(*barrier, center, reach));
  std::vector<Vector> deepest;
  for (const auto& [id, barrier] : barriers) {
    // What is deeper for a centre that is itself on or in an obstacle is left open.
    if (clearance <= band) note(id, 0, kNever);
    if (clearance <= band || clearance == kNever) continue;
    for (const Vector& point : NearestPoints(*barrier, center, clearance + band))
      deepest.push_back(point);
  }
  if (clearance <= band) return;

  // A ball that goes no deeper into its deepest contact passes all that lies behind that.
  const auto is_passed = [&](const Facet& facet) {
    const Face face = FaceFrom(facet, center);
    return clearance <= ball.radius && std::ranges::all_of(deepest, [&](const Vector& point) {
             return point.Unit().Dot(travel) <= 1e-12 * length &&
                    std::ranges::all_of(face, [&](const Vector& corner) {
                      return (corner - point).Dot(point.Unit()) >= -1e-12;
                    });
           });
  };
  for (const auto& [id, barrier] : barriers) {
    // A solid may be split into any triangles, so it is sure to be passed only as a whole.
    if (barrier->is_solid() && std::ranges::all_of(barrier->tree().facets(), is_passed)) continue;
    for (const Facet* facet :
         barrier->tree().Near(center.Rounded(), (center + travel).Rounded(), reach)) {
      if (!barrier->is_solid() && is_passed(*facet)) continue;
      const Face face = FaceFrom(*facet, center);
      double core = ball.radius - band;
      if (clearance != kNever) {
        const long double size = std::max({face[0].Length(), face[1].Length(), face[2].Length()});
        core = clearance - band - 2 * kFlatness * (length + reach + static_cast<double>(size));
      }
      const double lo = FirstTouch(face, clearance == kNever ? ball.radius + band : reach, travel);
      note(id, lo, lo < kNever && core > 0 ? FirstTouch(face, core, travel) : kNever);
    }
  }
}

}  // namespace

Encounters MetByRay(const Barriers& barriers, const Point& from, const Point& to, bool open) {
  const Vector start = Vector::Of(from);
  const Vector end = Vector::Of(to);
  Encounters met;
  for (const auto& [id, barrier] : barriers) {
    const std::optional<long double> entry = EntryTo(*barrier, start, end, open);
    if (barrier->is_solid() && !entry) continue;
    const std::vector<Crossing> crossings =
        CrossingsOf(*barrier, start.Rounded(), end.Rounded(), open);
    if (!entry && crossings.empty()) continue;
    met[id] = EncounterAt(entry ? static_cast<double>(*entry) : crossings[0].fraction, *barrier,
                          crossings, end - start);
  }
  return met;
}

bool IsBlocked(const Barriers& barriers, const Point& from, const Point& to) {
  const Vector start = Vector::Of(from);
  const Vector end = Vector::Of(to);
  return std::ranges::any_of(barriers, [&](const auto& each) {
    const Barrier& barrier = *each.second;
    return barrier.is_solid()
               ? EntryTo(barrier, start, end, true).has_value()
               : !barrier.tree().Crossed(start.Rounded(), end.Rounded(), true).empty();
  });
}

Encounters GroundBelow(const Barriers& barriers, const Point& point, int up) {
  const Corner top = Vector::Of(point).Rounded();
  Corner bottom = top;
  bottom[up] = -1e16;
  Encounters met;
  double highest = -kNever;
  std::vector<double> level_heights;
  for (const auto& [id, barrier] : barriers) {
    std::vector<std::pair<double, const Facet*>> surfaces;
    for (const Facet* facet : barrier->tree().Crossed(top, bottom, false)) {
      const double area = AreaVectorOf(*facet)[up];
      if (area > 0) surfaces.emplace_back(top[up] - VolumeTo(*facet, top) / area, facet);
    }
    if (surfaces.empty()) continue;
    const auto [height, facet] = std::ranges::max(surfaces);
    const Vector slope = Vector::Of(AreaVectorOf(*facet)).Unit();
    if (slope[up] == 1 && (*facet)[0][up] == (*facet)[1][up] &&
        (*facet)[0][up] == (*facet)[2][up]) {
      if (std::ranges::count(level_heights, (*facet)[0][up]) > 0) continue;
      level_heights.push_back((*facet)[0][up]);
    }
    const double error = 1e-11 * (1 + top[up] - height) + RoundingAt({height}) +
                         static_cast<double>(barrier->blur() / slope[up]);
    Encounter& ground = met[id] = {false, height - error, height + error};
    for (const auto& [at, other] : surfaces) {
      if (at >= ground.lo) ground.normals.push_back(Vector::Of(AreaVectorOf(*other)).Unit());
    }
    highest = std::max(highest, ground.lo);
  }
  std::erase_if(met, [highest](const auto& each) { return each.second.hi < highest; });
  return met;
}

Encounters MetBySweep(const Barriers& barriers, const Body& balls, const Vector& travel) {
  Encounters met;
  for (const Ball& ball : balls) SweepBall(barriers, ball, travel, met);
  for (auto& [id, each] : met) {
    each.lo *= 1 - kRelativeError;
    each.hi *= 1 + kRelativeError;
  }
  return met;
}

std::vector<Vector> NearestPoints(const Barrier& barrier, const Vector& center, double reach) {
  std::vector<Vector> points;
  for (const Facet* facet : barrier.tree().Near(center.Rounded(), center.Rounded(), reach)) {
    const Vector nearest = NearestOn(FaceFrom(*facet, center), {});
    if (nearest.Length() <= reach * (1 + 1e-15L)) points.push_back(nearest);
  }
  return points;
}

double SignedDistance(const Barrier& barrier, const Vector& point, double reach) {
  const bool inside = barrier.Holds(point);
  double distance = kNever;
  for (const Vector& nearest : NearestPoints(barrier, point, inside ? 1e18 : reach))
    distance = std::min(distance, static_cast<double>(nearest.Length()));
  return inside ? -distance : distance;
}

Truth Overlaps(const Barrier& barrier, const Ball& ball) {
  const double band = kRelativeError * ball.radius + 4 * RoundingAt(ball.center);
  const double gap =
      SignedDistance(barrier, Vector::Of(ball.center), ball.radius + 2 * band) - ball.radius;
  return gap == 0 ? Truth::kNo : IsNegative(gap, band);
}

// Halves each triangle that may reach in until a point of one does, or too many have been tried.
Truth Overlaps(const Barrier& barrier, const Region& shape, const Viewpoint& viewpoint,
               const Point& within) {
  constexpr int kMostTries = 600;
  const Vector origin = Vector::Of(within);
  if (SignedDistance(barrier, origin, 0) < -1e-3) return Truth::kYes;
  Viewpoint banded = viewpoint;
  banded.blur = 1e-12 + barrier.blur();
  Entity probe = {.position = within};
  const auto overlaps = [&](const Vector& center, long double radius) {
    std::copy_n((origin + center).Rounded().begin(), within.size(), probe.position.begin());
    probe.radius = static_cast<double>(radius);
    return Overlaps(shape, Figure{0, probe}, banded);
  };

  std::deque<Face> open;
  for (const Facet& facet : barrier.tree().facets()) {
    open.push_back(FaceFrom(facet, origin));
    if (within.size() == 2) open.back()[0].z = open.back()[1].z = open.back()[2].z = 0;
  }
  for (int tries = 0; !open.empty(); open.pop_front()) {
    Face face = open.front();
    const Vector middle = (face[0] + face[1] + face[2]) * (1 / 3.0L);
    std::ranges::sort(face, {}, [&middle](const Vector& each) { return (each - middle).Length(); });
    if (overlaps(middle, (face[2] - middle).Length()) == Truth::kNo) continue;
    if (overlaps(middle, 0) == Truth::kYes) return Truth::kYes;
    if (++tries == kMostTries) return Truth::kMaybe;
    // The longest edge lies opposite the corner that is nearest to the middle.
    const Vector cut = (face[1] + face[2]) * 0.5L;
    open.push_back({face[0], face[1], cut});
    open.push_back({face[0], face[2], cut});
  }
  return Truth::kNo;
}

}  // namespace ambit::oracle
