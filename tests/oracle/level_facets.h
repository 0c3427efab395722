// Exact questions about triangles, answered by CGAL.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace ambit::oracle {

using Corner = std::array<double, 3>;
using Facet = std::array<Corner, 3>;

// (b - a) x (c - a), worked out exactly and then rounded.
Corner AreaVectorOf(const Facet& facet);

// That vector times (point - a), in the same way.
double VolumeTo(const Facet& facet, const Corner& point);

// Triangles in a tree of boxes. Those with no area are left out.
class FacetTree {
 public:
  explicit FacetTree(std::vector<Facet> facets);
  ~FacetTree();

  const std::vector<Facet>& facets() const { return facets_; }

  // Those that the segment meets without lying in their planes. An open one lacks its ends.
  std::vector<const Facet*> Crossed(const Corner& from, const Corner& to, bool open) const;

  // At least those within `reach` of the segment.
  std::vector<const Facet*> Near(const Corner& from, const Corner& to, double reach) const;

 private:
  struct Index;

  std::vector<Facet> facets_;
  std::unique_ptr<Index> index_;
};

}  // namespace ambit::oracle
