#include "server/codec/encode_events.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "server/codec/errors.h"

namespace ambit::server {
namespace {

static_assert(static_cast<int>(core::Change::kLeftUnmatched) == v1::CHANGE_LEFT_UNMATCHED);

constexpr size_t kWatchBytes = kFixedBytes + kVarint32Bytes;
constexpr size_t kBandBytes = 2;
constexpr size_t kRowBytes = kFixedBytes + kEnumBytes + kBandBytes;

void CopyRows(const core::Events& events, size_t first, size_t count, v1::Events& piece) {
  AddAll(std::span(events.ids).subspan(first, count), *piece.mutable_ids());
  AddAll(std::span(events.changes).subspan(first, count), *piece.mutable_changes());
  if (events.bands.empty()) return;
  const auto bands = std::span(events.bands).subspan(first, count);
  if (std::ranges::any_of(bands, [](uint8_t band) { return band != 0; })) {
    AddAll(bands, *piece.mutable_bands());
  }
}

template <typename Message>
void EncodeRows(const core::Events& events, Parts<Message>& parts) {
  size_t row = 0;
  size_t watch = 0;
  size_t watch_start = 0;
  while (watch < events.keys.size() && parts.connected()) {
    parts.SendIfFull();
    v1::Events& piece = *parts.part().mutable_events();
    const size_t first_row = row;
    while (watch < events.keys.size() && !parts.full()) {
      const size_t watch_end = watch_start + events.counts[watch];
      const size_t count = std::min(watch_end - row, parts.ValuesThatFit(kRowBytes));
      piece.add_keys(events.keys[watch]);
      piece.add_counts(static_cast<uint32_t>(count));
      parts.CountBytes(kWatchBytes + count * kRowBytes);
      row += count;
      if (row == watch_end) {
        ++watch;
        watch_start = row;
      }
    }
    CopyRows(events, first_row, row - first_row, piece);
  }
}

template <typename Message>
void Encode(const core::Events& events, Parts<Message>& parts) {
  EncodeRows(events, parts);
  const auto piece = [&parts] { return parts.part().mutable_events(); };
  if (!events.overrun.ok()) EncodeError(events.overrun, *piece()->mutable_overrun());
  for (const core::WatchFailure& failure : events.failures) {
    parts.template Append<kFixedBytes>(std::span(failure.keys), [&] {
      v1::WatchFailure& out = *piece()->add_failures();
      EncodeError(failure.error, *out.mutable_error());
      parts.CountBytes(out.ByteSizeLong() + kWatchBytes);
      return out.mutable_keys();
    });
  }
  parts.template Append<kFixedBytes>(std::span(events.ended),
                                     [&] { return piece()->mutable_ended(); });
  parts.template Append<kFixedBytes>(std::span(events.located_ids),
                                     [&] { return piece()->mutable_located_ids(); });
  parts.template Append<kFixedBytes>(std::span(events.positions),
                                     [&] { return piece()->mutable_positions(); });
}

}  // namespace

void EncodeEvents(const core::Events& events, ReplyParts& parts) { Encode(events, parts); }

void EncodeEvents(const core::Events& events, UpdateParts& parts) { Encode(events, parts); }

}  // namespace ambit::server
