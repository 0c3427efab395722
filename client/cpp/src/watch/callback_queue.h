#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ambit/events.h"
#include "client/cpp/src/watch/listener.h"
#include "client/cpp/src/watch/watch_data.h"

namespace ambit::internal {

// Callbacks that are due. They wait here until nothing is half done, since they may do anything.
class CallbackQueue {
 public:
  void AddRows(const WatchPtr& watch, const EventRows& rows);
  // Adds `change` for each member that the watch has now.
  void AddMembers(const WatchPtr& watch, Change change);
  void AddEnd(const WatchPtr& watch);

  // Runs C++ callbacks, and any that become due meanwhile. Those of C handles wait for Take().
  void Deliver();
  bool delivering() const { return delivering_; }
  // Empties the queue into `out`, in place of what that held.
  void Take(CallbackColumns& out);

 private:
  struct Due {
    const WatchData* watch;
    EntityId id;
    std::optional<Change> change;  // Empty for the end of the watch.
    uint8_t band;
  };

  // Returns whether anyone is listening, and if so keeps the watch until it has been told.
  bool Keep(const WatchPtr& watch);

  std::vector<Due> due_;
  std::vector<WatchPtr> kept_;
  bool delivering_ = false;
};

}  // namespace ambit::internal
