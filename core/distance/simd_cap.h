// Keeps the kernels to narrower vectors than the CPU has.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ambit::core {

// The instruction sets that the kernels can run on here, widest first, in lower case.
const std::vector<std::string>& SimdTargetNames();

// The widest instruction set here that the tests run on every machine: no wider than AVX2 or NEON.
// A program starts with this as its cap.
std::string DefaultSimdTarget();

// Rules out, for the whole process, every set that is wider than `widest`, in place of the last
// cap. A name that is not in SimdTargetNames() changes nothing. No kernel may be running.
void CapSimdTarget(std::string_view widest);

}  // namespace ambit::core
