// Every question here asks for the pair of spheres, one from each solid, with the least score.
#include "core/body/solid.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "core/body/ball.h"
#include "core/body/sweep.h"
#include "core/body/vectors.h"

namespace ambit::core {
namespace {

double SquaredGap(const Ball& first, const Ball& second, int dimensions) {
  return SumOfSquares(dimensions, [&](int axis) { return CenterGap(first, second, axis); });
}

// Negative where they overlap.
double Clearance(const Ball& first, const Ball& second, int dimensions) {
  return std::sqrt(SquaredGap(first, second, dimensions)) - (first.radius + second.radius);
}

bool ArePlain(const Solid& first, const Solid& second) {
  return first.body == nullptr && second.body == nullptr;
}

struct Best {
  double score = kNever;
  std::pair<uint32_t, uint32_t> members;
};

// Branch and bound over two hierarchies. `Score` rates two members. `Bound` rates two balls, and is
// never above the score of members that they hold. Ties go by member, but the search ends at a
// score of `enough`.
template <typename Bound, typename Score>
class PairSearch {
 public:
  PairSearch(const Bound& bound, const Score& score, double enough, size_t* visits)
      : bound_(bound), score_(score), enough_(enough), visits_(visits) {}

  Best Run(const Solid& first, const Solid& second) {
    const double apart = SquaredGap(EnclosingBall(first), EnclosingBall(second), first.dimensions);
    slack_ = Slack(std::sqrt(apart) + first.radius + second.radius);
    const Branch first_root(first);
    const Branch second_root(second);
    Explore(Rate(first_root, second_root));
    return best_;
  }

 private:
  struct Pair {
    bool are_members() const { return first->is_member() && second->is_member(); }

    const Branch* first;
    const Branch* second;
    double score = 0;  // A lower bound, unless both are members.
  };

  Pair Rate(const Branch& first, const Branch& second) const {
    if (visits_ != nullptr) ++*visits_;
    Pair pair{&first, &second};
    pair.score = pair.are_members() ? score_(first.ball(0), second.ball())
                                    : bound_(first.ball(slack_), second.ball());
    return pair;
  }

  void Explore(const Pair& pair) {
    if (pair.score == kNever || pair.score > best_.score || best_.score <= enough_) return;
    const Branch& first = *pair.first;
    const Branch& second = *pair.second;
    if (pair.are_members()) {
      const std::pair members(first.member(), second.member());
      if (pair.score < best_.score || members < best_.members) best_ = {pair.score, members};
      return;
    }
    const bool split_first =
        second.is_member() || (!first.is_member() && first.radius() >= second.radius());
    const Branch left = (split_first ? first : second).first_child();
    const Branch right = (split_first ? first : second).second_child();
    Pair better = split_first ? Rate(left, second) : Rate(first, left);
    Pair worse = split_first ? Rate(right, second) : Rate(first, right);
    if (worse.score < better.score) std::swap(better, worse);
    Explore(better);
    Explore(worse);
  }

  const Bound& bound_;
  const Score& score_;
  const double enough_;
  size_t* const visits_;
  double slack_ = 0;
  Best best_;
};

// For a score that is never below 0. The result is never below the enclosing spheres' bound.
template <typename Bound, typename Score>
double LeastScore(const Solid& first, const Solid& second, size_t* visits, const Bound& bound,
                  const Score& score) {
  if (ArePlain(first, second)) return score(EnclosingBall(first), EnclosingBall(second));
  const double enclosing = bound(EnclosingBall(first), EnclosingBall(second));
  if (enclosing == kNever) return enclosing;
  return std::max(enclosing, PairSearch(bound, score, enclosing, visits).Run(first, second).score);
}

// For a score that is its own bound.
template <typename Score>
double LeastScore(const Solid& first, const Solid& second, size_t* visits, const Score& score) {
  return LeastScore(first, second, visits, score, score);
}

// Sliding along a surface leans into it by a rounding, which deepens a contact by under 1e-12.
bool GoesDeeper(const Ball& moving, const double* travel, const Ball& still, int dimensions) {
  Coordinates toward;
  Coordinates way;
  for (int axis = 0; axis < dimensions; ++axis) toward[axis] = CenterGap(moving, still, axis);
  return Normalize(toward.data(), dimensions, toward.data()) > 0 &&
         Normalize(travel, dimensions, way.data()) > 0 &&
         Dot(toward.data(), way.data(), dimensions) > kFloatRounding;
}

template <typename Compare>
bool Meet(const Solid& first, const Solid& second, size_t* visits, Compare within) {
  return LeastScore(first, second, visits, [&](const Ball& a, const Ball& b) {
           const double reach = a.radius + b.radius;
           return within(SquaredGap(a, b, first.dimensions), reach * reach) ? 0 : kNever;
         }) == 0;
}

// `offset` is room for the ball's.
Ball MemberBall(const Solid& solid, uint32_t member, Coordinates& offset) {
  if (solid.body == nullptr) return EnclosingBall(solid);
  solid.rotation.Apply(&solid.body->centers()[member * solid.dimensions], solid.dimensions,
                       offset.data());
  return {solid.center.data(), offset.data(), solid.body->radii()[member]};
}

}  // namespace

double SurfaceDistance(const Solid& solid, const double* point, size_t* visits) {
  const auto distance = [&](const Ball& a, const Ball& b) {
    return std::max(0.0, Clearance(a, b, solid.dimensions));
  };
  if (solid.body == nullptr) return distance(EnclosingBall(solid), {point, kNoOffset.data(), 0});
  Solid probe;
  probe.dimensions = solid.dimensions;
  std::copy_n(point, solid.dimensions, probe.center.begin());
  return LeastScore(solid, probe, visits, distance);
}

bool Touches(const Solid& first, const Solid& second, size_t* visits) {
  return Meet(first, second, visits, std::less_equal());
}

bool Overlaps(const Solid& first, const Solid& second, size_t* visits) {
  return Meet(first, second, visits, std::less());
}

std::optional<double> FirstTouch(const Solid& first, const double* travel, const Solid& second,
                                 size_t* visits) {
  const double fraction = LeastScore(first, second, visits, [&](const Ball& a, const Ball& b) {
    return Sweep(a, travel, b, first.dimensions);
  });
  if (fraction == kNever) return std::nullopt;
  return fraction;
}

std::optional<double> FirstImpact(const Solid& first, const double* travel, const Solid& second) {
  const int dimensions = first.dimensions;
  const auto touch = [&](const Ball& a, const Ball& b) { return Sweep(a, travel, b, dimensions); };
  const double fraction =
      LeastScore(first, second, nullptr, touch, [&](const Ball& a, const Ball& b) {
        const double own = touch(a, b);
        return own > 0 || GoesDeeper(a, travel, b, dimensions) ? own : kNever;
      });
  if (fraction == kNever) return std::nullopt;
  return fraction;
}

Contact DeepestContact(const Solid& first, const Solid& second, size_t* visits) {
  const int dimensions = first.dimensions;
  Contact contact;
  if (!ArePlain(first, second)) {
    const auto clearance = [&](const Ball& a, const Ball& b) {
      return Clearance(a, b, dimensions);
    };
    const Best best = PairSearch(clearance, clearance, -kNever, visits).Run(first, second);
    contact.first_sphere = best.members.first;
    contact.second_sphere = best.members.second;
  }
  Coordinates first_offset;
  Coordinates second_offset;
  const Ball a = MemberBall(first, contact.first_sphere, first_offset);
  const Ball b = MemberBall(second, contact.second_sphere, second_offset);
  for (int axis = 0; axis < dimensions; ++axis) contact.normal[axis] = CenterGap(a, b, axis);
  const double distance = Normalize(contact.normal.data(), dimensions, contact.normal.data());
  contact.depth = std::max(0.0, (a.radius + b.radius) - distance);

  // The middle of the stretch that both cover on the line through their centres.
  const double middle =
      (std::max(-a.radius, distance - b.radius) + std::min(a.radius, distance + b.radius)) / 2;
  for (int axis = 0; axis < dimensions; ++axis) {
    contact.point[axis] = a.center[axis] + (a.offset[axis] + contact.normal[axis] * middle);
  }
  return contact;
}

}  // namespace ambit::core
