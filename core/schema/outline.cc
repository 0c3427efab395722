#include "core/schema/outline.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"

namespace ambit::core {
namespace {

OutlinePoint Between(OutlinePoint from, OutlinePoint to) {
  return {to[0] - from[0], to[1] - from[1]};
}
double Dot(OutlinePoint a, OutlinePoint b) { return a[0] * b[0] + a[1] * b[1]; }
double Cross(OutlinePoint a, OutlinePoint b) { return a[0] * b[1] - a[1] * b[0]; }

struct Edge {
  // 1 to the left of the edge's line, -1 to the right, and 0 on it.
  int SideOf(OutlinePoint point) const {
    const double cross = Cross(Between(from, to), Between(from, point));
    return static_cast<int>(cross > 0) - static_cast<int>(cross < 0);
  }

  bool Meets(const Edge& other) const {
    for (int axis = 0; axis < 2; ++axis) {
      if (std::max(from[axis], to[axis]) < std::min(other.from[axis], other.to[axis]) ||
          std::min(from[axis], to[axis]) > std::max(other.from[axis], other.to[axis])) {
        return false;
      }
    }
    return SideOf(other.from) * SideOf(other.to) <= 0 && other.SideOf(from) * other.SideOf(to) <= 0;
  }

  OutlinePoint from;
  OutlinePoint to;
};

std::string Text(OutlinePoint point) { return absl::StrCat("(", point[0], ", ", point[1], ")"); }

}  // namespace

void ReadOutline(std::span<const double> corners, std::vector<OutlinePoint>& outline) {
  outline.clear();
  for (size_t i = 0; i + 1 < corners.size(); i += 2) {
    const OutlinePoint corner = {corners[i], corners[i + 1]};
    if (outline.empty() || corner != outline.back()) outline.push_back(corner);
  }
  if (outline.size() > 1 && outline.back() == outline.front()) outline.pop_back();
}

std::string OutlineProblem(std::span<const OutlinePoint> outline) {
  const size_t count = outline.size();
  if (count < 3 || count > kMaxPolygonCorners) {
    return absl::StrCat("has ", count, " distinct corners, but needs 3 to ", kMaxPolygonCorners);
  }
  const auto edge = [&](size_t i) { return Edge{outline[i], outline[i + 1 < count ? i + 1 : 0]}; };
  for (size_t i = 0; i < count; ++i) {
    const Edge first = edge(i);
    const OutlinePoint next = edge((i + 1) % count).to;
    if (first.SideOf(next) == 0 &&
        Dot(Between(first.to, first.from), Between(first.to, next)) > 0) {
      return "the polygon touches itself: it doubles back at " + Text(first.to);
    }
    // The last edge is the first one's neighbour.
    for (size_t j = i + 2; j < (i == 0 ? count - 1 : count); ++j) {
      if (!first.Meets(edge(j))) continue;
      return absl::StrCat("the polygon crosses or touches itself: the edge from ", Text(first.from),
                          " meets the edge from ", Text(outline[j]));
    }
  }
  return "";
}

}  // namespace ambit::core
