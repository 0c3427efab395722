#include "core/delivery/net_events.h"

#include <algorithm>
#include <span>
#include <utility>

namespace ambit::core {

void NetEvents::Add(const Batch& batch) {
  const EventRow* next = batch.rows.data();
  const double* position = batch.positions.data();
  for (const EventRun& run : batch.runs) {
    Net& net = watches_[run.key];
    if (run.seeded) net = {.seeded = true};
    net.ended = run.ended;
    const std::span<const EventRow> rows(next, run.count);
    next += run.count;
    for (const EventRow& row : rows) {
      const auto [entry, added] = net.rows.try_emplace(row.id, row);
      if (!added && !Compose(entry->second, row)) net.rows.erase(entry);
      if (width_ == 0) continue;
      if (row.leaves()) net.positions.erase(row.id);
      if (!row.located) continue;
      net.positions[row.id].assign(position, position + width_);
      position += width_;
    }
    if (run.ended || run.seeded) remains_ += 1 + net.rows.size();
  }
}

bool NetEvents::Compose(EventRow& net, const EventRow& later) const {
  const EventRow earlier = std::exchange(net, later);
  net.band_before = earlier.band_before;
  if (later.leaves()) {
    if (earlier.change == Change::kReplaced) net.row = kNone;
    return earlier.change != Change::kEntered;
  }
  net.located = later.located || earlier.located;
  if (earlier.leaves()) {
    const bool same = earlier.row == later.row && earlier.generation == later.generation;
    net.change = same ? Change::kBand : Change::kReplaced;
  } else if (earlier.change != Change::kBand) {
    net.change = earlier.change;
  }
  return net.is_event() || (width_ > 0 && net.located);
}

void NetEvents::Drain(Batch& batch) {
  batch.ClearRuns();
  batch.positions.clear();
  batch.repeats_keys = false;
  for (const auto& [key, net] : watches_) {
    batch.runs.push_back({key, static_cast<uint32_t>(net.rows.size()), net.ended, net.seeded});
    const size_t first = batch.rows.size();
    for (const auto& [id, row] : net.rows) batch.rows.push_back(row);
    const std::span<EventRow> rows = std::span(batch.rows).subspan(first);
    std::ranges::sort(rows, {}, &EventRow::id);
    for (const EventRow& row : rows) {
      if (width_ > 0 && row.located) batch.positions.Append(net.positions.at(row.id));
    }
  }
  watches_.clear();
  remains_ = 0;
}

size_t NetEvents::rows() const {
  size_t rows = 0;
  for (const auto& [key, net] : watches_) rows += net.rows.size();
  return rows;
}

}  // namespace ambit::core
