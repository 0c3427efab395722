#pragma once

#include <chrono>

#include "core/watch/events.h"
#include "core/world/writes.h"
#include "core/writers/recovery.h"

namespace ambit::core {

// What comes of a tick's writes and watches. Reusing the object reuses its memory.
struct WriteResult {
  UnknownIds unknown;
  Events events;
  bool ownership_begun = false;
  bool restoring = false;
  // These two are for a tick with a recovery.
  Receipt receipt;
  WriterList writers;
  std::chrono::nanoseconds watch_time{};  // Spent on all the world's watches.
};

}  // namespace ambit::core
