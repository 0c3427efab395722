#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/base/stop_token.h"
#include "core/query/filters/slot_set.h"
#include "core/schema/region.h"
#include "core/tree/tree.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// Raises each link above an entity to at least `value`, in a table where none is above its parent.
void RaiseAbove(const Tree& tree, Row row, double value, std::span<double> by_link);

// What is worked out once about one scene, such as a team's fog of war, and then shared by the
// questions and threads that need it. It costs nothing until then, and forgets all its sets
// whenever they have grown past a bound.
//
// Threads: safe.
class SharedSets {
 public:
  // Once `stop`, if there is one, has stopped, sets may be left incomplete.
  explicit SharedSets(StopToken* stop = nullptr) : stop_(stop) {}

  // The set that `key` describes, made by `make` unless it is held. Other callers with that key
  // wait for it.
  std::shared_ptr<const SlotSet> Get(std::string_view key, absl::FunctionRef<void(SlotSet&)> make);
  // Null unless it is held and ready.
  std::shared_ptr<const SlotSet> Find(std::string_view key);

  // By link: the greatest visible range under it. Empty if no entity has one.
  std::span<const double> BeaconRanges(const Snapshot& snapshot);

  // By link: the least id under it. The first call reads every entity.
  std::span<const EntityId> LeastIds(const Tree& tree);

  // Where each of several lists starts in `lists.ids`. They are known by their address.
  std::span<const size_t> Starts(const IdLists& lists);
  // A number that stands for `lists.ids`, and for any that are equal. Only the first call for an
  // address reads them.
  size_t NumberOf(const IdLists& lists);

  bool ShouldStop() { return stop_ != nullptr && stop_->Poll(); }
  StopToken* stop() const { return stop_; }

  // How many sets have been made, so that sharing can be checked without a clock.
  size_t made() const { return made_; }

 private:
  struct Entry;

  StopToken* stop_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<Entry>> entries_ ABSL_GUARDED_BY(mutex_);
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  std::atomic<size_t> made_ = 0;
  absl::flat_hash_map<const IdLists*, Buffer<size_t>> starts_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<const IdLists*, size_t> numbers_by_address_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::vector<EntityId>, size_t> numbers_ ABSL_GUARDED_BY(mutex_);
  Buffer<double> beacon_ranges_ ABSL_GUARDED_BY(mutex_);
  Buffer<EntityId> least_ids_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ambit::core
