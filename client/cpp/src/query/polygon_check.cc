#include "client/cpp/src/query/polygon_check.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"

namespace ambit::internal {
namespace {

using Corner = std::array<double, 2>;

struct Edge {
  Corner from;
  Corner to;
  size_t index;  // Of `from`, among the corners as given.
};

Corner Between(const Corner& from, const Corner& to) { return {to[0] - from[0], to[1] - from[1]}; }

// The side of the edge's line that `point` is on: 1, -1, or 0 for on it. It rounds as the server
// does, so that the two agree on every polygon.
int Side(const Edge& edge, const Corner& point) {
  const Corner along = Between(edge.from, edge.to);
  const Corner offset = Between(edge.from, point);
  const double cross = along[0] * offset[1] - along[1] * offset[0];
  return static_cast<int>(cross > 0) - static_cast<int>(cross < 0);
}

bool Meet(const Edge& a, const Edge& b) {
  for (size_t axis = 0; axis < 2; ++axis) {
    const auto [a_low, a_high] = std::minmax(a.from[axis], a.to[axis]);
    const auto [b_low, b_high] = std::minmax(b.from[axis], b.to[axis]);
    if (a_high < b_low || b_high < a_low) return false;
  }
  return Side(a, b.from) * Side(a, b.to) <= 0 && Side(b, a.from) * Side(b, a.to) <= 0;
}

bool FoldsBack(const Edge& edge, const Edge& next) {
  const Corner back = Between(edge.to, edge.from);
  const Corner on = Between(next.from, next.to);
  return Side(edge, next.to) == 0 && back[0] * on[0] + back[1] * on[1] > 0;
}

}  // namespace

Status CheckPolygon(std::string_view field, std::span<const double> values) {
  if (values.size() % 2 != 0) return Invalid(field, "needs 2 coordinates for each corner");
  const size_t given = values.size() / 2;
  const auto corner = [values](size_t i) { return Corner{values[2 * i], values[2 * i + 1]}; };
  std::vector<Edge> edges;
  for (size_t i = 0; i < given; ++i) {
    const Edge edge{.from = corner(i), .to = corner((i + 1) % given), .index = i};
    if (edge.from != edge.to) edges.push_back(edge);
  }
  if (edges.size() < 3 || edges.size() > kMaxPolygonCorners) {
    return Invalid(field, "has " + std::to_string(edges.size()) +
                              " distinct corners, but needs 3 to " +
                              std::to_string(kMaxPolygonCorners));
  }
  for (size_t second = 1; second < edges.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      const Edge& a = edges[first];
      const Edge& b = edges[second];
      const bool closes = first == 0 && second + 1 == edges.size();
      if (first + 1 == second ? FoldsBack(a, b) : closes ? FoldsBack(b, a) : Meet(a, b)) {
        return Invalid(field, "crosses or touches itself, at the edges from corners " +
                                  std::to_string(a.index) + " and " + std::to_string(b.index));
      }
    }
  }
  return {};
}

}  // namespace ambit::internal
