#pragma once

#include <cstddef>

#include "core/base/buffer.h"
#include "core/distance/verdict.h"

namespace ambit::core {

// Aligned columns of one length, each with room for a whole vector after its last value.
template <typename T>
class Columns {
 public:
  // Leaves the values unset.
  void Reset(size_t columns, size_t length) {
    // An odd number of blocks keeps the columns from competing for the same sets of the cache.
    stride_ = ((length / kLanes + 2) | 1) * kLanes;
    values_.resize(columns * stride_);
  }

  size_t stride() const { return stride_; }
  T* operator[](size_t column) { return values_.data() + column * stride_; }
  const T* operator[](size_t column) const { return values_.data() + column * stride_; }

 private:
  size_t stride_ = 0;
  Buffer<T> values_;
};

}  // namespace ambit::core
