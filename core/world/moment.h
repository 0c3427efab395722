#pragma once

#include <cstdint>

namespace ambit::core {

// When a query is asked. proto/ambit/v1/query.proto states what each member means.
struct Moment {
  enum class Past : uint8_t { kPresent, kVersion, kFrame, kTime };

  Past past = Past::kPresent;
  uint64_t number = 0;  // The version or the frame.
  double time = 0;
  double ahead = 0;
};

}  // namespace ambit::core
