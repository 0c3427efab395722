#include "core/delivery/field_tracker.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "core/query/answers/answer_writer.h"
#include "core/query/filters/shared_sets.h"

namespace ambit::core {
namespace {

Fields FieldsOf(FieldBits bits) {
  Fields fields;
  ForEachField([bits](const Field& flag, bool& set) { set = (bits & BitOf(flag.number)) != 0; },
               fields);
  return fields;
}

}  // namespace

void FieldTracker::Count(const Interest& interest, int step) {
  wanted_ = 0;
  for (uint32_t number = 0; number < takers_.size(); ++number) {
    if ((interest.all() & BitOf(number)) != 0) takers_[number] += step;
    if (takers_[number] > 0) wanted_ |= BitOf(number);
  }
}

void FieldTracker::BeforeWrite(const Snapshot& world, const Writes& writes) {
  written_.clear();
  teleports_.clear();
  if ((wanted_ & kPositionBit) != 0) teleports_ = writes.teleports;
  // RowChanges finds the centres that change by itself.
  const FieldBits fields = wanted_ & ~kPositionBit;
  if (fields == 0) return;

  slots_.clear();
  const auto add_row = [&](Row row) {
    if (ListOnce(world, row) == written_.size()) written_.push_back(row);
  };
  const auto add = [&](std::span<const EntityId> ids, bool only_vehicles = false) {
    for (const EntityId id : ids) {
      const Row row = world.FindRow(id);
      if (row != kNone && (!only_vehicles || world.vehicles().track(row) != kNoTrackId))
        add_row(row);
    }
  };
  add(writes.upserts.ids);
  for (const Patch& patch : writes.patches) add(patch.ids);
  if (AsksOfTrack(FieldsOf(fields))) {
    for (const Placings& placings : writes.placings) add(placings.ids);
    if (!world.vehicles().empty()) {
      add(writes.moves.ids, /*only_vehicles=*/true);
      add(writes.teleports, /*only_vehicles=*/true);
      for (const Trail& trail : writes.trails) add({&trail.id, 1});
      for (Row row = 0; !writes.tracks.empty() && row < world.rows(); ++row) {
        if (world.vehicles().track(row) != kNoTrackId) add_row(row);
      }
    }
  }
  if (!written_.empty()) Read(world, fields, before_);
}

void FieldTracker::AfterWrite(const Snapshot& world, RowChanges& changes) {
  NoteTeleports(world, changes);
  slots_.clear();
  survivors_.clear();
  for (uint32_t i = 0; i < written_.size(); ++i) {
    if (changes.departed(written_[i])) continue;
    slots_.push_back(world.tree().slot(written_[i]));
    survivors_.push_back(i);
  }
  if (slots_.empty()) return;
  Read(world, wanted_ & ~kPositionBit, after_);
  ForEachField(
      [&](const Field& field, const auto& before, const auto& after) {
        if (field.asked_by == 0 || after.empty()) return;
        const size_t width = field.Width(world.tree().dimensions());
        for (size_t i = 0; i < survivors_.size(); ++i) {
          const auto* const now = after.data() + i * width;
          if (std::equal(now, now + width, before.data() + survivors_[i] * width)) continue;
          changes.NoteFields(world, written_[survivors_[i]], BitOf(field.asked_by));
        }
      },
      before_, after_);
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
  slots_.clear();
  for (const EventRow& row : batch.rows) {
    if (row.news == 0) continue;
    const uint32_t entry = ListOnce(world, row.row);
    if (entry == values.size()) {
      values.news.push_back(0);
      values.teleported_at.push_back(row.row < teleported_at_.size() ? teleported_at_[row.row] : 0);
    }
    values.news[entry] |= row.news;
  }
  if (!slots_.empty()) Read(world, interest.all(), values.columns);
}

uint32_t FieldTracker::ListOnce(const Snapshot& world, Row row) {
  Extend(entries_, world.rows());
  const Slot slot = world.tree().slot(row);
  uint32_t& entry = entries_[row];
  if (entry >= slots_.size() || slots_[entry] != slot) {
    entry = slots_.size();
    slots_.push_back(slot);
  }
  return entry;
}

// The rows are written as the answer to one question, so that they are just what a query would
// give.
void FieldTracker::Read(const Snapshot& world, FieldBits fields, AnswerColumns& out) {
  const Scene scene(world);
  const Query query{.fields = FieldsOf(fields)};
  Answers answers;
  answers.Reset(1, scene.dimensions(), 1);
  const std::function<bool()> never;
  StopToken stop(never);
  const Limits limits{.answer_rows = SIZE_MAX};
  SharedSets sets;
  const Job job{scene, query, answers, one_thread_, stop, Kernel::kSquared, limits, SIZE_MAX, sets};
  std::atomic<size_t> rows = 0;
  AnswerWriter writer;
  writer.Start(job, 0, rows);
  out.Clear();
  writer.columns() = std::move(out);
  writer.Write({0, kNone}, slots_);
  out = std::move(writer.columns());
}

}  // namespace ambit::core
