#pragma once

#include <cstddef>

namespace ambit::core {

// What a world's watches have cost so far, so that it can be checked without a clock.
struct WatchWork {
  size_t reviews = 0;   // Of a watch in full.
  size_t searches = 0;  // Reviews that could not share a descent, because of their form.
  size_t patches = 0;   // Of one written entity against one watch.
  size_t indexed = 0;   // Times that a watch was put in the index of watches.
};

}  // namespace ambit::core
