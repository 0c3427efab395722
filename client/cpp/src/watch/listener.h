// Watches' callbacks as data, for the C interface, which never calls back.
#pragma once

#include <cstdint>
#include <vector>

#include "ambit/client.h"

struct ambit_watch;  // NOLINT(readability-identifier-naming)

namespace ambit::internal {

// The callbacks that were due, in order, with a row for each.
struct CallbackColumns {
  // The kinds that are not a Change.
  static constexpr uint8_t kEnd = 254;
  static constexpr uint8_t kRelease = 255;  // No more will come unless the watch is edited again.

  void Add(ambit_watch* watch, uint8_t kind, EntityId id = 0, uint8_t band = 0) {
    watches.push_back(watch);
    kinds.push_back(kind);
    ids.push_back(id);
    bands.push_back(band);
  }

  std::vector<ambit_watch*> watches;
  std::vector<uint8_t> kinds;
  std::vector<EntityId> ids;
  std::vector<uint8_t> bands;
};

// Gives a watch rows under the name `handle`: for its end and its release, and for its members if
// `to_members`. Requires that no watch of its World or Subscription has WatchCallbacks.
void Listen(const Watch& watch, ambit_watch* handle, bool to_members);

// Replaces `out` with the callbacks that are due.
void TakeCallbacks(World& world, CallbackColumns& out);
void TakeCallbacks(Subscription& subscription, CallbackColumns& out);

// Moves a reply's events and its once-only flags to the next reply that is taken from `world`.
void PutBack(World& world, Reply& reply);

}  // namespace ambit::internal
