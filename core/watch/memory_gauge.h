#pragma once

#include <cstddef>

namespace ambit::core {

// Says how the process stands for memory. Limits bound one world's watches, but not those of all
// worlds together, or the copies of their events that wait for readers.
//
// Threads: safe.
class MemoryGauge {
 public:
  virtual ~MemoryGauge() = default;

  // Whether memory is too short to spend on readers that have stalled.
  virtual bool IsTight() = 0;
  // How many more bytes may be spent at all.
  virtual size_t Spare() = 0;
};

}  // namespace ambit::core
