#include "core/world/lineup.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>

#include "core/world/snapshot.h"

namespace ambit::core {
namespace {

struct Entry {
  double key;
  EntityId id;
  Row row;
};

constexpr int kDigitBits = 10;
constexpr size_t kDigits = size_t{1} << kDigitBits;
constexpr int kIndexBits = 32;

// Sorts words by `digits` digits above their index.
void RadixSort(Buffer<uint64_t>& words, int digits) {
  Buffer<uint64_t> spare;
  spare.resize(words.size());
  for (int shift = kIndexBits; shift < kIndexBits + digits * kDigitBits; shift += kDigitBits) {
    std::array<uint32_t, kDigits> starts{};
    for (const uint64_t word : words) ++starts[(word >> shift) % kDigits];
    uint32_t total = 0;
    for (uint32_t& start : starts) total += std::exchange(start, total);
    for (const uint64_t word : words) spare[starts[(word >> shift) % kDigits]++] = word;
    words.swap(spare);
  }
}

// Returns words whose low halves index `entries` by rising key and then id. Keys are cut to a few
// digits for a radix sort, which leaves only the few that then agree to be compared.
Buffer<uint64_t> Order(std::span<const Entry> entries, double lowest, double highest) {
  const int digits = entries.size() < 64 ? 0 : (entries.size() < 50'000 ? 2 : 3);
  const auto cells = static_cast<double>((uint64_t{1} << (digits * kDigitBits)) - 1);
  const double scale = cells / std::max(highest - lowest, 1e-100);
  Buffer<uint64_t> words;
  words.resize(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    words[i] = uint64_t{static_cast<uint32_t>((entries[i].key - lowest) * scale)} << kIndexBits | i;
  }
  if (digits > 0) RadixSort(words, digits);

  for (uint64_t* run = words.begin(); run != words.end();) {
    uint64_t* end = run + 1;
    while (end != words.end() && *end >> kIndexBits == *run >> kIndexBits) ++end;
    if (end - run > 1) {
      std::sort(run, end, [&](uint64_t first, uint64_t second) {
        const Entry& a = entries[static_cast<uint32_t>(first)];
        const Entry& b = entries[static_cast<uint32_t>(second)];
        return a.key != b.key ? a.key < b.key : a.id < b.id;
      });
    }
    run = end;
  }
  return words;
}

}  // namespace

Lineup::Lineup(const Snapshot& snapshot, TrackId track, Kind kind) {
  const Vehicles& vehicles = snapshot.vehicles();
  const bool standings = kind == Kind::kStandings;
  Buffer<Entry> entries;
  double lowest = std::numeric_limits<double>::max();
  double highest = -lowest;
  const auto gather = [&](TrackId id) {
    Entry* out = entries.Room(vehicles.CountOn(id));
    vehicles.ForEachOn(id, [&](Row row) {
      const TrackPlace& place = vehicles.place(row);
      const double key = standings ? -place.along : -place.lap_along;
      lowest = std::min(lowest, key);
      highest = std::max(highest, key);
      *out++ = {key, snapshot.id(row), row};
    });
    entries.EndAt(out);
  };
  if (kind == Kind::kTrack) {
    gather(track);
  } else {
    const TrackId family = snapshot.tracks().family(track);
    gather(family);
    for (const TrackId branch : snapshot.tracks().branches(family)) gather(branch);
  }

  // The order runs from the front to the back.
  const Buffer<uint64_t> order = Order(entries, lowest, highest);
  const size_t count = order.size();
  rows.resize(count);
  ids.resize(count);
  if (!standings) lap_alongs.resize(count);
  for (size_t i = 0; i < count; ++i) {
    const Entry& entry = entries[static_cast<uint32_t>(order[standings ? i : count - 1 - i])];
    rows[i] = entry.row;
    ids[i] = entry.id;
    if (standings) continue;
    lap_alongs[i] = -entry.key;
    largest_radius =
        std::max(largest_radius, snapshot.tree().radius(snapshot.tree().slot(entry.row)));
  }
}

}  // namespace ambit::core
