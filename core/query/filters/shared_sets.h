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
#include "core/schema/region.h"
#include "core/tree/tree.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// Some of a tree's entities, with the links above them marked, so that a descent goes only where
// they are. Its memory is in proportion to the leaves that hold any.
class SlotSet {
 public:
  void Clear() {
    leaves_.clear();
    nodes_.clear();
  }

  void Add(const Tree& tree, Slot slot) { Add(tree, slot / kLanes, LaneMask{1} << slot % kLanes); }
  // Fastest if a leaf's members come together, as a search finds them.
  void AddAll(const Tree& tree, std::span<const Slot> slots);

  // Under which of a node's children something is in the set, and under which all is.
  Verdict Children(uint32_t node) const {
    const auto found = nodes_.find(node);
    return found == nodes_.end() ? Verdict{} : found->second;
  }
  LaneMask Members(uint32_t leaf) const {
    const auto found = leaves_.find(leaf);
    return found == leaves_.end() ? 0 : found->second;
  }
  bool Contains(Slot slot) const { return (Members(slot / kLanes) >> slot % kLanes & 1) != 0; }

  // Roughly how much memory the set holds.
  size_t bytes() const { return sizeof(*this) + 16 * (leaves_.capacity() + nodes_.capacity()); }

 private:
  void Add(const Tree& tree, uint32_t leaf, LaneMask members);

  absl::flat_hash_map<uint32_t, LaneMask> leaves_;
  absl::flat_hash_map<uint32_t, Verdict> nodes_;
};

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

  // By link: the greatest visible range under it.
  std::span<const double> VisibleRanges(const Snapshot& snapshot);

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
  Buffer<double> visible_ranges_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ambit::core
