// Every question here asks for the pair of spheres, one from each solid, with the least score.
#include "core/body/solid.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "core/body/vectors.h"

namespace ambit::core {
namespace {

// A sweep: with g the gap between the centres, v the travel and R the sum of the radii, the
// fraction is the lesser root of a t^2 - 2 b t + c, where a = v.v, b = g.v and c = g.g - R^2. It is
// taken as c / (b + sqrt(b^2 - a c)), so only c and the discriminant can lose digits. When either
// does, both are found again at twice the precision.

constexpr double kNever = std::numeric_limits<double>::infinity();

// A difference below this share of its terms has lost too many digits.
constexpr double kCancelled = 1e-4;
// Bounds on the discriminant's error, as shares of its terms, in double and in Wide.
constexpr double kDoubleError = 1e-13;
constexpr double kWideError = 1e-30;
// Products below this may have underflowed.
constexpr double kTiny = 1e-290;

// A real as the sum of two doubles, good to about 32 digits.
struct Wide {
  static Wide Sum(double a, double b) {
    const double sum = a + b;
    const double from_b = sum - a;
    return {sum, (a - (sum - from_b)) + (b - from_b)};
  }

  Wide operator+(Wide other) const {
    const Wide sum = Sum(high, other.high);
    return Sum(sum.high, sum.low + (low + other.low));
  }
  Wide operator-(Wide other) const { return *this + Wide{-other.high, -other.low}; }
  Wide operator*(Wide other) const {
    const double product = high * other.high;
    return {product, std::fma(high, other.high, -product) + (high * other.low + low * other.high)};
  }
  // Exact, for a power of two.
  Wide Scaled(double factor) const { return {high * factor, low * factor}; }

  double high = 0;
  double low = 0;
};

// The power of two that brings a vector's length near 1.
double ScaleFor(const double* vector, int dimensions) {
  return std::scalbn(1.0, -std::ilogb(std::max(LargestMagnitude(vector, dimensions), kTiny)));
}

double PreciseRoot(const Ball& moving, const double* travel, const Ball& still, const double* gap,
                   int dimensions) {
  const double gap_scale = ScaleFor(gap, dimensions);
  const double travel_scale = ScaleFor(travel, dimensions);
  Wide a;
  Wide b;
  Wide c;
  for (int axis = 0; axis < dimensions; ++axis) {
    const Wide g = (Wide::Sum(still.center[axis], -moving.center[axis]) +
                    Wide::Sum(still.offset[axis], -moving.offset[axis]))
                       .Scaled(gap_scale);
    const Wide v{travel[axis] * travel_scale};
    a = a + v * v;
    b = b + g * v;
    c = c + g * g;
  }
  const Wide reach = Wide::Sum(moving.radius, still.radius).Scaled(gap_scale);
  c = c - reach * reach;
  const double discriminant = (b * b - a * c).high;
  if (b.high <= 0 || discriminant < -kWideError * b.high * b.high) return kNever;
  const double root = c.high / (b.high + std::sqrt(std::max(discriminant, 0.0)));
  return root <= 0 ? 0 : root * travel_scale / gap_scale;
}

// The fraction of `travel`, from 0 to 1, at which `moving` first touches `still`, or kNever. It is
// right to 1e-9, relative, even for a path that grazes or that starts just off a huge sphere.
double Sweep(const Ball& moving, const double* travel, const Ball& still, int dimensions) {
  Coordinates gap;
  double a = 0;
  double b = 0;
  double sum = 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    gap[axis] = CenterGap(moving, still, axis);
    a += travel[axis] * travel[axis];
    b += gap[axis] * travel[axis];
    sum += gap[axis] * gap[axis];
  }
  const double reach = moving.radius + still.radius;
  const double c = sum - reach * reach;
  if (c <= 0) return 0;
  const double discriminant = b * b - a * c;
  if (b <= 0 || discriminant < -kDoubleError * a * sum - kTiny) return kNever;

  const bool sound = c > kCancelled * sum && discriminant > kCancelled * a * sum + kTiny;
  const double root = sound ? c / (b + std::sqrt(discriminant))
                            : PreciseRoot(moving, travel, still, gap.data(), dimensions);
  if (root <= 1) return root;
  // The exact rule decides a touch at the very end.
  const double end = SumOfSquares(dimensions, [&](int axis) { return gap[axis] - travel[axis]; });
  return end <= reach * reach ? 1 : kNever;
}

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
