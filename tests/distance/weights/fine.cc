// A set of weights is exact in its own direction, so choosing sets is clustering directions.
// Only operations that IEEE 754 defines exactly are used, so every machine finds the same sets.
#include "tests/distance/weights/fine.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

namespace ambit::sorted::search {
namespace {

constexpr int kSamples = 2000;
constexpr int kRestarts = 6;
constexpr int kRounds = 40;

using Direction = std::vector<double>;

double Dot(const Direction& a, const Direction& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Direction Normalized(Direction direction) {
  const double length = std::sqrt(Dot(direction, direction));
  for (double& component : direction) component /= length;
  return direction;
}

// Half are spread evenly. The rest lie on or between two edges of the sorted cone, where the worst
// errors are and where even sampling seldom goes.
std::vector<Direction> SampleDirections(size_t dimensions, std::mt19937& random) {
  const auto uniform = [&] { return (random() + 0.5) / 0x1p32; };
  std::vector<Direction> samples;
  while (samples.size() < kSamples) {
    Direction even(dimensions, -6);
    for (double& component : even) {
      for (int i = 0; i < 12; ++i) component += uniform();  // Nearly Gaussian.
      component = std::abs(component);
    }
    std::ranges::sort(even, std::greater());
    samples.push_back(Normalized(even));

    Direction stepped(dimensions);
    for (int step = 0; step < 2; ++step) {
      const size_t width = 1 + random() % dimensions;
      const double height = uniform() / std::sqrt(width);
      for (size_t rank = 0; rank < width; ++rank) stepped[rank] += height;
    }
    samples.push_back(Normalized(stepped));
  }
  return samples;
}

// Moves each centre from `first_free` on towards the samples that it serves, the worst served
// pulling hardest. Returns the sum of cubed errors before the move.
double Improve(std::span<const Direction> samples, size_t first_free,
               std::vector<Direction>& centers) {
  std::vector<Direction> pulls(centers.size(), Direction(samples.front().size()));
  std::vector<double> ratios(centers.size());
  double cost = 0;
  for (const Direction& sample : samples) {
    for (size_t i = 0; i < centers.size(); ++i) ratios[i] = Dot(centers[i], sample);
    const auto best = std::ranges::max_element(ratios);
    const double error = 1 - *best;
    cost += error * error * error;
    Direction& pull = pulls[best - ratios.begin()];
    for (size_t rank = 0; rank < pull.size(); ++rank) pull[rank] += error * error * sample[rank];
  }
  for (size_t i = first_free; i < centers.size(); ++i) {
    if (Dot(pulls[i], pulls[i]) == 0) continue;
    Direction moved = Normalized(pulls[i]);
    // A whole step overshoots, since the pull changes as the centre moves.
    for (size_t rank = 0; rank < moved.size(); ++rank) moved[rank] += 4 * centers[i][rank];
    centers[i] = Normalized(moved);
  }
  return cost;
}

// Rounds down, then rounds up whichever weights still fit, the largest first.
WeightSet Quantize(const Direction& center) {
  WeightSet weights;
  for (const double component : center) {
    weights.push_back(static_cast<int64_t>(component * kWeightUnit));
  }
  for (int64_t& weight : weights) {
    ++weight;
    if (!NeverOverestimates(weights)) --weight;
  }
  return weights;
}

}  // namespace

std::vector<WeightSet> FindFineWeights(std::span<const WeightSet> given, int count) {
  std::mt19937 random(1);
  const std::vector<Direction> samples = SampleDirections(given.front().size(), random);
  std::vector<Direction> fixed;
  for (const WeightSet& weights : given) {
    for (double& weight : fixed.emplace_back(weights.begin(), weights.end())) weight /= kWeightUnit;
  }

  std::vector<Direction> best;
  double best_cost = HUGE_VAL;
  for (int restart = 0; restart < kRestarts; ++restart) {
    std::vector<Direction> centers = fixed;
    for (int i = 0; i < count; ++i) centers.push_back(samples[random() % samples.size()]);
    double cost = 0;
    for (int round = 0; round < kRounds; ++round) cost = Improve(samples, fixed.size(), centers);
    if (cost < best_cost) {
      best_cost = cost;
      best.assign(centers.end() - count, centers.end());
    }
  }

  std::vector<WeightSet> sets(count);
  std::ranges::transform(best, sets.begin(), Quantize);
  std::ranges::sort(sets, std::greater());
  return sets;
}

}  // namespace ambit::sorted::search
