#pragma once

#include <cstdlib>
#include <vector>

#include "hwy/targets.h"
#include "tests/core/core_subject.h"

namespace ambit::test {

// The default kernel on every SIMD target, on one thread and on four in turn, and the sorted kernel
// on one target. `./dev test long` tries every pairing.
inline std::vector<CoreSetup> PropertySetups(int dimensions) {
  if (std::getenv("AMBIT_LONG") != nullptr) return EverySetup();
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  std::vector<CoreSetup> setups;
  setups.reserve(targets.size() + 1);
  for (const int64_t target : targets) {
    setups.push_back({core::Kernel::kSquared, setups.size() % 2 == 0 ? 4 : 1, target});
  }
  setups.push_back({core::Kernel::kSorted, setups.size() % 2 == 0 ? 4 : 1,
                    targets[dimensions % targets.size()]});
  return setups;
}

}  // namespace ambit::test
