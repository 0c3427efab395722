#include "core/collision/pair_sorter.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace ambit::core {
namespace {

// Keeps the buckets' counters in cache.
constexpr int kMostBucketBits = 14;

constexpr size_t kPairsPerPoll = 1 << 16;

// Calls `visit` with each pair. Returns false if it was cancelled first.
template <typename Visit>
bool ForEachPair(const Job& job, std::span<const PairCollector> collectors, Visit visit) {
  const EntityId* ids = job.scene.tree().leaves().ids();
  for (const PairCollector& collector : collectors) {
    for (size_t i = 0; i < collector.pairs().size(); ++i) {
      if (i % kPairsPerPoll == 0 && job.stop.Poll()) return false;
      auto [slot, other_slot] = collector.pairs()[i];
      if (ids[other_slot] < ids[slot]) std::swap(slot, other_slot);
      visit(TouchingPair{{ids[slot], ids[other_slot]}, {slot, other_slot}, collector.time(i)});
    }
  }
  return true;
}

// Halves a long run until its pieces are short enough to sort between two polls.
void Sort(std::span<TouchingPair> pairs, StopToken& stop) {
  if (pairs.size() <= kPairsPerPoll) {
    std::ranges::sort(pairs, {}, &TouchingPair::ids);
  } else if (!stop.Poll()) {
    const size_t half = pairs.size() / 2;
    std::ranges::nth_element(pairs, pairs.begin() + half, {}, &TouchingPair::ids);
    Sort(pairs.first(half), stop);
    Sort(pairs.subspan(half), stop);
  }
}

}  // namespace

// Deals the pairs into buckets by their lower ids, and sorts each bucket.
std::span<const TouchingPair> PairSorter::Run(const Job& job,
                                              std::span<const PairCollector> collectors) {
  size_t count = 0;
  EntityId lowest = std::numeric_limits<EntityId>::max();
  EntityId highest = 0;
  const auto measure = [&](const TouchingPair& pair) {
    ++count;
    lowest = std::min(lowest, pair.ids.id);
    highest = std::max(highest, pair.ids.id);
  };
  if (!ForEachPair(job, collectors, measure) || count == 0) return {};

  const int bits = std::min<int>(std::bit_width(count), kMostBucketBits);
  const int shift = std::max<int>(std::bit_width(highest - lowest), bits) - bits;
  const auto end_of = [&](const TouchingPair& pair) -> size_t& {
    return bucket_ends_[(pair.ids.id - lowest) >> shift];
  };
  bucket_ends_.assign(size_t{1} << bits, 0);
  if (!ForEachPair(job, collectors, [&](const TouchingPair& pair) { ++end_of(pair); })) return {};
  std::exclusive_scan(bucket_ends_.begin(), bucket_ends_.end(), bucket_ends_.begin(), size_t{0});
  pairs_.resize(count);
  const auto deal = [&](const TouchingPair& pair) { pairs_[end_of(pair)++] = pair; };
  if (!ForEachPair(job, collectors, deal)) return {};

  const size_t kept = job.query.limit ? std::min<size_t>(count, *job.query.limit) : count;
  for (size_t bucket = 0, begin = 0; begin < kept; begin = bucket_ends_[bucket++]) {
    const size_t end = bucket_ends_[bucket];
    Sort({&pairs_[begin], end - begin}, job.stop);
    if (begin / kPairsPerPoll != end / kPairsPerPoll && job.stop.Poll()) return {};
  }
  return {pairs_.data(), kept};
}

}  // namespace ambit::core
