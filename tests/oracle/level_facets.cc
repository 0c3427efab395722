#include "tests/oracle/level_facets.h"

#include <CGAL/AABB_traits.h>
#include <CGAL/AABB_tree.h>
#include <CGAL/AABB_triangle_primitive.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Mpzf.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace ambit::oracle {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Triangles = std::vector<Kernel::Triangle_3>;
using Primitive = CGAL::AABB_triangle_primitive<Kernel, Triangles::const_iterator>;
using Exact = CGAL::Mpzf;

Kernel::Point_3 PointOf(const Corner& corner) { return {corner[0], corner[1], corner[2]}; }

Exact ExactArea(const Facet& facet, int axis) {
  const auto edge = [&](int corner, int turns) {
    return Exact(facet[corner][(axis + turns) % 3]) - Exact(facet[0][(axis + turns) % 3]);
  };
  return edge(1, 1) * edge(2, 2) - edge(1, 2) * edge(2, 1);
}

// Lists the triangles whose boxes a segment comes near. CGAL names the members.
struct NearSegment {
  // NOLINTBEGIN(readability-identifier-naming)
  static bool go_further() { return true; }
  bool do_intersect(double reach, const auto& node) const { return Meets(node.bbox(), reach); }
  void intersection(double reach, const Primitive& primitive) {
    if (Meets(primitive.id()->bbox(), reach)) found.push_back(primitive.id());
  }
  // NOLINTEND(readability-identifier-naming)

  bool Meets(const CGAL::Bbox_3& box, double reach) const {
    double enter = 0;
    double leave = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double way = to[axis] - from[axis];
      const double room = reach + 1e-12 * (std::abs(from[axis]) + std::abs(way) + reach);
      const double low = box.min(axis) - from[axis] - room;
      const double high = box.max(axis) - from[axis] + room;
      if (way == 0 && (low > 0 || high < 0)) return false;
      if (way == 0) continue;
      enter = std::max(enter, (way > 0 ? low : high) / way);
      leave = std::min(leave, (way > 0 ? high : low) / way);
    }
    return enter <= leave;
  }

  Corner from;
  Corner to;
  std::vector<Primitive::Id> found;
};

}  // namespace

Corner AreaVectorOf(const Facet& facet) {
  const auto on = [&facet](int axis) { return CGAL::to_double(ExactArea(facet, axis)); };
  return {on(0), on(1), on(2)};
}

double VolumeTo(const Facet& facet, const Corner& point) {
  const auto on = [&](int axis) {
    return ExactArea(facet, axis) * (Exact(point[axis]) - Exact(facet[0][axis]));
  };
  return CGAL::to_double(on(0) + on(1) + on(2));
}

struct FacetTree::Index {
  Triangles triangles;
  CGAL::AABB_tree<CGAL::AABB_traits<Kernel, Primitive>> tree;
};

FacetTree::FacetTree(std::vector<Facet> facets)
    : facets_(std::move(facets)), index_(std::make_unique<Index>()) {
  std::erase_if(facets_, [](const Facet& each) {
    return CGAL::collinear(PointOf(each[0]), PointOf(each[1]), PointOf(each[2]));
  });
  for (const auto& [a, b, c] : facets_) {
    index_->triangles.emplace_back(PointOf(a), PointOf(b), PointOf(c));
  }
  index_->tree.insert(index_->triangles.cbegin(), index_->triangles.cend());
}

FacetTree::~FacetTree() = default;

std::vector<const Facet*> FacetTree::Crossed(const Corner& from, const Corner& to,
                                             bool open) const {
  std::vector<const Facet*> crossed;
  if (from == to) return crossed;
  std::vector<Primitive::Id> met;
  index_->tree.all_intersected_primitives(Kernel::Segment_3(PointOf(from), PointOf(to)),
                                          std::back_inserter(met));
  for (const Primitive::Id triangle : met) {
    const auto in_plane = [&triangle](const Corner& end) {
      return CGAL::coplanar((*triangle)[0], (*triangle)[1], (*triangle)[2], PointOf(end));
    };
    if (open ? in_plane(from) || in_plane(to) : in_plane(from) && in_plane(to)) continue;
    crossed.push_back(&facets_[triangle - index_->triangles.cbegin()]);
  }
  return crossed;
}

std::vector<const Facet*> FacetTree::Near(const Corner& from, const Corner& to,
                                          double reach) const {
  NearSegment search{from, to, {}};
  index_->tree.traversal(reach, search);
  std::vector<const Facet*> near(search.found.size());
  std::ranges::transform(search.found, near.begin(), [this](Primitive::Id triangle) {
    return &facets_[triangle - index_->triangles.cbegin()];
  });
  return near;
}

}  // namespace ambit::oracle
