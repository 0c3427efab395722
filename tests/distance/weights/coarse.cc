#include "tests/distance/weights/coarse.h"

#include <bit>
#include <cmath>
#include <map>
#include <utility>

namespace ambit::sorted::search {
namespace {

constexpr double kTolerance = 0.006;

// The ratio of the best real weights, which are proportional to sqrt(k) - sqrt(k - 1).
double IdealRatio(int dimensions) {
  double squared_norm = 0;
  for (int k = 1; k <= dimensions; ++k) {
    const double weight = std::sqrt(k) - std::sqrt(k - 1);
    squared_norm += weight * weight;
  }
  return 1 / std::sqrt(squared_norm);
}

struct Prefix {
  WeightSet weights;
  int64_t squared_norm = 0;
};

}  // namespace

// A set's ratio is the least of (sum of its first k weights) / sqrt(k). So of the prefixes with the
// same number of terms and the same sum, only the one with the smallest norm is worth extending.
WeightSet FindCoarseWeights(int dimensions) {
  const double ratio = IdealRatio(dimensions) - kTolerance;
  using TermsAndSum = std::pair<int, int64_t>;
  std::map<TermsAndSum, Prefix> prefixes = {{{0, 0}, {}}};
  for (int k = 1; k <= dimensions; ++k) {
    const auto least_sum = static_cast<int64_t>(std::ceil(ratio * std::sqrt(k) * kWeightUnit));
    std::map<TermsAndSum, Prefix> longer;
    for (const auto& [key, prefix] : prefixes) {
      const auto [terms, sum] = key;
      for (int64_t weight = std::max<int64_t>(least_sum - sum, 0);; ++weight) {
        const int64_t squared_norm = prefix.squared_norm + weight * weight;
        if (squared_norm > kWeightUnit * kWeightUnit) break;
        Prefix& best = longer[{terms + std::popcount<uint64_t>(weight), sum + weight}];
        if (!best.weights.empty() && best.squared_norm <= squared_norm) continue;
        best = {prefix.weights, squared_norm};
        best.weights.push_back(weight);
      }
    }
    prefixes = std::move(longer);
  }
  return prefixes.empty() ? WeightSet() : prefixes.begin()->second.weights;
}

}  // namespace ambit::sorted::search
