// Finding the largest world that holds a rate.
#pragma once

#include <cstddef>

#include "absl/status/statusor.h"
#include "client/cli/loadtest/load.h"
#include "client/cli/loadtest/trial.h"

namespace ambit::cli::loadtest {

struct SearchResult {
  // Of the step that had a fault; or else the largest that held; or else the last.
  Score score;
  size_t largest_count = 0;  // 0 if none held.
  size_t largest_watchers = 0;
  int steps = 0;
  bool capped = false;
};

// Tries worlds like the load's, of 1 to `most` entities, starting with its own count.
absl::StatusOr<SearchResult> Search(const Load& first, size_t most, const Rig& rig);

}  // namespace ambit::cli::loadtest
