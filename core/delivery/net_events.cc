#include "core/delivery/net_events.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace ambit::core {
namespace {

// Returns whether anything is left to tell.
bool Compose(EventRow& net, const EventRow& later) {
  const EventRow earlier = std::exchange(net, later);
  net.band_before = earlier.band_before;
  if (later.leaves()) {
    if (earlier.change == Change::kReplaced) net.row = kNone;
    return earlier.change != Change::kEntered;
  }
  net.news |= earlier.news;
  if (earlier.leaves()) {
    const bool same = earlier.row == later.row && earlier.generation == later.generation;
    net.change = same ? Change::kBand : Change::kReplaced;
  } else if (earlier.change != Change::kBand) {
    net.change = earlier.change;
  }
  return net.is_event() || net.news != 0;
}

}  // namespace

void NetEvents::Add(const Batch& batch) {
  first_version_ = std::min(first_version_, batch.first_version);
  const EventRow* next = batch.rows.data();
  for (const EventRun& run : batch.runs) {
    Net& net = watches_[run.key];
    if (run.seeded) net = {.seeded = true};
    net.ended = run.ended;
    const std::span<const EventRow> rows(next, run.count);
    next += run.count;
    for (const EventRow& row : rows) {
      const auto [entry, added] = net.rows.try_emplace(row.id, row);
      if (!added && !Compose(entry->second, row)) net.rows.erase(entry);
      if (row.leaves() && !net.due.empty()) net.due.erase(row.id);
    }
    if (run.ended || run.seeded) remains_ += 1 + net.rows.size();
  }

  const EntityId* ids = batch.due.ids.data();
  for (size_t i = 0; i < batch.due.keys.size(); ids += batch.due.counts[i++]) {
    watches_[batch.due.keys[i]].due.insert(ids, ids + batch.due.counts[i]);
  }

  if (batch.values == nullptr || batch.values->size() == 0) return;
  AddValues(*batch.values);
  if (values_->size() <= most_values_) return;
  AddValues(*TakeValues());
  // As many must be added before the next pass as that pass will cost.
  most_values_ = 2 * values_->size() + watches_.size() + rows();
}

void NetEvents::AddValues(const EntityValues& later) {
  if (values_ == nullptr) values_ = std::make_unique<EntityValues>();
  std::vector<uint32_t> all(later.size());
  std::iota(all.begin(), all.end(), 0);
  for (const uint32_t row : all) latest_[later.columns.ids[row]] = values_->size() + row;
  values_->Append(later, all);
}

std::unique_ptr<EntityValues> NetEvents::TakeValues() {
  const std::unique_ptr<EntityValues> values = std::move(values_);
  if (values == nullptr) return nullptr;
  std::ranges::fill(values->news, 0);
  std::vector<uint32_t> needed;
  for (const auto& [key, net] : watches_) {
    for (const auto& [id, row] : net.rows) {
      if (row.news == 0) continue;
      const uint32_t entry = latest_.at(id);
      if (values->news[entry] == 0) needed.push_back(entry);
      values->news[entry] |= row.news;
    }
  }
  latest_.clear();
  auto taken = std::make_unique<EntityValues>();
  taken->Append(*values, needed);
  return taken;
}

void NetEvents::Drain(Batch& batch) {
  batch.ClearRuns();
  batch.due.Clear();
  batch.repeats_keys = false;
  batch.first_version = std::exchange(first_version_, UINT64_MAX);
  batch.values = TakeValues();
  std::vector<EntityId> due;
  for (const auto& [key, net] : watches_) {
    batch.runs.push_back({key, static_cast<uint32_t>(net.rows.size()), net.ended, net.seeded});
    const size_t first = batch.rows.size();
    for (const auto& [id, row] : net.rows) batch.rows.push_back(row);
    std::ranges::sort(std::span(batch.rows).subspan(first), {}, &EventRow::id);
    if (net.due.empty()) continue;
    due.assign(net.due.begin(), net.due.end());
    std::ranges::sort(due);
    AppendDue(key, due, batch.due);
  }
  watches_.clear();
  remains_ = most_values_ = 0;
}

size_t NetEvents::rows() const {
  size_t rows = 0;
  for (const auto& [key, net] : watches_) rows += net.rows.size() + net.due.size();
  return rows;
}

}  // namespace ambit::core
