// Bounds on the length of an integer vector, from a sort, right shifts and adds alone.
//
// This header needs only the standard library, so a fixed-point game can copy it. Results are the
// same on every machine. docs/distance.md proves the bounds and lists how tight they are.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>

namespace ambit::sorted {

inline constexpr size_t kMaxDimensions = 16;
inline constexpr int kMaxShift = 8;
inline constexpr size_t kFineSets = 4;

// kCoarse takes one weighted sum. kFine takes kFineSets more, and is never the looser of the two.
enum class Precision : uint8_t { kCoarse, kFine };

// A weight for each rank, where rank 0 is the largest magnitude. Bit s of a weight stands for the
// term `magnitude >> s`.
using Weights = std::array<uint16_t, kMaxDimensions>;

namespace internal {

// Turns a number of 256ths into a weight's bits.
constexpr uint16_t Shifts(int fraction) {
  uint16_t shifts = 0;
  for (int shift = 0; shift <= kMaxShift; ++shift) {
    shifts |= ((fraction >> (kMaxShift - shift)) & 1) << shift;
  }
  return shifts;
}

constexpr Weights In256ths(Weights fractions) {
  for (uint16_t& fraction : fractions) fraction = Shifts(fraction);
  return fractions;
}

}  // namespace internal

// The tables are indexed by the number of dimensions.
//   kCoarseWeights, kFineWeights: sets of weights whose norm is at most 1.
//   kCoarseRatio: in real arithmetic the coarse sum is at least this fraction of the length.
//   kFineRatio: the same for the largest of all the sums and the largest magnitude.
//   kCoarseScale, kFineScale: weights that are at least the reciprocals of those ratios.
//
// clang-format off
// BEGIN output of ambit_search_weights
inline constexpr std::array<Weights, 17> kCoarseWeights = {{
    {},
    internal::In256ths({256}),
    internal::In256ths({236, 97}),
    internal::In256ths({226, 96, 72}),
    internal::In256ths({220, 96, 64, 60}),
    internal::In256ths({216, 88, 72, 64, 41}),
    internal::In256ths({212, 88, 72, 64, 48, 34}),
    internal::In256ths({209, 88, 65, 64, 48, 48, 32}),
    internal::In256ths({208, 84, 66, 64, 40, 48, 40, 34}),
    internal::In256ths({205, 84, 68, 64, 48, 32, 48, 32, 32}),
    internal::In256ths({203, 84, 64, 64, 48, 48, 32, 32, 34, 32}),
    internal::In256ths({202, 84, 64, 64, 48, 32, 40, 36, 34, 32, 32}),
    internal::In256ths({200, 84, 64, 64, 48, 32, 40, 40, 32, 32, 32, 24}),
    internal::In256ths({200, 81, 64, 64, 40, 40, 40, 36, 32, 32, 32, 32, 24}),
    internal::In256ths({198, 82, 64, 64, 40, 40, 40, 32, 32, 32, 32, 32, 32, 20}),
    internal::In256ths({197, 84, 64, 48, 48, 48, 32, 40, 32, 32, 32, 32, 32, 16, 24}),
    internal::In256ths({196, 84, 64, 48, 48, 48, 32, 36, 32, 32, 32, 32, 32, 16, 32, 18}),
}};
inline constexpr std::array<double, 17> kCoarseRatio = {{
    {},
    1.0000, 0.9197, 0.8828, 0.8570, 0.8396, 0.8260, 0.8164, 0.8065,
    0.7981, 0.7916, 0.7856, 0.7803, 0.7761, 0.7708, 0.7675, 0.7636,
}};
inline constexpr std::array<uint16_t, 17> kCoarseScale = {{
    {},
    internal::Shifts(256), internal::Shifts(279), internal::Shifts(290), internal::Shifts(299),
    internal::Shifts(305), internal::Shifts(310), internal::Shifts(314), internal::Shifts(318),
    internal::Shifts(321), internal::Shifts(324), internal::Shifts(326), internal::Shifts(329),
    internal::Shifts(330), internal::Shifts(333), internal::Shifts(334), internal::Shifts(336),
}};
inline constexpr std::array<std::array<Weights, kFineSets>, 17> kFineWeights = {{
    {},
    {{internal::In256ths({256}),
      internal::In256ths({256}),
      internal::In256ths({256}),
      internal::In256ths({256})}},
    {{internal::In256ths({252, 45}),
      internal::In256ths({239, 91}),
      internal::In256ths({219, 132}),
      internal::In256ths({191, 170})}},
    {{internal::In256ths({242, 79, 23}),
      internal::In256ths({200, 159, 15}),
      internal::In256ths({187, 156, 78}),
      internal::In256ths({171, 140, 129})}},
    {{internal::In256ths({237, 84, 46, 11}),
      internal::In256ths({194, 162, 35, 18}),
      internal::In256ths({175, 143, 118, 19}),
      internal::In256ths({159, 141, 109, 92})}},
    {{internal::In256ths({236, 87, 45, 14, 7}),
      internal::In256ths({188, 166, 40, 27, 17}),
      internal::In256ths({170, 145, 117, 42, 11}),
      internal::In256ths({144, 131, 115, 107, 54})}},
    {{internal::In256ths({204, 151, 26, 17, 11, 5}),
      internal::In256ths({178, 147, 103, 33, 20, 12}),
      internal::In256ths({154, 135, 116, 93, 37, 11}),
      internal::In256ths({131, 122, 108, 101, 95, 51})}},
    {{internal::In256ths({207, 144, 41, 13, 8, 5, 3}),
      internal::In256ths({166, 154, 105, 41, 29, 23, 13}),
      internal::In256ths({152, 132, 114, 97, 46, 21, 6}),
      internal::In256ths({124, 116, 106, 101, 97, 65, 40})}},
    {{internal::In256ths({205, 145, 48, 8, 6, 4, 3, 1}),
      internal::In256ths({169, 147, 104, 50, 33, 24, 18, 7}),
      internal::In256ths({140, 126, 117, 108, 62, 26, 12, 6}),
      internal::In256ths({122, 110, 100, 95, 92, 84, 54, 33})}},
    {{internal::In256ths({187, 162, 40, 31, 27, 21, 19, 13, 7}),
      internal::In256ths({174, 136, 118, 45, 20, 15, 11, 8, 2}),
      internal::In256ths({141, 125, 113, 102, 68, 42, 19, 9, 5}),
      internal::In256ths({118, 108, 98, 90, 85, 81, 71, 50, 30})}},
    {{internal::In256ths({194, 152, 51, 29, 25, 18, 14, 11, 9, 2}),
      internal::In256ths({152, 140, 131, 66, 26, 17, 14, 10, 7, 2}),
      internal::In256ths({139, 119, 106, 97, 84, 54, 32, 17, 10, 4}),
      internal::In256ths({113, 104, 95, 88, 84, 81, 77, 57, 41, 26})}},
    {{internal::In256ths({182, 161, 76, 16, 13, 11, 9, 7, 5, 3, 2}),
      internal::In256ths({149, 132, 113, 87, 60, 30, 22, 19, 12, 8, 4}),
      internal::In256ths({122, 110, 101, 96, 91, 79, 55, 36, 14, 8, 5}),
      internal::In256ths({112, 103, 89, 83, 76, 73, 71, 70, 63, 43, 26})}},
    {{internal::In256ths({192, 150, 58, 31, 23, 21, 18, 16, 13, 10, 4, 1}),
      internal::In256ths({148, 136, 129, 76, 45, 16, 12, 12, 9, 7, 4, 2}),
      internal::In256ths({128, 114, 103, 95, 87, 70, 50, 32, 18, 12, 7, 3}),
      internal::In256ths({105, 97, 88, 83, 79, 77, 74, 71, 63, 47, 34, 21})}},
    {{internal::In256ths({175, 161, 82, 27, 20, 18, 16, 15, 14, 9, 7, 2, 1}),
      internal::In256ths({135, 127, 116, 99, 68, 46, 23, 16, 13, 11, 8, 6, 3}),
      internal::In256ths({123, 107, 95, 87, 83, 78, 69, 52, 35, 22, 12, 8, 3}),
      internal::In256ths({100, 95, 89, 77, 75, 72, 70, 68, 66, 63, 48, 36, 20})}},
    {{internal::In256ths({178, 156, 85, 36, 18, 14, 13, 11, 9, 7, 6, 3, 3, 1}),
      internal::In256ths({133, 124, 118, 106, 68, 47, 17, 9, 7, 5, 4, 3, 3, 0}),
      internal::In256ths({124, 111, 99, 86, 80, 73, 65, 50, 36, 22, 16, 10, 6, 4}),
      internal::In256ths({97, 92, 84, 78, 74, 72, 71, 70, 67, 64, 51, 40, 29, 17})}},
    {{internal::In256ths({185, 156, 75, 26, 15, 12, 10, 9, 8, 6, 4, 2, 1, 1, 1}),
      internal::In256ths({144, 128, 117, 93, 60, 36, 21, 16, 13, 11, 9, 8, 6, 3, 2}),
      internal::In256ths({123, 107, 97, 89, 85, 78, 62, 49, 35, 21, 15, 10, 7, 5, 3}),
      internal::In256ths({97, 91, 85, 79, 72, 71, 70, 68, 67, 62, 52, 41, 33, 25, 14})}},
    {{internal::In256ths({182, 155, 79, 32, 18, 14, 13, 12, 11, 9, 7, 4, 3, 2, 2, 2}),
      internal::In256ths({137, 123, 115, 103, 70, 47, 20, 11, 8, 6, 6, 4, 3, 3, 2, 0}),
      internal::In256ths({119, 107, 96, 86, 81, 75, 68, 53, 42, 31, 22, 16, 11, 8, 6, 3}),
      internal::In256ths({89, 87, 81, 76, 74, 72, 69, 67, 65, 63, 59, 49, 41, 33, 26, 16})}},
}};
inline constexpr std::array<double, 17> kFineRatio = {{
    {},
    1.0000, 0.9945, 0.9804, 0.9690, 0.9577, 0.9319, 0.9335, 0.9282,
    0.9083, 0.9146, 0.9022, 0.9010, 0.8829, 0.8702, 0.8703, 0.8480,
}};
inline constexpr std::array<uint16_t, 17> kFineScale = {{
    {},
    internal::Shifts(256), internal::Shifts(258), internal::Shifts(262), internal::Shifts(265),
    internal::Shifts(268), internal::Shifts(275), internal::Shifts(275), internal::Shifts(276),
    internal::Shifts(282), internal::Shifts(280), internal::Shifts(284), internal::Shifts(285),
    internal::Shifts(290), internal::Shifts(295), internal::Shifts(295), internal::Shifts(302),
}};
// END output of ambit_search_weights
// clang-format on

namespace internal {

// The floor of the exact weighted sum. Halving a running total, instead of shifting each term,
// loses less than 1 in all.
constexpr uint64_t WeightedSum(std::span<const uint64_t> values,
                               std::span<const uint16_t> weights) {
  uint64_t sum = 0;
  for (int shift = kMaxShift; shift >= 0; --shift) {
    sum >>= 1;
    for (size_t rank = 0; rank < values.size(); ++rank) {
      sum += ((weights[rank] >> shift) & 1) != 0 ? values[rank] : 0;
    }
  }
  return sum;
}

// The least integer above (lower_bound + 1) * scale.
constexpr uint64_t ScaleUp(uint64_t lower_bound, uint16_t scale) {
  return WeightedSum(std::array{lower_bound + 1}, std::array{scale}) + 1;
}

// A vector's absolute values, largest first.
class Magnitudes {
 public:
  constexpr explicit Magnitudes(std::span<const int32_t> differences) : size_(differences.size()) {
    assert(size_ >= 1 && size_ <= kMaxDimensions);
    for (size_t axis = 0; axis < size_; ++axis) {
      const int64_t difference = differences[axis];  // Widened, since -INT32_MIN overflows.
      const auto magnitude = static_cast<uint64_t>(difference < 0 ? -difference : difference);
      size_t rank = axis;
      for (; rank > 0 && values_[rank - 1] < magnitude; --rank) values_[rank] = values_[rank - 1];
      values_[rank] = magnitude;
    }
  }

  constexpr uint64_t CoarseBound() const {
    return std::max(values_[0], WeightedSum(values(), kCoarseWeights[size_]));
  }

  constexpr uint64_t FineBound() const {
    uint64_t bound = CoarseBound();
    for (const Weights& weights : kFineWeights[size_]) {
      bound = std::max(bound, WeightedSum(values(), weights));
    }
    return bound;
  }

  constexpr uint64_t Sum() const {
    uint64_t sum = 0;
    for (const uint64_t value : values()) sum += value;
    return sum;
  }

 private:
  constexpr std::span<const uint64_t> values() const { return {values_.data(), size_}; }

  size_t size_;
  std::array<uint64_t, kMaxDimensions> values_{};
};

}  // namespace internal

// Returns a value that is never above the Euclidean length of `differences`, and that never falls
// when a magnitude grows. It is exact along an axis.
//
// Requires: 1 to kMaxDimensions differences. Any values are safe.
constexpr uint64_t LowerBound(std::span<const int32_t> differences,
                              Precision precision = Precision::kCoarse) {
  const internal::Magnitudes magnitudes(differences);
  return precision == Precision::kFine ? magnitudes.FineBound() : magnitudes.CoarseBound();
}

// As LowerBound(), but never below the length.
constexpr uint64_t UpperBound(std::span<const int32_t> differences,
                              Precision precision = Precision::kCoarse) {
  const internal::Magnitudes magnitudes(differences);
  const size_t dimensions = differences.size();
  const uint64_t coarse = std::min(
      magnitudes.Sum(), internal::ScaleUp(magnitudes.CoarseBound(), kCoarseScale[dimensions]));
  if (precision == Precision::kCoarse) return coarse;
  return std::min(coarse, internal::ScaleUp(magnitudes.FineBound(), kFineScale[dimensions]));
}

}  // namespace ambit::sorted
