#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace ambit::test {

// Seeded values that are the same with every standard library, which its distributions are not.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t Bits() { return engine_(); }
  // In [0, bound). Requires bound > 0.
  size_t Below(size_t bound) { return Bits() % bound; }
  bool OneIn(size_t odds) { return Below(odds) == 0; }
  // In [lo, hi).
  double Real(double lo, double hi) {
    return lo + (hi - lo) * (static_cast<double>(Bits() >> 11) * 0x1p-53);
  }
  // A whole number in [lo, hi].
  double Whole(int lo, int hi) { return lo + static_cast<double>(Below(hi - lo + 1)); }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }
  template <typename Range>
  const auto& Pick(const Range& choices) {
    return choices[Below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace ambit::test
