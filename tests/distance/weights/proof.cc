#include "tests/distance/weights/proof.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace ambit::sorted::search {
namespace {

constexpr int kMaxSplits = 20000;
constexpr int64_t kMaxSquaredLength = int64_t{1} << 56;

using Vector = std::vector<int64_t>;

int64_t Dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), int64_t{0});
}

// A direction that bounds a cone, and the ratio that each set reaches along it.
struct Edge {
  Vector direction;
  int64_t squared_length;
  std::vector<int64_t> ratios;
};

Edge MakeEdge(Vector direction, std::span<const WeightSet> sets) {
  Edge edge{.squared_length = Dot(direction, direction)};
  for (const WeightSet& weights : sets) {
    // Floating point proposes a ratio and integers confirm it.
    const int64_t sum = Dot(weights, direction) * kRatioUnit;
    auto ratio = static_cast<int64_t>(sum / (kWeightUnit * std::sqrt(edge.squared_length))) + 1;
    const auto square = [](__int128_t value) { return value * value; };
    while (square(ratio * kWeightUnit) * edge.squared_length > square(sum)) --ratio;
    edge.ratios.push_back(ratio);
  }
  edge.direction = std::move(direction);
  return edge;
}

// Covers the sorted vectors with cones. A sum that reaches some ratio on every edge of a cone
// reaches it throughout, so splitting the weakest cone raises what is proved.
class Cover {
 public:
  explicit Cover(std::span<const WeightSet> sets) : sets_(sets) {
    Vector direction(sets.front().size());
    Cone whole;
    for (int64_t& component : direction) {
      component = 1;
      whole.push_back(AddEdge(direction));
    }
    AddCone(std::move(whole));
  }

  int64_t ratio() const { return cones_.begin()->first; }

  // Returns false once nothing more can be proved.
  bool SplitWeakest() {
    Cone cone = cones_.begin()->second;
    for (const size_t edge : cone) {
      if (std::ranges::max(edges_[edge].ratios) == ratio()) return false;
    }
    const auto [first, second] = WidestPair(cone);
    Vector between = edges_[cone[first]].direction;
    std::ranges::transform(between, edges_[cone[second]].direction, between.begin(), std::plus());
    if (Dot(between, between) > kMaxSquaredLength) return false;

    cones_.erase(cones_.begin());
    Cone other = cone;
    cone[first] = other[second] = AddEdge(std::move(between));
    AddCone(std::move(cone));
    AddCone(std::move(other));
    return true;
  }

 private:
  using Cone = std::vector<size_t>;  // Indices into edges_.

  size_t AddEdge(Vector direction) {
    edges_.push_back(MakeEdge(std::move(direction), sets_));
    return edges_.size() - 1;
  }

  void AddCone(Cone cone) {
    int64_t best = 0;
    for (size_t set = 0; set < sets_.size(); ++set) {
      int64_t worst = kRatioUnit;
      for (const size_t edge : cone) worst = std::min(worst, edges_[edge].ratios[set]);
      best = std::max(best, worst);
    }
    cones_.emplace(best, std::move(cone));
  }

  std::pair<size_t, size_t> WidestPair(const Cone& cone) const {
    std::pair<size_t, size_t> widest;
    double least_cosine = 2;
    for (size_t i = 0; i < cone.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const Edge& a = edges_[cone[i]];
        const Edge& b = edges_[cone[j]];
        const double cosine = Dot(a.direction, b.direction) /
                              std::sqrt(static_cast<double>(a.squared_length) * b.squared_length);
        if (cosine < least_cosine) {
          least_cosine = cosine;
          widest = {i, j};
        }
      }
    }
    return widest;
  }

  std::span<const WeightSet> sets_;
  std::vector<Edge> edges_;
  std::multimap<int64_t, Cone> cones_;  // By proved ratio.
};

}  // namespace

bool NeverOverestimates(const WeightSet& weights) {
  return Dot(weights, weights) <= kWeightUnit * kWeightUnit;
}

int64_t ProveRatio(std::span<const WeightSet> sets) {
  Cover cover(sets);
  int splits = 0;
  while (splits < kMaxSplits && cover.SplitWeakest()) ++splits;
  return cover.ratio();
}

}  // namespace ambit::sorted::search
