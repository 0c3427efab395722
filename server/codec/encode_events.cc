#include "server/codec/encode_events.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "proto/wire/messages.h"
#include "server/codec/errors.h"

namespace ambit::server {
namespace {

using EventFields = wire::schema::Events;

void EncodeRows(const core::Events& events, ReplyParts& parts) {
  // The most that a key and its count take, and that an id, its change and its band do.
  constexpr size_t kWatchBytes = 13;
  constexpr size_t kRowBytes = 11;
  std::vector<uint32_t> counts;
  size_t watch = 0;
  size_t row = 0;
  size_t sent_of_watch = 0;
  while (watch < events.keys.size() && parts.connected()) {
    if (!counts.empty()) parts.Send();
    counts.clear();
    const size_t first_watch = watch;
    const size_t first_row = row;
    const size_t room = parts.room();
    for (size_t bytes = 0; watch < events.keys.size() && bytes <= room;) {
      const size_t count =
          std::min(events.counts[watch] - sent_of_watch, (room - bytes) / kRowBytes + 1);
      counts.push_back(static_cast<uint32_t>(count));
      bytes += kWatchBytes + count * kRowBytes;
      row += count;
      sent_of_watch += count;
      if (sent_of_watch < events.counts[watch]) break;
      sent_of_watch = 0;
      ++watch;
    }
    const auto rows_of = [&](const auto& column) {
      return std::span(column).subspan(first_row, row - first_row);
    };
    wire::Writer& part = parts.part();
    part.Put(EventFields::kKeys, std::span(events.keys).subspan(first_watch, counts.size()));
    part.Put(EventFields::kCounts, counts);
    part.Put(EventFields::kIds, rows_of(events.ids));
    part.Put(EventFields::kChanges, rows_of(events.changes));
    if (!events.bands.empty() && std::ranges::any_of(rows_of(events.bands), std::identity())) {
      part.Put(EventFields::kBands, rows_of(events.bands));
    }
  }
}

}  // namespace

void EncodeEvents(const core::Field& field, const core::Events& events, ReplyParts& parts) {
  if (events.empty() && events.overrun.ok() && events.failures.empty()) return;
  parts.Open(field);
  EncodeRows(events, parts);
  parts.part().Put(EventFields::kOverrun, ErrorOf(events.overrun));
  for (const core::WatchFailure& failure : events.failures) {
    if (failure.keys.empty()) continue;
    parts.Open(EventFields::kFailures, [&] {
      parts.part().Put(wire::schema::WatchFailure::kError, ErrorOf(failure.error));
    });
    parts.Put(wire::schema::WatchFailure::kKeys, failure.keys);
    parts.Close();
  }
  parts.Put(EventFields::kEnded, events.ended);
  parts.Put(EventFields::kLocatedIds, events.located_ids);
  parts.Put(EventFields::kPositions, events.positions);
  parts.Close();
}

}  // namespace ambit::server
