#include "core/distance/sorted_distance.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

namespace ambit::sorted {
namespace {

using Differences = std::span<const int32_t>;

static_assert(LowerBound(std::array{4, 2, 0}) == 4);
static_assert(UpperBound(std::array{0, 0, 0}, Precision::kFine) == 0);

__int128_t Square(__int128_t value) { return value * value; }

__int128_t SquaredLength(Differences differences) {
  __int128_t sum = 0;
  for (const int32_t difference : differences) sum += Square(difference);
  return sum;
}

double Length(Differences differences) {
  return std::sqrt(static_cast<double>(SquaredLength(differences)));
}

// Mixes magnitudes, zeros and repeats, since the worst directions have all three.
std::vector<int32_t> RandomDifferences(size_t dimensions, std::mt19937& random) {
  std::vector<int32_t> differences(dimensions);
  const int scale = random() % 28;
  int32_t value = 0;
  for (int32_t& difference : differences) {
    if (random() % 3 == 0) {
      value = static_cast<int32_t>(random());
      value >>= scale + random() % 4;
    }
    difference = value;
  }
  std::ranges::shuffle(differences, random);
  return differences;
}

class SortedDistanceTest : public testing::TestWithParam<Precision> {
 protected:
  // The bounds hold exactly, and are as tight as docs/distance.md says.
  static testing::AssertionResult BoundsHold(Differences differences) {
    const uint64_t lower = LowerBound(differences, GetParam());
    const uint64_t upper = UpperBound(differences, GetParam());
    const __int128_t squared = SquaredLength(differences);
    const double length = Length(differences);
    const double ratio =
        (GetParam() == Precision::kFine ? kFineRatio : kCoarseRatio)[differences.size()];
    if (Square(lower) <= squared && squared <= Square(upper) && lower + 1 > ratio * length &&
        upper <= (length + 1) * (1 / ratio + 1.0 / 256) + 1) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << testing::PrintToString(std::vector(differences.begin(), differences.end()))
           << " has length " << length << " but bounds " << lower << " and " << upper;
  }
};

TEST_P(SortedDistanceTest, BoundsEverySortedTripleUpTo255) {
  for (int32_t a = 0; a <= 255; ++a) {
    for (int32_t b = 0; b <= a; ++b) {
      for (int32_t c = 0; c <= b; ++c) ASSERT_TRUE(BoundsHold(std::array{a, b, c}));
    }
  }
}

TEST_P(SortedDistanceTest, BoundsRandomVectorsInEveryDimension) {
  std::mt19937 random(1);
  for (size_t dimensions = 1; dimensions <= kMaxDimensions; ++dimensions) {
    for (int i = 0; i < 10000; ++i) ASSERT_TRUE(BoundsHold(RandomDifferences(dimensions, random)));
  }
}

TEST_P(SortedDistanceTest, BoundsExtremesOnEveryEdgeOfTheSortedCone) {
  for (size_t dimensions = 1; dimensions <= kMaxDimensions; ++dimensions) {
    for (const int32_t value : {INT32_MIN, INT32_MIN + 1, -1, 0, 1, INT32_MAX}) {
      std::vector<int32_t> differences(dimensions);
      for (int32_t& difference : differences) {
        difference = value;
        ASSERT_TRUE(BoundsHold(differences));
      }
    }
  }
}

// A sum comes nearest to overestimating along its own weights.
TEST_P(SortedDistanceTest, BoundsVectorsAlongTheWeights) {
  for (size_t dimensions = 1; dimensions <= kMaxDimensions; ++dimensions) {
    std::vector<Weights> sets(kFineWeights[dimensions].begin(), kFineWeights[dimensions].end());
    sets.push_back(kCoarseWeights[dimensions]);
    for (const Weights& weights : sets) {
      std::vector<int32_t> differences(dimensions);
      for (size_t rank = 0; rank < dimensions; ++rank) {
        for (int shift = 0; shift < 16; ++shift) {
          if ((weights[rank] >> shift) & 1) differences[rank] += (1 << 30) >> shift;
        }
      }
      ASSERT_TRUE(BoundsHold(differences));
    }
  }
}

TEST_P(SortedDistanceTest, IsExactAlongAnAxis) {
  for (const int32_t value : {INT32_MIN, -7, 0, 1, INT32_MAX}) {
    const std::array differences = {0, value, 0};
    const uint64_t length = std::abs(int64_t{value});
    EXPECT_EQ(LowerBound(differences, GetParam()), length);
    EXPECT_EQ(UpperBound(differences, GetParam()), length);
  }
}

TEST_P(SortedDistanceTest, NeverRisesWhenAMagnitudeShrinks) {
  std::mt19937 random(2);
  for (int i = 0; i < 50000; ++i) {
    const std::vector<int32_t> larger = RandomDifferences(1 + i % kMaxDimensions, random);
    std::vector<int32_t> smaller = larger;
    int32_t& changed = smaller[random() % smaller.size()];
    changed -= (changed > 0) - (changed < 0);
    std::ranges::shuffle(smaller, random);
    ASSERT_LE(LowerBound(smaller, GetParam()), LowerBound(larger, GetParam())) << "vector " << i;
    ASSERT_LE(UpperBound(smaller, GetParam()), UpperBound(larger, GetParam())) << "vector " << i;
  }
}

INSTANTIATE_TEST_SUITE_P(, SortedDistanceTest,
                         testing::Values(Precision::kCoarse, Precision::kFine),
                         [](const auto& test) {
                           return test.param == Precision::kFine ? "Fine" : "Coarse";
                         });

TEST(SortedPrecisionTest, FineIsNeverLooser) {
  std::mt19937 random(3);
  for (int i = 0; i < 50000; ++i) {
    const std::vector<int32_t> differences = RandomDifferences(1 + i % kMaxDimensions, random);
    ASSERT_GE(LowerBound(differences, Precision::kFine), LowerBound(differences)) << "vector " << i;
    ASSERT_LE(UpperBound(differences, Precision::kFine), UpperBound(differences)) << "vector " << i;
  }
}

TEST(SortedPrecisionTest, MeetsTheStatedErrorsInThreeDimensions) {
  constexpr double kShortest = 10000;
  EXPECT_LE(1 - kCoarseRatio[3] + 1 / kShortest, 0.12);
  EXPECT_LE(1 - kFineRatio[3] + 1 / kShortest, 0.03);

  constexpr int kDirections = 100000;
  std::mt19937 random(4);
  std::normal_distribution<double> gaussian;
  double total_error = 0;
  for (int i = 0; i < kDirections; ++i) {
    const std::array direction = {gaussian(random), gaussian(random), gaussian(random)};
    const double scale = kShortest / std::hypot(direction[0], direction[1], direction[2]);
    std::array<int32_t, 3> differences;
    for (int axis = 0; axis < 3; ++axis) differences[axis] = std::lround(direction[axis] * scale);
    total_error += 1 - LowerBound(differences, Precision::kFine) / Length(differences);
  }
  EXPECT_LE(total_error / kDirections, 0.01);
}

}  // namespace
}  // namespace ambit::sorted
