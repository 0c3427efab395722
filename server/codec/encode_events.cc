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

// Writes `keys` and `counts` into the open message, cut so that each part has whole rows.
// `put_rows(first, count)` writes those of one part, which take at most `row_bytes` each.
void EncodeLists(const auto& lists, const core::Field& keys_field, const core::Field& counts_field,
                 size_t row_bytes, ReplyParts& parts, const auto& put_rows) {
  constexpr size_t kWatchBytes = 13;  // The most that a key and its count take.
  std::vector<uint32_t> counts;
  size_t watch = 0;
  size_t row = 0;
  size_t sent_of_watch = 0;
  while (watch < lists.keys.size() && parts.connected()) {
    if (!counts.empty()) parts.Send();
    counts.clear();
    const size_t first_watch = watch;
    const size_t first_row = row;
    const size_t room = parts.room();
    for (size_t bytes = 0; watch < lists.keys.size() && bytes <= room;) {
      const size_t count =
          std::min(lists.counts[watch] - sent_of_watch, (room - bytes) / row_bytes + 1);
      counts.push_back(static_cast<uint32_t>(count));
      bytes += kWatchBytes + count * row_bytes;
      row += count;
      sent_of_watch += count;
      if (sent_of_watch < lists.counts[watch]) break;
      sent_of_watch = 0;
      ++watch;
    }
    parts.part().Put(keys_field, std::span(lists.keys).subspan(first_watch, counts.size()));
    parts.part().Put(counts_field, counts);
    put_rows(first_row, row - first_row);
  }
}

void EncodeRows(const core::Events& events, ReplyParts& parts) {
  constexpr size_t kRowBytes = 11;  // The most that an id, its change and its band take.
  const auto put_rows = [&](size_t first, size_t count) {
    const auto rows_of = [&](const auto& column) {
      return std::span(column).subspan(first, count);
    };
    wire::Writer& part = parts.part();
    part.Put(EventFields::kIds, rows_of(events.ids));
    part.Put(EventFields::kChanges, rows_of(events.changes));
    if (!events.bands.empty() && std::ranges::any_of(rows_of(events.bands), std::identity())) {
      part.Put(EventFields::kBands, rows_of(events.bands));
    }
  };
  EncodeLists(events, EventFields::kKeys, EventFields::kCounts, kRowBytes, parts, put_rows);
}

void EncodeDue(const core::Due& due, ReplyParts& parts) {
  using DueFields = wire::schema::Due;
  if (due.keys.empty()) return;
  parts.Open(EventFields::kDue);
  const auto put_rows = [&](size_t first, size_t count) {
    parts.part().Put(DueFields::kIds, std::span(due.ids).subspan(first, count));
  };
  EncodeLists(due, DueFields::kKeys, DueFields::kCounts, sizeof(core::EntityId), parts, put_rows);
  parts.Close();
}

void EncodeChanged(const core::AnswerColumnsOf<core::Vector>& changed, ReplyParts& parts) {
  if (changed.ids.empty()) return;
  parts.Open(EventFields::kChanged);
  core::ForEachField(
      [&](const core::Field& field, const auto& column) { parts.Put(field, column); }, changed);
  parts.Close();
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
  parts.Put(EventFields::kTeleportedIds, events.teleported_ids);
  EncodeChanged(events.changed, parts);
  EncodeDue(events.due, parts);
  parts.Close();
}

}  // namespace ambit::server
