#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ambit/status.h"
#include "ambit/watch.h"
#include "client/cpp/src/watch/watch_data.h"

namespace ambit::internal {

struct WatchEdit {
  WatchPtr watch;
  std::optional<WatchSetting> setting;  // Empty to drop the watch.
};

// The calls on watches that a Tick or a Subscription has been given, in order. One that fails
// records nothing.
struct WatchEdits {
  using Keys = std::optional<std::span<const WatchKey>>;  // Empty to have them chosen at random.

  Result<std::vector<Watch>> Add(const Keys& keys, const WatchSpec& spec, WatchCallbacks callbacks,
                                 size_t dimensions);
  std::vector<Watch> Follow(std::span<const WatchKey> keys, WatchCallbacks callbacks);
  Status Change(std::span<const Watch> watches, const WatchSpec& spec, size_t dimensions);
  void Drop(const Watch& watch);

  std::vector<WatchEdit> list;
};

// The watch of a call that made one.
Result<Watch> Only(Result<std::vector<Watch>> watches);

}  // namespace ambit::internal
