#pragma once

#include <cstdint>
#include <string_view>

#include "core/distance/simd_cap.h"

namespace ambit::core {

// Which distance kernel prunes. Exact answers are the same with either.
enum class Kernel : uint8_t { kSquared, kSorted };

constexpr std::string_view KernelName(Kernel kernel) {
  return kernel == Kernel::kSquared ? "squared" : "sorted";
}

// The instruction set that the kernels run on at present, such as "AVX2".
const char* SimdTargetName();

// Applies the default cap before main(), in every program that uses the kernels. A static library's
// own initialisers run only if something refers to their file.
inline const bool kSimdTargetIsCapped = (CapSimdTarget(DefaultSimdTarget()), true);

}  // namespace ambit::core
