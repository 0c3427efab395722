#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "core/base/limits.h"
#include "core/distance/kernel.h"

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

// What bounds all read-only clients together, beside their limits.
struct ReaderTerms {
  // Of each world's time, from 0 to 1.
  double time_share = 1;
  // Kept up to date with about how much memory their watches of every world hold. It must outlive
  // the worlds' consumers.
  std::atomic<size_t>* watch_memory = nullptr;
};

struct TickOptions {
  Kernel kernel = Kernel::kSquared;
  Limits limits;
  // Updates that wait for one reader as they came; at least 1. Later ones are merged into one.
  size_t queued_updates = 16;
  // May be null. When it shows too little, growing watches end, and readers that lag are cut off.
  MemoryGauge* memory = nullptr;
  // Set for a read-only client. The limits and the gauge above are then the readers' own, and one
  // of its watches gives up its key to a writer's.
  std::optional<ReaderTerms> reader;
};

// Makes a refusal at a limit say that the limit is the readers' own. Any other status stays.
inline absl::Status ForReaders(const absl::Status& status) {
  if (!absl::IsResourceExhausted(status)) return status;
  return absl::ResourceExhaustedError(std::string(status.message()) + " for read-only clients");
}

}  // namespace ambit::core
