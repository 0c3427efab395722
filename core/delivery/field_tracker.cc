#include "core/delivery/field_tracker.h"

#include <memory>

#include "core/delivery/reader_time.h"
#include "core/query/answers/entity_fields.h"

namespace ambit::core {

void FieldTracker::Count(const Consumer& subscriber, int step) {
  Tier& tier = subscriber.read_only ? readers_ : game_;
  const FieldBits chosen = subscriber.outbox.interest().all();
  tier.wanted = 0;
  for (uint32_t number = 0; number < kFieldNumbers; ++number) {
    if ((chosen & BitOf(number)) != 0) tier.takers[number] += step;
    if (tier.takers[number] > 0) tier.wanted |= BitOf(number);
  }
}

void FieldTracker::BeforeWrite(const Snapshot& world, const Writes& writes, bool located) {
  teleports_.clear();
  if (((game_.wanted | readers_.wanted) & kPositionBit) != 0) teleports_ = writes.teleports;
  const FieldBits comparable = located ? ~FieldBits{0} : 0;
  game_.differ.BeforeWrite(world, writes, game_.wanted & comparable);

  const FieldBits for_readers = readers_.wanted & ~game_.wanted & comparable;
  const auto start = for_readers != 0 ? ThreadTime() : std::chrono::nanoseconds();
  readers_.differ.BeforeWrite(world, writes, for_readers);
  readers_time_ = compared_for_readers() != 0 ? ThreadTime() - start : std::chrono::nanoseconds();
}

void FieldTracker::AfterWrite(const Snapshot& world, const Changes& written, RowChanges& changes) {
  NoteTeleports(world, changes);
  game_.differ.AfterWrite(world, written, changes);
  if (compared_for_readers() == 0) return;
  const auto start = ThreadTime();
  readers_.differ.AfterWrite(world, written, changes);
  readers_time_ += ThreadTime() - start;
}

void FieldTracker::NoteTeleports(const Snapshot& world, const RowChanges& changes) {
  if (teleports_.empty() && teleported_at_.empty()) return;
  Extend(teleported_at_, world.rows());
  for (const auto& [row, touched] : changes.departures()) teleported_at_[row] = 0;
  for (const EntityId id : teleports_) {
    if (const Row row = world.FindRow(id); row != kNone) teleported_at_[row] = world.version();
  }
}

void FieldTracker::ReadValues(const Snapshot& world, const Interest& interest, Batch& batch) {
  if (batch.values == nullptr) batch.values = std::make_unique<EntityValues>();
  EntityValues& values = *batch.values;
  rows_.clear();
  for (const EventRow& row : batch.rows) {
    if (row.news == 0) continue;
    const uint32_t entry = ListOnce(world, row.row);
    if (entry == values.size()) {
      values.news.push_back(0);
      values.teleported_at.push_back(row.row < teleported_at_.size() ? teleported_at_[row.row] : 0);
    }
    values.news[entry] |= row.news;
  }
  if (rows_.empty()) return;
  values.columns.Clear();
  for (const Row row : rows_) values.columns.ids.push_back(world.id(row));
  AppendFieldsOfRows(Scene(world), FieldsOf(interest.all()), rows_, values.columns);
}

uint32_t FieldTracker::ListOnce(const Snapshot& world, Row row) {
  Extend(entries_, world.rows());
  uint32_t& entry = entries_[row];
  if (entry >= rows_.size() || rows_[entry] != row) {
    entry = rows_.size();
    rows_.push_back(row);
  }
  return entry;
}

}  // namespace ambit::core
