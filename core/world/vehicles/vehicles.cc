#include "core/world/vehicles/vehicles.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>

#include "core/world/snapshot.h"

namespace ambit::core {
namespace {

constexpr int kDigitBits = 10;
constexpr size_t kDigits = size_t{1} << kDigitBits;
constexpr int kIndexBits = 32;
// With more shifts than this for each vehicle, sorting afresh is quicker than insertion.
constexpr size_t kMostShiftsEach = 3;

// Sorts words by `digits` digits above their index.
void RadixSort(Buffer<uint64_t>& words, Buffer<uint64_t>& spare, int digits) {
  spare.resize(words.size());
  for (int shift = kIndexBits; shift < kIndexBits + digits * kDigitBits; shift += kDigitBits) {
    std::array<uint32_t, kDigits> starts{};
    for (const uint64_t word : words) ++starts[(word >> shift) % kDigits];
    uint32_t total = 0;
    for (uint32_t& start : starts) total += std::exchange(start, total);
    uint64_t* const out = spare.data();
    for (const uint64_t word : words) out[starts[(word >> shift) % kDigits]++] = word;
    words.swap(spare);
  }
}

}  // namespace

const Lineup& Lineups::Get(const Snapshot& snapshot, TrackId track, Lineup::Kind kind) {
  const TrackSet& tracks = snapshot.tracks();
  if (kind != Lineup::Kind::kTrack) track = tracks.family(track);
  if (kind == Lineup::Kind::kFamily && tracks.branches(track).empty()) kind = Lineup::Kind::kTrack;
  auto& [lineup, order, fresh] = held_[{track, kind}];
  if (fresh) return lineup;

  entries_.clear();
  Gather(snapshot, track, kind);
  if (kind != Lineup::Kind::kTrack) {
    for (const TrackId branch : tracks.branches(track)) Gather(snapshot, branch, kind);
  }
  if (!SortFrom(order)) Sort();

  const bool standings = kind == Lineup::Kind::kStandings;
  const size_t count = sorted_.size();
  order.resize(count);
  std::ranges::transform(sorted_, order.begin(), &Entry::index);
  lineup.rows.resize(count);
  lineup.ids.resize(count);
  lineup.lap_alongs.resize(standings ? 0 : count);
  lineup.largest_radius = 0;
  for (size_t i = 0; i < count; ++i) {
    const Entry& entry = sorted_[standings ? i : count - 1 - i];
    lineup.rows[i] = entry.row;
    lineup.ids[i] = entry.id;
    if (standings) continue;
    lineup.lap_alongs[i] = -entry.key;
    lineup.largest_radius =
        std::max(lineup.largest_radius, snapshot.tree().radius(snapshot.tree().slot(entry.row)));
  }
  fresh = true;
  return lineup;
}

void Lineups::Expire() {
  std::erase_if(held_, [](const auto& entry) { return !entry.second.fresh; });
  for (auto& [key, held] : held_) held.fresh = false;
  if (held_.empty()) *this = {};
}

// Keys rise from the front of the field to the back.
void Lineups::Gather(const Snapshot& snapshot, TrackId track, Lineup::Kind kind) {
  const Vehicles& vehicles = snapshot.vehicles();
  Entry* out = entries_.Room(vehicles.CountOn(track));
  auto index = static_cast<uint32_t>(entries_.size());
  vehicles.ForEachOn(track, [&](Row row) {
    const TrackPlace& place = vehicles.place(row);
    *out++ = {kind == Lineup::Kind::kStandings ? -place.along : -place.lap_along, snapshot.id(row),
              row, index++};
  });
  entries_.EndAt(out);
}

// Sorts by insertion, since few vehicles pass each other in a tick.
bool Lineups::SortFrom(std::span<const uint32_t> guess) {
  const size_t count = entries_.size();
  if (guess.size() != count) return false;
  sorted_.resize(count);
  Entry* const sorted = sorted_.data();
  std::ranges::transform(guess, sorted, [this](uint32_t index) { return entries_[index]; });
  size_t shifts = 0;
  for (size_t i = 1; i < count; ++i) {
    if (!(sorted[i] < sorted[i - 1])) continue;
    const Entry entry = sorted[i];
    size_t place = i;
    do {
      sorted[place] = sorted[place - 1];
    } while (--place > 0 && entry < sorted[place - 1]);
    sorted[place] = entry;
    shifts += i - place;
    if (shifts > kMostShiftsEach * count) return false;
  }
  return true;
}

// Keys are cut to a few digits for a radix sort, which leaves only the
// few that then agree to be compared.
void Lineups::Sort() {
  double lowest = std::numeric_limits<double>::max();
  double highest = -lowest;
  for (const Entry& entry : entries_) {
    lowest = std::min(lowest, entry.key);
    highest = std::max(highest, entry.key);
  }
  const size_t count = entries_.size();
  const int digits = count < 64 ? 0 : (count < 50'000 ? 2 : 3);
  const auto cells = static_cast<double>((uint64_t{1} << (digits * kDigitBits)) - 1);
  const double scale = cells / std::max(highest - lowest, 1e-100);
  order_.resize(count);
  for (size_t i = 0; i < count; ++i) {
    order_[i] =
        uint64_t{static_cast<uint32_t>((entries_[i].key - lowest) * scale)} << kIndexBits | i;
  }
  RadixSort(order_, spare_, digits);

  sorted_.resize(count);
  std::ranges::transform(order_, sorted_.begin(),
                         [this](uint64_t word) { return entries_[static_cast<uint32_t>(word)]; });
  for (size_t run = 0, end = 0; run < count; run = end) {
    while (end < count && order_[end] >> kIndexBits == order_[run] >> kIndexBits) ++end;
    if (end - run > 1) std::sort(sorted_.begin() + run, sorted_.begin() + end);
  }
}

}  // namespace ambit::core
