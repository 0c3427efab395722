// What can be proved about sets of weights, in exact integer arithmetic.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ambit::sorted::search {

inline constexpr int64_t kWeightUnit = 256;
inline constexpr int64_t kRatioUnit = 10000;

// A weight for each rank, in units of 1 / kWeightUnit.
using WeightSet = std::vector<int64_t>;

// Whether the set's norm is at most 1, so that its sum is never above a vector's length.
bool NeverOverestimates(const WeightSet& weights);

// A fraction of the length, in units of 1 / kRatioUnit, that the largest of the sets' sums reaches
// for every sorted vector. For one set it is the best such figure; for several it may be lower.
int64_t ProveRatio(std::span<const WeightSet> sets);

}  // namespace ambit::sorted::search
