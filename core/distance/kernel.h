#pragma once

#include <cstdint>
#include <string_view>

namespace ambit::core {

// Which distance kernel prunes. Exact answers are the same with either.
enum class Kernel : uint8_t { kSquared, kSorted };

constexpr std::string_view KernelName(Kernel kernel) {
  return kernel == Kernel::kSquared ? "squared" : "sorted";
}

// The instruction set that the kernels run on at present, such as "AVX2".
const char* SimdTargetName();

}  // namespace ambit::core
