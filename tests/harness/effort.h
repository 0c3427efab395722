#pragma once

#include <cstddef>

namespace ambit::test {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

// How often to repeat something: less under a sanitizer, which slows everything tenfold.
constexpr size_t Repeats(size_t count) { return kSanitized ? (count + 7) / 8 : count; }

}  // namespace ambit::test
