#include "core/writers/records.h"

#include "core/schema/checks.h"
#include "core/world/entity_rows.h"

namespace ambit::core {
namespace {

absl::Status CheckRowCount(const char* field, size_t size, size_t rows, bool may_be_empty) {
  return RefuseIf(size != rows && (size != 0 || !may_be_empty), field, "needs a row for each id");
}

absl::Status CheckFieldSets(const auto& table, size_t rows) {
  AMBIT_RETURN_IF_ERROR(CheckRowCount("fields", table.fields.size(), rows, false));
  return CheckRowCount("tag_bits", table.tag_bits.size(), rows, true);
}

absl::Status CheckLent(const Records& lent, int dimensions) {
  const std::vector<EntityId>& ids = lent.entities.ids;
  AMBIT_RETURN_IF_ERROR(
      Prefixed("entities.", CheckFields(lent.entities, {.dimensions = dimensions, .ids = ids})));
  AMBIT_RETURN_IF_ERROR(CheckRowCount("tracks", lent.tracks.size(), ids.size(), true));
  AMBIT_RETURN_IF_ERROR(CheckRowCount("alongs", lent.alongs.size(), lent.tracks.size(), false));
  AMBIT_RETURN_IF_ERROR(CheckRowCount("offsets", lent.offsets.size(), lent.tracks.size(), false));
  AMBIT_RETURN_IF_ERROR(CheckReals("alongs", std::span(lent.alongs), Sign::kAny));
  AMBIT_RETURN_IF_ERROR(CheckReals("offsets", std::span(lent.offsets), Sign::kAny));
  return CheckFieldSets(lent, ids.size());
}

absl::Status CheckTombstones(const Tombstones& tombstones) {
  return CheckRowCount("moments", tombstones.moments.size(), tombstones.ids.size(), false);
}

}  // namespace

void AppendRecord(const Snapshot& world, Row row, Records& out) {
  AppendEntity(world, row, out.entities);
  if (world.vehicles().empty()) return;
  const TrackId track = world.vehicles().track(row);
  out.tracks.push_back(track == kNoTrackId ? "" : world.tracks()[track].name());
  out.alongs.push_back(world.vehicles().place(row).along);
  out.offsets.push_back(world.vehicles().place(row).offset);
}

absl::Status CheckRemembered(const Remembered& remembered, int dimensions) {
  AMBIT_RETURN_IF_ERROR(Prefixed("lent.", CheckLent(remembered.lent, dimensions)));
  AMBIT_RETURN_IF_ERROR(CheckEach("level", remembered.level, [&](const LevelEdit& edit) {
    return CheckLevelEdit(edit, dimensions);
  }));
  AMBIT_RETURN_IF_ERROR(Prefixed("lent_tombstones.", CheckTombstones(remembered.lent_tombstones)));
  AMBIT_RETURN_IF_ERROR(Prefixed("tombstones.", CheckTombstones(remembered.tombstones)));
  AMBIT_RETURN_IF_ERROR(
      Prefixed("marks.", CheckFieldSets(remembered.marks, remembered.marks.ids.size())));
  return CheckRowCount("kept_owners", remembered.kept_owners.size(), remembered.kept_ids.size(),
                       false);
}

}  // namespace ambit::core
