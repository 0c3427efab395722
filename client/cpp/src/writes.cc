#include "client/cpp/src/writes.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

namespace ambit::internal {
namespace {

using WatermarksById = absl::flat_hash_map<EntityId, Watermark>;

template <typename... Columns>
void ClearAll(Columns&... columns) {
  (columns.clear(), ...);
}

// The rows of `ids` that are below their id's watermark, ascending.
std::vector<size_t> CancelledRows(const std::vector<EntityId>& ids, const WatermarksById& marks,
                                  size_t Watermark::* level) {
  size_t highest = 0;
  for (const auto& [id, mark] : marks) highest = std::max(highest, mark.*level);
  std::vector<size_t> rows;
  for (size_t row = 0; row < highest; ++row) {
    const auto mark = marks.find(ids[row]);
    if (mark != marks.end() && row < mark->second.*level) rows.push_back(row);
  }
  return rows;
}

// Copies the `columns` of a table, less the cancelled rows.
template <typename Table, typename... Columns>
void CopyWithout(const std::vector<size_t>& cancelled, const Table& from, Table& to,
                 Columns... columns) {
  if (from.ids.empty()) return;
  const auto copy = [&](const auto& column, auto& out) {
    const size_t width = column.size() / from.ids.size();
    auto next = column.begin();
    for (const size_t row : cancelled) {
      out.insert(out.end(), next, column.begin() + row * width);
      next = column.begin() + (row + 1) * width;
    }
    out.insert(out.end(), next, column.end());
  };
  copy(from.ids, to.ids);
  (copy(from.*columns, to.*columns), ...);
}

}  // namespace

void Writes::Clear() {
  ClearAll(bodies, removes, teleports, remove_bodies);
  ClearAll(upserts.ids, upserts.positions, upserts.radii, upserts.tags);
  ClearAll(upserts.velocities, upserts.orientations, upserts.bodies);
  ClearAll(radius_patches.ids, radius_patches.values, velocity_patches.ids,
           velocity_patches.values);
  ClearAll(orientation_patches.ids, orientation_patches.values, body_patches.ids,
           body_patches.values);
  ClearAll(tag_patches.ids, tag_patches.clear, tag_patches.set);
  ClearAll(moves.ids, moves.floats, moves.doubles);
}

std::vector<EntityId> Fold(const Writes& writes, const std::vector<Watermark>& watermarks,
                           Writes& folded) {
  WatermarksById marks(watermarks.size());
  for (Watermark mark : watermarks) {
    Watermark& latest = marks[mark.id];
    // Levels only rise, except that an upsert cancels no upserts.
    mark.upserts = std::max(mark.upserts, latest.upserts);
    latest = mark;
  }

  folded.Clear();
  folded.bodies = writes.bodies;
  folded.removes = writes.removes;
  folded.teleports = writes.teleports;
  folded.remove_bodies = writes.remove_bodies;
  const std::vector<size_t> removed = CancelledRows(writes.upserts.ids, marks, &Watermark::upserts);
  CopyWithout(removed, writes.upserts, folded.upserts, &Writes::Upserts::positions,
              &Writes::Upserts::radii, &Writes::Upserts::tags, &Writes::Upserts::velocities,
              &Writes::Upserts::orientations, &Writes::Upserts::bodies);
  const auto fold_patches = [&]<typename Table>(Table Writes::* table, size_t Watermark::* level) {
    CopyWithout(CancelledRows((writes.*table).ids, marks, level), writes.*table, folded.*table,
                &Table::values);
  };
  fold_patches(&Writes::radius_patches, &Watermark::radius_patches);
  fold_patches(&Writes::velocity_patches, &Watermark::velocity_patches);
  fold_patches(&Writes::orientation_patches, &Watermark::orientation_patches);
  fold_patches(&Writes::body_patches, &Watermark::body_patches);
  CopyWithout(CancelledRows(writes.tag_patches.ids, marks, &Watermark::tag_patches),
              writes.tag_patches, folded.tag_patches, &Writes::TagPatches::clear,
              &Writes::TagPatches::set);
  CopyWithout(CancelledRows(writes.moves.ids, marks, &Watermark::moves), writes.moves, folded.moves,
              &Writes::Moves::floats, &Writes::Moves::doubles);

  std::vector<EntityId> short_lived;
  short_lived.reserve(removed.size());
  for (const size_t row : removed) short_lived.push_back(writes.upserts.ids[row]);
  std::ranges::sort(short_lived);
  return short_lived;
}

}  // namespace ambit::internal
