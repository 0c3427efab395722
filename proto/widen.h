#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "google/protobuf/repeated_field.h"

namespace ambit::v1 {

// Appends a message's column to one whose values may be of another type.
template <typename From, typename To>
void AppendWidened(const google::protobuf::RepeatedField<From>& field, std::vector<To>& out) {
  const From* const values = field.data();
  const size_t count = field.size();
  if constexpr (sizeof(To) <= sizeof(From)) {
    out.insert(out.end(), values, values + count);
  } else {
    // At -O2, GCC's insert() would convert one value at a time.
    if (out.size() + count > out.capacity()) out.reserve(out.size() + std::max(count, out.size()));
    std::array<To, 512> block;
    for (size_t first = 0; first < count; first += block.size()) {
      const size_t size = std::min(block.size(), count - first);
#pragma omp simd
      for (size_t i = 0; i < size; ++i) block[i] = values[first + i];
      out.insert(out.end(), block.data(), block.data() + size);
    }
  }
}

}  // namespace ambit::v1
