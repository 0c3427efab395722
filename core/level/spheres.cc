#include "core/level/spheres.h"

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>

#include "absl/container/inlined_vector.h"

namespace ambit::core {
namespace {

constexpr size_t kMostContacts = 16;

// A sphere that an earlier sweep left against a surface may be this far off it.
double ContactSlack(const Vec3& center, double radius) {
  return 1e-9 * radius + 0x1p-50 * Magnitude(center);
}

// A contact whose point is measured from the sphere's centre.
struct SphereContact {
  // Whether a point is on or behind its plane. Surfaces made in float are flat only to a rounding.
  bool Hides(const Vec3& point, double slack) const {
    const Vec3 away = point - hit.point;
    return Dot(away, hit.normal) <= kFloatRounding * Magnitude(away) + slack;
  }
  auto rank() const { return std::tuple(-hit.depth, hit.obstacle->id, triangle); }

  ObstacleHit hit;
  uint32_t triangle;
  bool on_face = false;  // Rather than on an edge or a corner alone.
  bool hidden = false;
};
using SphereContacts = absl::InlinedVector<SphereContact, 8>;

// The way out of a solid that holds the centre is through the nearest face.
std::optional<SphereContact> ContactFromWithin(const Placed& placed, const Vec3& center,
                                               double radius) {
  std::optional<SphereContact> best;
  for (uint32_t index = 0; index < placed.geometry.triangles(); ++index) {
    const Triangle face = placed.triangle(index).From(center);
    const std::optional<NearestPoint> near = NearestToOrigin(face);
    if (!near || (best && radius + near->distance >= best->hit.depth)) continue;
    const Vec3 normal =
        near->distance > ContactSlack(center, radius) ? -near->normal : NormalOf(face);
    best = {{&placed.obstacle, 0, near->point, normal, radius + near->distance}, index};
  }
  return best;
}

// A sphere's contacts, deepest first. Of those that a deeper one hides, only some on faces are
// listed, because their planes still hide the seams of those faces.
SphereContacts ContactsOf(const Level& level, const Vec3& center, double radius,
                          const ObstacleFilter& filter) {
  const double slack = ContactSlack(center, radius);
  const Beam beam = Beam::Along(center, center, radius + slack);
  SphereContacts all;
  level.Search(beam, filter, [&](const Placed& placed) {
    if (placed.Locate(center) != Where::kOutside) {
      if (const auto contact = ContactFromWithin(placed, center, radius)) all.push_back(*contact);
      return false;
    }
    return placed.Search(beam, [&](uint32_t index) {
      const std::optional<NearestPoint> near = NearestToOrigin(placed.triangle(index).From(center));
      if (!near || near->distance > radius + slack) return false;
      // Measuring from the centre rounds a triangle, and may give area to one that has none.
      const Vec3 normal = NormalOf(placed.triangle(index));
      if (Magnitude(normal) == 0) return false;
      all.push_back({{&placed.obstacle, 0, near->point, near->normal, radius - near->distance},
                     index,
                     Magnitude(Cross(normal, near->normal)) <= kFloatRounding});
      return false;
    });
  });
  std::ranges::sort(all, {}, &SphereContact::rank);
  SphereContacts kept;
  std::array<size_t, 2> counts = {};  // Of those that are not hidden, and those that are.
  for (SphereContact& each : all) {
    each.hidden = std::ranges::any_of(
        kept, [&](const SphereContact& deeper) { return deeper.Hides(each.hit.point, slack); });
    if ((!each.hidden || each.on_face) && ++counts[each.hidden ? 1 : 0] <= kMostContacts)
      kept.push_back(each);
  }
  return kept;
}

ObstacleHit InWorld(ObstacleHit hit, const Vec3& center, uint32_t sphere) {
  hit.point = hit.point + center;
  hit.depth = std::max(hit.depth, 0.0);
  hit.sphere = sphere;
  return hit;
}

// One sphere on its way.
class MovingSphere {
 public:
  MovingSphere(const Level& level, const Vec3& center, double radius, const Vec3& travel,
               const ObstacleFilter& filter)
      : center_(center),
        radius_(radius),
        slack_(ContactSlack(center, radius)),
        beam_{center, travel, Vec3::All(radius + slack_)},
        contacts_(ContactsOf(level, center, radius, filter)) {}

  const Beam& beam() const { return beam_; }

  // Nothing if it hits the obstacle only after `until`. The point is measured from the start.
  std::optional<ObstacleHit> FirstHit(const Placed& placed, double until) const {
    for (const SphereContact& contact : contacts_) {
      if (!contact.hidden && contact.hit.obstacle == &placed.obstacle &&
          GoesInto(contact.hit.normal))
        return contact.hit;
    }
    std::optional<uint32_t> first;
    placed.SearchInOrder(beam_, until, [&](uint32_t index) {
      const std::optional<double> fraction = FirstTouch(placed.triangle(index));
      if (fraction && std::pair(*fraction, index) < std::pair(until, first.value_or(UINT32_MAX)) &&
          Magnitude(NormalOf(placed.triangle(index))) > 0) {
        until = *fraction;
        first = index;
      }
      return false;
    });
    if (!first) return std::nullopt;
    const Vec3 travelled = beam_.travel * until;
    const Triangle triangle = placed.triangle(*first).From(center_).From(travelled);
    const NearestPoint near = NearestToOrigin(triangle).value_or(NearestPoint());
    Vec3 normal = near.normal;
    if (near.distance <= slack_ + 0x1p-40 * Magnitude(travelled)) {
      normal = NormalOf(triangle);
      if (Dot(normal, beam_.travel) > 0) normal = -normal;
    }
    return ObstacleHit{&placed.obstacle, until, near.point + travelled, normal,
                       until == 0 ? radius_ - near.distance : 0};
  }

 private:
  bool GoesInto(const Vec3& normal) const {
    return Dot(normal, beam_.travel) < -kFloatRounding * Length(beam_.travel);
  }

  std::optional<double> FirstTouch(const Triangle& placed) const {
    const Triangle triangle = placed.From(center_);
    for (const SphereContact& contact : contacts_) {
      const auto hidden = [&](const Vec3& corner) { return contact.Hides(corner, slack_); };
      if (!GoesInto(contact.hit.normal) && std::ranges::all_of(triangle, hidden))
        return std::nullopt;
    }
    // The distance to a triangle is convex along a line, so one that it is not nearing stays clear.
    const std::optional<NearestPoint> near =
        contacts_.empty() ? std::nullopt : NearestToOrigin(triangle);
    if (near && near->distance <= radius_ + slack_) {
      return GoesInto(near->normal) ? std::optional(0.0) : std::nullopt;
    }
    if (radius_ > 0) {
      if (const auto fraction = SweepSphere(triangle, radius_, beam_.travel)) return fraction;
    }
    // The exact test keeps a point, or a sphere as small as a rounding, from slipping through a
    // seam.
    const Vec3 end = center_ + beam_.travel;
    if (!Crosses(placed, center_, end, Ends::kClosed)) return std::nullopt;
    return CrossingFraction(placed, center_, end);
  }

  const Vec3 center_;
  const double radius_;
  const double slack_;
  const Beam beam_;
  const SphereContacts contacts_;
};

bool VisitSpheres(const Level& level, const Branch& branch, int dimensions, const Vec3& travel,
                  const ObstacleFilter& filter,
                  absl::FunctionRef<bool(const Vec3&, double, uint32_t)> visit) {
  const Ball ball = branch.ball();
  const Vec3 center = Vec3::Of(ball.center, dimensions) + Vec3::Of(ball.offset, dimensions);
  if (branch.is_member()) return visit(center, ball.radius, branch.member());
  const Beam beam = {center, travel,
                     Vec3::All(ball.radius + 4 * ContactSlack(center, ball.radius))};
  const auto is_near = [&beam](const Placed& placed) {
    return placed.geometry.is_solid() ||
           placed.Search(beam, [](uint32_t /*index*/) { return true; });
  };
  return level.Search(beam, filter, is_near) &&
         (VisitSpheres(level, branch.first_child(), dimensions, travel, filter, visit) ||
          VisitSpheres(level, branch.second_child(), dimensions, travel, filter, visit));
}

}  // namespace

bool ForEachSphereNear(const Level& level, const Solid& solid, const Vec3& travel,
                       const ObstacleFilter& filter,
                       absl::FunctionRef<bool(const Vec3&, double, uint32_t)> visit) {
  return VisitSpheres(level, Branch(solid), solid.dimensions, travel, filter, visit);
}

void FindContacts(const Level& level, const Solid& solid, const ObstacleFilter& filter,
                  std::vector<ObstacleHit>& contacts) {
  contacts.clear();
  ForEachSphereNear(level, solid, {}, filter,
                    [&](const Vec3& center, double radius, uint32_t sphere) {
                      for (const SphereContact& each : ContactsOf(level, center, radius, filter)) {
                        if (!each.hidden) contacts.push_back(InWorld(each.hit, center, sphere));
                      }
                      return false;
                    });
  if (solid.body == nullptr) return;

  // Of a body's spheres that touch one plane, the deepest stands for all.
  std::ranges::stable_sort(contacts, {}, [](const ObstacleHit& each) {
    return std::tuple(-each.depth, each.obstacle->id, each.sphere);
  });
  auto end = contacts.begin();
  for (const ObstacleHit& each : contacts) {
    const auto hides = [&](const ObstacleHit& deeper) {
      return Magnitude(deeper.normal - each.normal) <= kFloatRounding &&
             SphereContact{deeper}.Hides(each.point, ContactSlack(each.point, solid.radius));
    };
    if (std::cmp_less(end - contacts.begin(), kMostContacts) &&
        std::none_of(contacts.begin(), end, hides)) {
      *end++ = each;
    }
  }
  contacts.erase(end, contacts.end());
}

void SweepSolid(const Level& level, const Solid& solid, const Vec3& travel,
                const ObstacleFilter& filter, bool first_only, std::vector<ObstacleHit>& hits) {
  hits.clear();
  double until = 1;
  ForEachSphereNear(
      level, solid, travel, filter, [&](const Vec3& center, double radius, uint32_t index) {
        const MovingSphere sphere(level, center, radius, travel, filter);
        return level.SearchInOrder(sphere.beam(), filter, until, [&](const Placed& placed) {
          if (const std::optional<ObstacleHit> hit = sphere.FirstHit(placed, until)) {
            hits.push_back(InWorld(*hit, center, index));
            if (first_only) until = hit->fraction;
          }
          return false;
        });
      });
  if (solid.body == nullptr) return;
  std::ranges::sort(hits, {}, [](const ObstacleHit& each) {
    return std::tuple(each.obstacle->id, each.fraction, -each.depth, each.sphere);
  });
  const auto repeats = std::ranges::unique(hits, {}, &ObstacleHit::obstacle);
  hits.erase(repeats.begin(), repeats.end());
}

}  // namespace ambit::core
