#include "core/body/body.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/dimensions.h"
#include "core/body/vectors.h"

namespace ambit::core {

Body::Body(std::string name, int dimensions, std::vector<double> centers, std::vector<double> radii)
    : name_(std::move(name)),
      dimensions_(dimensions),
      centers_(std::move(centers)),
      radii_(std::move(radii)) {
  assert(!radii_.empty() && centers_.size() == radii_.size() * dimensions_);
  std::vector<uint32_t> members = DistinctMembers();
  reach_ = RadiusAbout(Coordinates{}.data(), members);
  reach_ += Slack(reach_);
  nodes_.reserve(2 * members.size() - 1);
  node_centers_.reserve(nodes_.capacity() * dimensions_);
  AddNodes(members);
}

double Body::ValueOf(uint32_t member, size_t axis) const {
  return axis == dimensions_ ? radii_[member] : centers_[member * dimensions_ + axis];
}

// No bound could tell equal members apart, so a search for the deepest would try them all.
std::vector<uint32_t> Body::DistinctMembers() const {
  const auto before = [&](uint32_t a, uint32_t b) {
    size_t axis = 0;
    while (axis < dimensions_ && ValueOf(a, axis) == ValueOf(b, axis)) ++axis;
    return ValueOf(a, axis) < ValueOf(b, axis);
  };
  std::vector<uint32_t> members(radii_.size());
  std::iota(members.begin(), members.end(), 0);
  std::sort(members.begin(), members.end(),
            [&](uint32_t a, uint32_t b) { return before(a, b) || (!before(b, a) && a < b); });
  const auto equal = [&](uint32_t a, uint32_t b) { return !before(a, b) && !before(b, a); };
  members.erase(std::unique(members.begin(), members.end(), equal), members.end());
  return members;
}

double Body::RadiusAbout(const double* center, std::span<const uint32_t> members) const {
  double radius = 0;
  for (const uint32_t member : members) {
    const double sum =
        SumOfSquares(dimensions_, [&](int axis) { return ValueOf(member, axis) - center[axis]; });
    radius = std::max(radius, std::sqrt(sum) + radii_[member]);
  }
  return radius;
}

// Halves the members along the axis, or the radius, in which they differ most.
void Body::AddNodes(std::span<uint32_t> members) {
  size_t widest = 0;
  double widest_spread = 0;
  for (size_t axis = 0; axis <= dimensions_; ++axis) {
    double lo = ValueOf(members[0], axis);
    double hi = lo;
    for (const uint32_t member : members) {
      lo = std::min(lo, ValueOf(member, axis));
      hi = std::max(hi, ValueOf(member, axis));
    }
    if (axis < dimensions_) node_centers_.push_back((lo + hi) / 2);
    if (hi - lo > widest_spread) {
      widest = axis;
      widest_spread = hi - lo;
    }
  }
  const uint32_t index = nodes_.size();
  nodes_.push_back({.radius = RadiusAbout(node_center(index), members), .member = members[0]});
  if (members.size() == 1) return;

  const size_t half = members.size() / 2;
  std::nth_element(members.begin(), members.begin() + half, members.end(),
                   [&](uint32_t a, uint32_t b) {
                     return std::pair(ValueOf(a, widest), a) < std::pair(ValueOf(b, widest), b);
                   });
  AddNodes(members.first(half));
  nodes_[index].second_child = nodes_.size();
  AddNodes(members.subspan(half));
}

}  // namespace ambit::core
