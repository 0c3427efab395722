#include "core/distance/simd_cap.h"

#include <cstdint>

#include "absl/strings/ascii.h"
#include "hwy/targets.h"

namespace ambit::core {
namespace {

// Asked once, since asking Highway again would undo a cap.
const std::vector<int64_t>& UsableTargets() {
  static const std::vector<int64_t> kTargets = hwy::SupportedAndGeneratedTargets();
  return kTargets;
}

// Highway's own name for AVX-512 is little known.
std::string NameOfTarget(int64_t target) {
  return target == HWY_AVX3 ? "avx512" : absl::AsciiStrToLower(hwy::TargetName(target));
}

}  // namespace

const std::vector<std::string>& SimdTargetNames() {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names;
    for (const int64_t target : UsableTargets()) names.push_back(NameOfTarget(target));
    return names;
  }();
  return kNames;
}

std::string DefaultSimdTarget() {
  constexpr int64_t kTested = HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR;
  for (const int64_t target : UsableTargets()) {
    if ((target & kTested) != 0) return NameOfTarget(target);
  }
  return SimdTargetNames().back();  // The compiler's flags have ruled them all out.
}

void CapSimdTarget(std::string_view widest) {
  for (const int64_t target : UsableTargets()) {
    // Wider targets have lower bits.
    if (NameOfTarget(target) == widest) hwy::DisableTargets(target - 1);
  }
}

}  // namespace ambit::core
