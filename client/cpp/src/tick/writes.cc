#include "client/cpp/src/tick/writes.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "absl/container/flat_hash_map.h"

namespace ambit::internal {
namespace {

using LevelsById = absl::flat_hash_map<EntityId, Watermark::Levels>;

// Calls `visit(table, level, columns...)` for each table that a watermark can cancel rows of. The
// table and its columns, other than `ids`, are pointers to members.
template <typename Visit>
void ForEachTable(Visit visit) {
  using Upserts = Writes::Upserts;
  using Placings = Writes::Placings;
  visit(&Writes::upserts, Watermark::kUpserts, &Upserts::positions, &Upserts::radii, &Upserts::tags,
        &Upserts::velocities, &Upserts::orientations, &Upserts::bodies, &Upserts::groups,
        &Upserts::phases, &Upserts::sights, &Upserts::visible_ranges);
  visit(&Writes::placings, Watermark::kPlacings, &Placings::forms, &Placings::forward,
        &Placings::across);
  visit(&Writes::moves, Watermark::kMoves, &Writes::Moves::floats, &Writes::Moves::doubles);
  size_t level = Watermark::kFirstPatches;
  visit(&Writes::tag_patches, level++, &Writes::TagPatches::clear, &Writes::TagPatches::set);
  const auto patches = [&]<typename... Table>(Table Writes::*... table) {
    (visit(table, level++, &Table::values), ...);
  };
  patches(&Writes::radius_patches, &Writes::velocity_patches, &Writes::orientation_patches,
          &Writes::body_patches, &Writes::group_patches, &Writes::phase_patches,
          &Writes::sight_patches, &Writes::visible_range_patches, &Writes::height_patches);
}

// Calls `visit` with each list of Writes that no watermark touches.
template <typename Visit>
void ForEachList(Visit visit) {
  visit(&Writes::bodies);
  visit(&Writes::tracks);
  visit(&Writes::removes);
  visit(&Writes::placing_forms);
  visit(&Writes::trails);
  visit(&Writes::teleports);
  visit(&Writes::remove_bodies);
  visit(&Writes::remove_tracks);
}

// The rows of `ids` that are below their id's watermark, ascending.
std::vector<size_t> CancelledRows(const std::vector<EntityId>& ids, const LevelsById& marks,
                                  size_t level) {
  if (ids.empty()) return {};
  size_t highest = 0;
  for (const auto& [id, levels] : marks) highest = std::max(highest, levels[level]);
  std::vector<size_t> rows;
  for (size_t row = 0; row < highest; ++row) {
    const auto mark = marks.find(ids[row]);
    if (mark != marks.end() && row < mark->second[level]) rows.push_back(row);
  }
  return rows;
}

// Cancels the moves that a place on a track has replaced, and adds what is left of them to
// `heights`.
void KeepHeights(const Writes::Moves& moves, LevelsById& marks, Writes::Patches<double>& heights) {
  const std::vector<size_t> rows = CancelledRows(moves.ids, marks, Watermark::kGroundOfMoves);
  if (rows.empty()) return;
  const size_t dimensions = (moves.floats.size() + moves.doubles.size()) / moves.ids.size();
  for (const size_t row : rows) {
    size_t& cancelled = marks[moves.ids[row]][Watermark::kMoves];
    if (row < cancelled) continue;
    cancelled = row + 1;
    if (dimensions == 2) continue;
    heights.ids.push_back(moves.ids[row]);
    for (size_t i = row * dimensions; i < (row + 1) * dimensions; ++i) {
      heights.values.push_back(moves.floats.empty() ? moves.doubles[i] : moves.floats[i]);
    }
  }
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
  ForEachList([this](auto list) { (this->*list).clear(); });
  ForEachTable([this](auto table, size_t, auto... columns) {
    (this->*table).ids.clear();
    ((this->*table.*columns).clear(), ...);
  });
}

Watermark Watermark::Above(const Writes& writes, EntityId id) {
  Watermark mark{.id = id};
  ForEachTable(
      [&](auto table, size_t level, auto...) { mark.levels[level] = (writes.*table).ids.size(); });
  return mark;
}

std::vector<EntityId> Fold(const Writes& writes, const std::vector<Watermark>& watermarks,
                           Writes& folded) {
  LevelsById marks(watermarks.size());
  for (const Watermark& mark : watermarks) {
    Watermark::Levels& highest = marks[mark.id];
    std::ranges::transform(highest, mark.levels, highest.begin(), std::ranges::max);
  }

  folded.Clear();
  KeepHeights(writes.moves, marks, folded.height_patches);
  ForEachList([&](auto list) { folded.*list = writes.*list; });
  std::vector<EntityId> short_lived;
  ForEachTable([&](auto table, size_t level, auto... columns) {
    const std::vector<size_t> cancelled = CancelledRows((writes.*table).ids, marks, level);
    CopyWithout(cancelled, writes.*table, folded.*table, columns...);
    if (level != Watermark::kUpserts) return;
    for (const size_t row : cancelled) short_lived.push_back(writes.upserts.ids[row]);
  });
  std::ranges::sort(short_lived);
  return short_lived;
}

std::vector<std::vector<size_t>> GroupByForm(const Writes::Placings& placings) {
  const std::vector<uint32_t>& forms = placings.forms;
  if (forms.empty()) return {};
  if (std::ranges::adjacent_find(forms, std::not_equal_to()) == forms.end()) {
    std::vector<std::vector<size_t>> all(1, std::vector<size_t>(forms.size()));
    std::iota(all[0].begin(), all[0].end(), 0);
    return all;
  }
  // Each of an id's rows joins the latest group of its form, unless the id has a row after that.
  std::vector<std::vector<size_t>> groups;
  absl::flat_hash_map<uint32_t, size_t> latest_of_form;
  absl::flat_hash_map<EntityId, size_t> latest_of_id(placings.ids.size());
  for (size_t row = 0; row < placings.ids.size(); ++row) {
    size_t& earliest = latest_of_id[placings.ids[row]];
    size_t& group = latest_of_form.try_emplace(forms[row], groups.size()).first->second;
    if (group < earliest) group = groups.size();
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(row);
    earliest = group;
  }
  return groups;
}

}  // namespace ambit::internal
