#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ambit/events.h"
#include "client/cpp/src/watch/watch_data.h"

namespace ambit::internal {

// Callbacks that are due. They wait here until nothing is half done, since they may do anything.
class CallbackQueue {
 public:
  void AddRows(const WatchPtr& watch, const EventRows& rows);
  // Says the same of every member.
  void AddMembers(const WatchPtr& watch, Change change);
  void AddEnd(const WatchPtr& watch);

  // Makes the calls, and any that become due meanwhile.
  void Deliver();
  bool delivering() const { return delivering_; }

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
