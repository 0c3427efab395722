#include "core/delivery/batch.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace ambit::core {

namespace {

// Whether a list has used too little of its memory to keep it.
bool IsRoomy(size_t capacity, size_t used) {
  constexpr size_t kAlwaysKeptRows = size_t{1} << 16;
  return used > 0 && capacity > std::max(kAlwaysKeptRows, 8 * used);
}

}  // namespace

void Batch::Clear() {
  if (IsRoomy(rows.capacity(), rows.size())) *this = {};
  ClearRuns();
  header = {};
  if (values != nullptr) values->Clear();
  due.Clear();
  repeats_keys = false;
}

void Batch::Encode(const Interest& interest, Events& events) {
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
  if (values != nullptr) values->Encode(interest, first_version, events);
  if (due.keys.empty()) return;
  std::swap(due, events.due);
  if (IsRoomy(due.ids.capacity(), events.due.ids.size())) due = {};
}

}  // namespace ambit::core
