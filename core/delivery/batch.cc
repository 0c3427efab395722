#include "core/delivery/batch.h"

#include <algorithm>
#include <cassert>
#include <utility>
#include <vector>

namespace ambit::core {
namespace {

void EncodePositions(const Batch& batch, int width, Events& events) {
  std::vector<std::pair<EntityId, const double*>> located;
  const double* position = batch.positions.data();
  for (const EventRow& row : batch.rows) {
    if (!row.located) continue;
    located.emplace_back(row.id, position);
    position += width;
  }
  std::ranges::sort(located);
  for (const auto& [id, point] : located) {
    if (!events.located_ids.empty() && events.located_ids.back() == id) continue;
    events.located_ids.push_back(id);
    events.positions.insert(events.positions.end(), point, point + width);
  }
}

}  // namespace

void Batch::Clear() {
  constexpr size_t kAlwaysKeptRows = size_t{1} << 16;
  if (rows.capacity() > std::max(kAlwaysKeptRows, 8 * rows.size()) && !rows.empty()) *this = {};
  ClearRuns();
  header = {};
  positions.clear();
  repeats_keys = false;
}

void Batch::Encode(int width, Events& events) const {
  assert(!repeats_keys);
  events.Clear();
  events.ids.resize(rows.size());
  events.changes.resize(rows.size());
  events.bands.resize(rows.size());
  EntityId* const ids = events.ids.data();
  Change* const changes = events.changes.data();
  uint8_t* const bands = events.bands.data();
  size_t count = 0;
  uint8_t any_band = 0;
  const EventRow* next = rows.data();
  for (const EventRun& run : runs) {
    const size_t first = count;
    for (const EventRow* end = next + run.count; next != end; ++next) {
      const EventRow row = *next;
      if (!row.is_event()) continue;
      ids[count] = row.id;
      changes[count] = row.change;
      bands[count++] = row.band;
      any_band |= row.band;
    }
    if (run.ended) events.ended.push_back(run.key);
    if (count == first) continue;
    events.keys.push_back(run.key);
    events.counts.push_back(count - first);
  }
  if (!events.ended.empty()) events.overrun = header.overrun;
  events.ids.resize(count);
  events.changes.resize(count);
  events.bands.resize(any_band == 0 ? 0 : count);
  if (width > 0) EncodePositions(*this, width, events);
}

}  // namespace ambit::core
