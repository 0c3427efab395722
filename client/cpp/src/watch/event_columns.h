#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ambit/events.h"
#include "ambit/status.h"
#include "client/cpp/src/watch/watch_data.h"

namespace ambit::wire {
struct Events;
}  // namespace ambit::wire

namespace ambit::internal {

// What a Due is a view of.
struct DueColumns {
  Due View() const { return {keys, counts, ids}; }

  std::vector<WatchKey> keys;
  std::vector<uint32_t> counts;
  std::vector<EntityId> ids;
};

// What an Events is a view of, and who was due with those events.
struct EventColumns {
  Events View() const { return {keys, counts, ids, changes, bands, ended}; }
  bool empty() const {
    return keys.empty() && ended.empty() && due.keys.empty() && earlier_due.empty();
  }
  size_t size() const { return ids.size() + due.ids.size() + earlier_due.size(); }

  EventRows Rows(size_t begin, size_t count) const {
    return {std::span(ids).subspan(begin, count), std::span(changes).subspan(begin, count),
            std::span(bands).subspan(begin, count)};
  }

  // Extends the last listing if it is that key's and the ids still ascend.
  void AddRow(WatchKey key, EntityId id, Change change, uint8_t band);
  // Call NetDue() before `due` is next read.
  void Append(EventColumns later);

  // Takes a piece of one reply's events, so that each watch is listed once. Once every piece is
  // in, AddPiece() and WellFormed() must have returned true before the columns are read.
  bool AddPiece(wire::Events& piece);
  bool WellFormed() const;

  // Leaves at most one row for an id in a watch, with the net effect of those that it had.
  void Net();
  // Makes `due` the union of all that were appended, less those that have since left.
  void NetDue();

  struct EarlierDue {
    std::pair<WatchKey, EntityId> member;
    size_t rows_before;  // How many rows of events there were when it was due.
  };

  std::vector<WatchKey> keys;
  std::vector<uint32_t> counts;
  std::vector<EntityId> ids;
  std::vector<Change> changes;
  std::vector<uint8_t> bands;
  std::vector<WatchKey> ended;
  DueColumns due = {};  // As of the last row.
  std::vector<EarlierDue> earlier_due = {};
  Status overrun = {};  // The limit at which the server ended some of `ended`.
  std::vector<std::pair<WatchKey, Status>> failures = {};  // Watches that could not be set.
};

// What one reply or update tells of a stream's watches, or else that the stream has ended or been
// reopened.
struct Report {
  bool stream_ended = false;
  uint64_t sequence = 0;
  Status status = {};  // Why the request was refused, or the stream ended.
  bool ownership_begun = false;
  bool restoring = false;
  EventColumns events = {};
  std::vector<WatchKey> awaited_follows = {};
  bool reopened = false;
  std::vector<StandingWatch> watches = {};  // The watches that the stream was reopened with.
  std::vector<std::string> left_out = {};   // Of the tick that reopened it.
};

}  // namespace ambit::internal
