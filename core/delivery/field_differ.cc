#include "core/delivery/field_differ.h"

#include <algorithm>
#include <bit>

#include "core/query/answers/entity_fields.h"

namespace ambit::core {
namespace {

// So few entities' new values are read at once that they are compared while still in cache.
constexpr size_t kRowsAtOnce = 512;

constexpr FieldBits kTrackBits = BitOf(schema::Fields::kTracks.number) |
                                 BitOf(schema::Fields::kPlaces.number) |
                                 BitOf(schema::Fields::kLineOffsets.number);

void ForEachNumber(FieldBits fields, auto visit) {
  for (; fields != 0; fields &= fields - 1) visit(static_cast<uint32_t>(std::countr_zero(fields)));
}

FieldBits FieldsGivenBy(const Patch& patch) {
  FieldBits given = 0;
  ForEachField(
      [&given](const Field& field, const auto& column) {
        if (field.asked_by != 0 && !column.empty()) given |= BitOf(field.asked_by);
      },
      patch);
  const bool retags = !patch.set_tags.empty() || !patch.clear_tags.empty();
  return given | (retags ? BitOf(schema::Fields::kTags.number) : 0);
}

}  // namespace

void FieldDiffer::BeforeWrite(const Snapshot& world, const Writes& writes, FieldBits fields) {
  compared_ = fields & kPositionBit;
  fields &= ~kPositionBit;
  if (fields == 0) return;
  // An upsert resets the fields that it does not give.
  ListIds(world, writes.upserts.ids, world.vehicles().empty() ? fields & ~kTrackBits : fields);
  for (const Patch& patch : writes.patches)
    ListIds(world, patch.ids, fields & FieldsGivenBy(patch));
  if ((fields & kTrackBits) != 0) ListVehicles(world, writes, fields & kTrackBits);

  before_.Clear();
  const Scene scene(world);
  ForEachNumber(compared_ & ~kPositionBit, [&](uint32_t number) {
    AppendFieldsOfRows(scene, FieldsOf(BitOf(number)), written_[number], before_);
  });
}

void FieldDiffer::ListVehicles(const Snapshot& world, const Writes& writes, FieldBits fields) {
  for (const Placings& placings : writes.placings) ListIds(world, placings.ids, fields);
  if (world.vehicles().empty()) return;
  const auto list = [&](std::span<const EntityId> ids) {
    ListIds(world, ids, fields, /*only_vehicles=*/true);
  };
  list(writes.moves.ids);
  list(writes.teleports);
  for (const Patch& patch : writes.patches) {
    if (!patch.heights.empty()) list(patch.ids);
  }
  for (const Trail& trail : writes.trails) list({&trail.id, 1});
  if (writes.tracks.empty()) return;
  rows_.clear();
  for (Row row = 0; row < world.rows(); ++row) {
    if (world.vehicles().track(row) != kNoTrackId) rows_.push_back(row);
  }
  ListRows(rows_, fields);
}

void FieldDiffer::ListIds(const Snapshot& world, std::span<const EntityId> ids, FieldBits fields,
                          bool only_vehicles) {
  if (fields == 0) return;
  rows_.clear();
  for (const EntityId id : ids) {
    const Row row = world.FindRow(id);
    if (row == kNone || (only_vehicles && world.vehicles().track(row) == kNoTrackId)) continue;
    rows_.push_back(row);
  }
  ListRows(rows_, fields);
}

void FieldDiffer::ListRows(std::span<const Row> rows, FieldBits fields) {
  if (rows.empty()) return;
  ForEachNumber(fields & ~compared_, [&](uint32_t number) { written_[number].clear(); });
  ForEachNumber(fields, [&](uint32_t number) { written_[number].Append(rows); });
  compared_ |= fields;
}

void FieldDiffer::AfterWrite(const Snapshot& world, const Changes& written, RowChanges& changes) {
  if ((compared_ & kPositionBit) != 0) changes.NoteMoves(world, written);
  const Scene scene(world);
  ForEachNumber(compared_ & ~kPositionBit, [&](uint32_t number) {
    const Fields asked = FieldsOf(BitOf(number));
    const std::span<const Row> listed = written_[number];
    for (size_t first = 0; first < listed.size(); first += kRowsAtOnce) {
      const auto some = listed.subspan(first, std::min(kRowsAtOnce, listed.size() - first));
      rows_.clear();
      for (const Row row : some) {
        if (!changes.departed(row)) rows_.push_back(row);
      }
      after_.Clear();
      AppendFieldsOfRows(scene, asked, rows_, after_);
      const auto compare = [&](const Field& column, const auto& before, const auto& after) {
        if (after.empty()) return;
        const size_t width = column.Width(scene.dimensions());
        const auto* old = before.data() + first * width;
        const auto* now = after.data();
        for (const Row row : some) {
          if (!changes.departed(row)) {
            if (!std::equal(now, now + width, old)) changes.NoteFields(world, row, BitOf(number));
            now += width;
          }
          old += width;
        }
      };
      ForEachField(compare, before_, after_);
    }
  });
}

}  // namespace ambit::core
