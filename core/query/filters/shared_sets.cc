#include "core/query/filters/shared_sets.h"

#include <algorithm>
#include <atomic>
#include <numeric>

namespace ambit::core {
namespace {

constexpr size_t kMostBytes = size_t{64} << 20;

// Fills in the links under a node, and returns the least of all.
EntityId FindLeastIds(const Tree& tree, uint32_t node, Buffer<EntityId>& by_link) {
  const NodeHeader header = tree.nodes().header(node);
  EntityId least = UINT64_MAX;
  for (Link link = node * kLanes; link < node * kLanes + header.count; ++link) {
    const uint32_t child = tree.nodes().child(link);
    if (header.height > 1) {
      by_link[link] = FindLeastIds(tree, child, by_link);
    } else {
      const EntityId* const ids = tree.leaves().ids() + child * kLanes;
      by_link[link] = *std::min_element(ids, ids + tree.leaves().count(child));
    }
    least = std::min(least, by_link[link]);
  }
  return least;
}

}  // namespace

void RaiseAbove(const Tree& tree, Row row, double value, std::span<double> by_link) {
  for (Link link = tree.leaves().link(tree.slot(row) / kLanes); by_link[link] < value;
       link = tree.nodes().header(link / kLanes).link) {
    by_link[link] = value;
    if (link / kLanes == tree.root()) break;
  }
}

struct SharedSets::Entry {
  std::mutex making;
  std::atomic<bool> ready = false;
  SlotSet set;
};

std::shared_ptr<const SlotSet> SharedSets::Get(std::string_view key,
                                               absl::FunctionRef<void(SlotSet&)> make) {
  std::shared_ptr<Entry> entry;
  {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Entry>& held = entries_[absl::string_view(key.data(), key.size())];
    if (held == nullptr) held = std::make_shared<Entry>();
    entry = held;
  }
  const std::lock_guard making(entry->making);
  if (!entry->ready) {
    make(entry->set);
    entry->ready = true;
    const std::lock_guard lock(mutex_);
    ++made_;
    bytes_ += sizeof(Entry) + key.size() + entry->set.bytes();
    if (bytes_ > kMostBytes) {
      entries_.clear();
      bytes_ = 0;
    }
  }
  return {entry, &entry->set};
}

std::shared_ptr<const SlotSet> SharedSets::Find(std::string_view key) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(absl::string_view(key.data(), key.size()));
  if (found == entries_.end() || !found->second->ready) return nullptr;
  return {found->second, &found->second->set};
}

std::span<const double> SharedSets::BeaconRanges(const Snapshot& snapshot) {
  if (!snapshot.extras().has_beacons()) return {};
  const std::lock_guard lock(mutex_);
  if (!beacon_ranges_.empty()) return beacon_ranges_;
  const Tree& tree = snapshot.tree();
  beacon_ranges_.assign(tree.nodes().size() * kLanes, 0);
  snapshot.extras().ForEachBeacon([&](Row row) {
    RaiseAbove(tree, row, snapshot.extras().visible_range(row), beacon_ranges_);
  });
  return beacon_ranges_;
}

std::span<const EntityId> SharedSets::LeastIds(const Tree& tree) {
  const std::lock_guard lock(mutex_);
  if (least_ids_.empty()) {
    least_ids_.resize(tree.nodes().size() * kLanes);
    FindLeastIds(tree, tree.root(), least_ids_);
  }
  return least_ids_;
}

std::span<const size_t> SharedSets::Starts(const IdLists& lists) {
  const std::lock_guard lock(mutex_);
  Buffer<size_t>& starts = starts_[&lists];
  if (starts.empty()) {
    starts.resize(lists.counts.size());
    std::exclusive_scan(lists.counts.begin(), lists.counts.end(), starts.begin(), size_t{0});
  }
  return starts;
}

size_t SharedSets::NumberOf(const IdLists& lists) {
  const std::lock_guard lock(mutex_);
  const auto known = numbers_by_address_.find(&lists);
  if (known != numbers_by_address_.end()) return known->second;
  const size_t number = numbers_.try_emplace(lists.ids, numbers_.size()).first->second;
  numbers_by_address_.emplace(&lists, number);
  return number;
}

}  // namespace ambit::core
