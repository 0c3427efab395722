#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "client/cpp/src/hash.h"
#include "client/cpp/src/watch/event_columns.h"
#include "client/cpp/src/watch/watch_data.h"

namespace ambit::internal {

// Events that have yet to be merged into their watches' members. A tick changes a few members of
// nearly every watch, and fetching each list from memory would cost the game more than all the rest
// of the tick. So rows wait in shards, by key, until a list is read or a shard is long.
//
// Threads: one at a time, but any may call has_rows().
class MemberLog {
 public:
  using Holders = absl::flat_hash_map<WatchKey, WatchPtr>;

  // Rows go to whichever of `holders` has their key when they are merged.
  explicit MemberLog(const Holders& holders) : holders_(holders) {}

  void Add(const EventColumns& events);
  // Voids the key's rows so far. Its holder, until the next merge, must start with no members.
  void Restart(WatchKey key);

  // Whether there may be some for this key.
  bool has_rows(WatchKey key) const { return shards_ && shards_->has_rows[ShardOf(key)]; }
  void Merge(WatchKey key);
  void MergeAll() { MergeLongerThan(0); }
  // For when there is time to spare. Add() lets a shard grow to twice what this does.
  void MergeOverdue() { MergeLongerThan(usual_rows()); }

 private:
  static constexpr int kShardBits = 8;
  static constexpr size_t kShards = size_t{1} << kShardBits;

  struct Row {
    WatchKey key;
    EntityId id;
    Change change;
    uint8_t band;
    bool restarts;    // It is no event, but the mark of Restart().
    uint32_t listed;  // In a listing's first row, how many it has.
  };
  struct Shards {
    std::array<std::vector<Row>, kShards> rows;
    std::array<std::atomic<bool>, kShards> has_rows;
  };

  static size_t ShardOf(WatchKey key) { return HashToBits(key, kShardBits); }
  size_t usual_rows() const;
  void MergeLongerThan(size_t rows);
  void MergeShard(size_t shard);
  void Apply(std::span<const Row> listing, MemberSet& members);

  const Holders& holders_;
  std::unique_ptr<Shards> shards_;  // Null until there are events.
  // Only their memory is kept.
  std::vector<WatchData*> listed_;
  EventColumns columns_;
  MemberSet scratch_;
};

}  // namespace ambit::internal
