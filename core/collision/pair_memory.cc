#include "core/collision/pair_memory.h"

#include <algorithm>

namespace ambit::core {
namespace {

// Room for this many pairs is not worth giving back.
constexpr size_t kSparePairs = 1024;

}  // namespace

StandingPairs::Report StandingPairs::Last(uint64_t key, uint64_t epoch) const {
  const auto entry = std::ranges::find(entries_, key, &Entry::key);
  if (entry == entries_.end() || entry->epoch != epoch) return {};
  return {entry->number, entry->pairs};
}

void StandingPairs::Remember(uint64_t key, uint64_t epoch, Report report, size_t most_pairs) {
  const auto old = std::ranges::find(entries_, key, &Entry::key);
  if (old == entries_.end()) {
    entries_.push_back({.key = key});
  } else {
    std::rotate(old, old + 1, entries_.end());
  }
  Entry& entry = entries_.back();
  // Otherwise keys that each held many pairs once would escape the bound.
  if (entry.pairs.capacity() > 2 * report.pairs.size() + kSparePairs) entry.pairs = {};
  entry.number = 0;
  entry.pairs.clear();
  entry.pairs.Append(report.pairs);
  entry.epoch = epoch;
  entry.number = report.number;

  size_t held = 0;
  for (const Entry& each : entries_) held += each.pairs.size();
  while (entries_.size() > kMaxStandingPairs || (held > most_pairs && entries_.size() > 1)) {
    held -= entries_.front().pairs.size();
    entries_.erase(entries_.begin());
  }
}

}  // namespace ambit::core
