#pragma once

#include <cstdint>

#include "core/tree/layout.h"

namespace ambit::core {

struct Question {
  uint32_t index;  // Within its template.
  Slot anchor;     // kNone if it has none.
};

}  // namespace ambit::core
