#include "core/track/strip_tree.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/track/ground.h"

namespace ambit::core {
namespace {

constexpr double kWorthVisiting = 1 - 1e-6;

double SquaredDistance(GroundPoint point, GroundPoint from, GroundPoint to) {
  const GroundPoint chord = to - from;
  const GroundPoint gap = point - from;
  const double reach = Dot(gap, chord);
  const double whole = Dot(chord, chord);
  const GroundPoint rest = gap - chord * (reach <= 0 ? 0 : (reach >= whole ? 1 : reach / whole));
  return Dot(rest, rest);
}

}  // namespace

struct StripTree::Question {
  std::span<const Rib> ribs;
  GroundPoint point;
  int64_t first;
  int64_t end;
  Nearest& nearest;
};

StripTree::StripTree(std::span<const Rib> ribs)
    : strays_(2 * std::bit_ceil(ribs.size() / kLeafSegments + 1)) {
  Measure(ribs, {1, 0, std::ssize(ribs) - 1});
}

void StripTree::Measure(std::span<const Rib> ribs, Part part) {
  double farthest = 0;
  for (int64_t i = part.first + 1; i < part.end; ++i) {
    farthest = std::max(
        farthest, SquaredDistance(ribs[i].point, ribs[part.first].point, ribs[part.end].point));
  }
  strays_[part.index] = std::sqrt(farthest);
  if (part.is_leaf()) return;
  Measure(ribs, part.front());
  Measure(ribs, part.back());
}

void StripTree::Search(std::span<const Rib> ribs, GroundPoint point, int64_t first, int64_t end,
                       Nearest& nearest) const {
  Visit({ribs, point, first, end, nearest}, {1, 0, std::ssize(ribs) - 1});
}

double StripTree::Bound(const Question& question, Part part) const {
  if (part.end <= question.first || part.first >= question.end) {
    return std::numeric_limits<double>::infinity();
  }
  return std::sqrt(SquaredDistance(question.point, question.ribs[part.first].point,
                                   question.ribs[part.end].point)) -
         strays_[part.index];
}

void StripTree::Visit(const Question& question, Part part) const {
  Nearest& nearest = question.nearest;
  if (part.is_leaf()) {
    for (int64_t i = std::max(part.first, question.first); i < std::min(part.end, question.end);
         ++i) {
      const double distance = std::sqrt(
          SquaredDistance(question.point, question.ribs[i].point, question.ribs[i + 1].point));
      if (distance < nearest.distance) nearest = {i, distance};
    }
    return;
  }
  std::pair near(Bound(question, part.front()), part.front());
  std::pair far(Bound(question, part.back()), part.back());
  if (far.first < near.first) std::swap(near, far);
  for (const auto& [bound, half] : {near, far}) {
    if (std::max(bound, 0.0) < nearest.distance * kWorthVisiting) Visit(question, half);
  }
}

}  // namespace ambit::core
