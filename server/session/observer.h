#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

#include "absl/status/status.h"

namespace ambit::core {
struct Query;
}  // namespace ambit::core

namespace ambit::server {

// One tick that ran, whether of Tick, TickOnce or Ask. What it points to lasts only for the call.
struct TickReport {
  using Duration = std::chrono::nanoseconds;

  Duration total() const { return decode + write + watches + queries + reply; }

  std::string_view world;

  Duration decode{};   // Parsing and checking its parts, but not waiting for them.
  Duration write{};    // Includes waiting for the world's other writers.
  Duration watches{};  // Updating the watches of every stream and subscriber.
  Duration queries{};
  Duration reply{};  // Encoding and sending, which waits for a client that is slow to read.

  size_t rows_written = 0;
  size_t questions = 0;
  size_t rows_answered = 0;
  size_t events = 0;    // In its own reply.
  size_t entities = 0;  // In the world, afterwards.

  // The query that took longest; null if there was none.
  const core::Query* costliest = nullptr;
  size_t costliest_index = 0;
  Duration costliest_time{};
};

// Told what an Engine does, on the thread of the call that did it, with no lock held.
//
// Threads: any number at once. Each method must be quick.
class Observer {
 public:
  virtual ~Observer() = default;

  // OnTick() may come after OnWorldDeleted(), for a tick that was under way.
  virtual void OnTick(const TickReport& report) = 0;
  // An update with this many events, which is not 0, went to a subscriber.
  virtual void OnEventsSent(std::string_view world, size_t events) = 0;
  // A call, tick, subscriber's request or query failed, or some questions of a query passed a
  // limit. `limit` is the name of the one that was passed, as in kLimits, or is empty.
  virtual void OnRefusal(absl::StatusCode code, std::string_view limit) = 0;
  virtual void OnWorldDeleted(std::string_view world) = 0;
};

}  // namespace ambit::server
