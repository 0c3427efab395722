#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/bench/contender.h"
#include "tests/bench/scene.h"

namespace ambit::bench {

// The exact rule, for two of the scene's entities.
inline bool Touch(const Vec3& a, const Vec3& b) {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double gap = double{a[axis]} - b[axis];
    sum += gap * gap;
  }
  return sum <= 4 * kEntityRadius * kEntityRadius;
}

// A tick's pairs, in any order. The memory is kept from tick to tick.
class PairList {
 public:
  PairList() = default;
  PairList(std::span<const uint64_t> ids, std::span<const uint64_t> other_ids) {
    for (size_t i = 0; i < ids.size(); ++i) Add(ids[i], other_ids[i]);
  }

  void Clear() { pairs_.clear(); }
  void Add(uint32_t id, uint32_t other_id) {
    pairs_.push_back(uint64_t{std::min(id, other_id)} << 32 | std::max(id, other_id));
  }

  uint64_t Sum() const { return SumOf(pairs_); }
  std::vector<Digest> Digests() const { return {Digest::Of(pairs_)}; }

 private:
  std::vector<uint64_t> pairs_;
};

}  // namespace ambit::bench
