#include "client/cpp/src/watch/member_log.h"

#include <algorithm>

namespace ambit::internal {

void MemberLog::Add(const EventColumns& events) {
  if (events.ids.empty()) return;
  if (shards_ == nullptr) shards_ = std::make_unique<Shards>();
  constexpr size_t kRowsAhead = 5;
  const size_t most = 2 * usual_rows();
  for (size_t i = 0, row = 0; i < events.keys.size(); ++i) {
    const WatchKey key = events.keys[i];
    const size_t shard = ShardOf(key);
    std::vector<Row>& rows = shards_->rows[shard];
    for (uint32_t left = events.counts[i]; left > 0; --left, ++row) {
      rows.push_back({key, events.ids[row], events.changes[row], events.bands[row], false, left});
    }
    __builtin_prefetch(rows.data() + std::min(rows.size() + kRowsAhead, rows.capacity()), 1);
    shards_->has_rows[shard].store(true, std::memory_order_relaxed);
    if (rows.size() > most) MergeShard(shard);
  }
}

void MemberLog::Restart(WatchKey key) {
  if (has_rows(key)) shards_->rows[ShardOf(key)].push_back({key, 0, {}, 0, true, 1});
}

void MemberLog::Merge(WatchKey key) {
  if (has_rows(key)) MergeShard(ShardOf(key));
}

// About as much memory as the members themselves usually take.
size_t MemberLog::usual_rows() const {
  constexpr size_t kRowsOfOneWatch = 48;
  return kRowsOfOneWatch * (holders_.size() / kShards + 1);
}

void MemberLog::MergeLongerThan(size_t rows) {
  for (size_t shard = 0; shards_ != nullptr && shard < kShards; ++shard) {
    if (shards_->rows[shard].size() > rows) MergeShard(shard);
  }
}

// Each step is taken for every listing, so that its cache misses overlap.
void MemberLog::MergeShard(size_t shard) {
  constexpr size_t kIdsPerLine = 8;
  constexpr size_t kIdsFetched = 256;
  // Most of a shard's watches are among its first listings.
  const size_t fetched = 2 * (holders_.size() / kShards + 1);
  std::vector<Row>& rows = shards_->rows[shard];
  listed_.clear();
  for (size_t row = 0; row < rows.size(); row += rows[row].listed) {
    const auto holder = holders_.find(rows[row].key);
    __builtin_prefetch(
        listed_.emplace_back(holder == holders_.end() ? nullptr : holder->second.get()));
  }
  for (const WatchData* watch : std::span(listed_).first(std::min(listed_.size(), fetched))) {
    const size_t size = watch == nullptr ? 0 : std::min(watch->members.ids.size(), kIdsFetched);
    for (size_t at = 0; at < size; at += kIdsPerLine) __builtin_prefetch(&watch->members.ids[at]);
  }
  size_t row = 0;
  for (WatchData* watch : listed_) {
    const std::span<const Row> listing(&rows[row], rows[row].listed);
    row += listing.size();
    if (watch != nullptr) Apply(listing, watch->members);
  }
  if (rows.capacity() > 8 * usual_rows()) rows = std::vector<Row>();
  rows.clear();
  shards_->has_rows[shard] = false;
}

void MemberLog::Apply(std::span<const Row> listing, MemberSet& members) {
  // Each row alone moves half of the list, which is quicker than merging only for a few.
  constexpr size_t kMostAlone = 8;
  if (listing[0].restarts) {
    members = {};
  } else if (listing.size() <= kMostAlone) {
    for (const Row& row : listing) members.Apply(row.id, row.change, row.band);
  } else {
    columns_.ids.resize(listing.size());
    columns_.changes.resize(listing.size());
    columns_.bands.resize(listing.size());
    for (size_t i = 0; i < listing.size(); ++i) {
      columns_.ids[i] = listing[i].id;
      columns_.changes[i] = listing[i].change;
      columns_.bands[i] = listing[i].band;
    }
    members.Apply(columns_.Rows(0, listing.size()), scratch_);
  }
}

}  // namespace ambit::internal
