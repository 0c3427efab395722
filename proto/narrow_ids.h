#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "google/protobuf/repeated_field.h"

namespace ambit::v1 {

// Appends to an `ids_u32` column. Returns false, having appended none, if an id does not fit.
inline bool AddNarrowIds(std::span<const uint64_t> ids,
                         google::protobuf::RepeatedField<uint32_t>& field) {
  if (ids.empty()) return true;
  if (ids.front() > UINT32_MAX) return false;
  const int before = field.size();
  const int count = static_cast<int>(ids.size());
  field.Reserve(before + count);
  uint32_t* const narrow = field.AddNAlreadyReserved(count);
  uint64_t bits = 0;
#pragma omp simd reduction(| : bits)
  for (size_t i = 0; i < ids.size(); ++i) {
    bits |= ids[i];
    narrow[i] = static_cast<uint32_t>(ids[i]);
  }
  if (bits <= UINT32_MAX) return true;
  field.Truncate(before);
  return false;
}

}  // namespace ambit::v1
