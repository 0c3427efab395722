#include "client/cpp/src/tick/writes.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "client/cpp/src/hash.h"

namespace ambit::internal {
namespace {

using LevelsById = absl::flat_hash_map<EntityId, Watermark::Levels>;

// Calls `visit(level, tables...)` for each table that a watermark can cancel rows of.
void ForEachTable(auto visit, auto& first, auto&... others) {
  visit(Watermark::kUpserts, first.upserts, others.upserts...);
  visit(Watermark::kPlacings, first.placings, others.placings...);
  visit(Watermark::kMoves, first.moves, others.moves...);
  for (size_t i = 0; i < first.patches.size(); ++i) {
    visit(Watermark::kFirstPatches + i, first.patches[i], others.PatchOf(i)...);
  }
}

// Calls `visit(lists...)` for each list that no watermark touches.
void ForEachList(auto visit, auto&... writes) {
  visit(writes.bodies...);
  visit(writes.tracks...);
  visit(writes.removes...);
  visit(writes.placing_forms...);
  visit(writes.trails...);
  visit(writes.teleports...);
  visit(writes.remove_bodies...);
  visit(writes.remove_tracks...);
  visit(writes.level...);
}

// The rows of `ids` that are below their id's watermark, ascending.
std::vector<size_t> CancelledRows(const std::vector<EntityId>& ids, const LevelsById& marks,
                                  size_t level) {
  if (ids.empty()) return {};
  size_t highest = 0;
  for (const auto& [id, levels] : marks) highest = std::max(highest, levels[level]);
  // Few ids have a mark, and a bit rules the others out sooner than the map can.
  const int bits = std::bit_width(64 * marks.size());
  std::vector<bool> marked(size_t{1} << bits);
  for (const auto& [id, levels] : marks) marked[HashToBits(id, bits)] = true;
  std::vector<size_t> rows;
  for (size_t row = 0; row < highest; ++row) {
    if (!marked[HashToBits(ids[row], bits)]) continue;
    const auto mark = marks.find(ids[row]);
    if (mark != marks.end() && row < mark->second[level]) rows.push_back(row);
  }
  return rows;
}

// Cancels the moves that a place on a track has replaced, and gives their heights to `folded`.
void KeepHeights(const Writes::Moves& moves, size_t dimensions, LevelsById& marks, Writes& folded) {
  for (const size_t row : CancelledRows(moves.ids, marks, Watermark::kGroundOfMoves)) {
    size_t& cancelled = marks[moves.ids[row]][Watermark::kMoves];
    if (row < cancelled) continue;
    cancelled = row + 1;
    if (dimensions == 2) continue;
    core::Patch& patch = folded.PatchOf(Writes::kHeights);
    patch.ids.push_back(moves.ids[row]);
    for (size_t i = row * dimensions; i < (row + 1) * dimensions; ++i) {
      patch.heights.push_back(moves.positions.empty() ? moves.positions_f32[i]
                                                      : moves.positions[i]);
    }
  }
}

template <typename Table>
void CopyWithout(const std::vector<size_t>& cancelled, const Table& from, Table& to) {
  if (from.ids.empty()) return;
  const auto copy = [&](const core::Field& /*field*/, const auto& column, auto& out) {
    const size_t width = column.size() / from.ids.size();
    auto next = column.begin();
    for (const size_t row : cancelled) {
      out.insert(out.end(), next, column.begin() + row * width);
      next = column.begin() + (row + 1) * width;
    }
    out.insert(out.end(), next, column.end());
  };
  core::ForEachField(copy, from, to);
}

}  // namespace

uint32_t Writes::FormOf(std::string_view track, PlacingForm::Kind kind) {
  const auto found = std::ranges::find_if(placing_forms, [&](const PlacingForm& form) {
    return form.kind == kind && form.track == track;
  });
  if (found != placing_forms.end()) return found - placing_forms.begin();
  placing_forms.push_back({std::string(track), kind});
  return placing_forms.size() - 1;
}

bool Writes::empty() const {
  bool none = true;
  ForEachList([&none](const auto& list) { none &= list.empty(); }, *this);
  ForEachTable([&none](size_t /*level*/, const auto& table) { none &= table.ids.empty(); }, *this);
  return none;
}

void Writes::Clear() {
  ForEachList([](auto& list) { list.clear(); }, *this);
  const auto clear = [](size_t /*level*/, auto& table) {
    if (table.ids.empty()) return;
    core::ForEachField([](const core::Field& /*field*/, auto& column) { column.clear(); }, table);
  };
  ForEachTable(clear, *this);
}

void Writes::CopyAllButMoves(const Writes& other) {
  ForEachList([](const auto& from, auto& to) { to = from; }, other, *this);
  upserts = other.upserts;
  patches = other.patches;
  placings = other.placings;
}

Watermark Watermark::Above(const Writes& writes, EntityId id) {
  Watermark mark{.id = id};
  ForEachTable([&](size_t level, auto& table) { mark.levels[level] = table.ids.size(); }, writes);
  return mark;
}

std::vector<EntityId> Fold(const Writes& writes, const std::vector<Watermark>& watermarks,
                           size_t dimensions, Writes& folded) {
  LevelsById marks(watermarks.size());
  for (const Watermark& mark : watermarks) {
    Watermark::Levels& highest = marks[mark.id];
    std::ranges::transform(highest, mark.levels, highest.begin(), std::ranges::max);
  }

  folded.Clear();
  KeepHeights(writes.moves, dimensions, marks, folded);
  ForEachList([](const auto& from, auto& to) { to = from; }, writes, folded);
  std::vector<EntityId> short_lived;
  const auto fold = [&](size_t level, const auto& from, auto& to) {
    const std::vector<size_t> cancelled = CancelledRows(from.ids, marks, level);
    CopyWithout(cancelled, from, to);
    if (level != Watermark::kUpserts) return;
    for (const size_t row : cancelled) short_lived.push_back(from.ids[row]);
  };
  ForEachTable(fold, writes, folded);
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

core::Placings GatherPlacings(const Writes& writes, std::span<const size_t> rows) {
  using enum Writes::PlacingForm::Kind;
  const auto gather = [rows]<typename To>(const auto& column, std::vector<To>& out) {
    out.resize(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) out[i] = static_cast<To>(column[rows[i]]);
  };
  const Writes::Placings& placings = writes.placings;
  const auto& [track, kind] = writes.placing_forms[placings.forms[rows.front()]];
  core::Placings out{.track = track};
  gather(placings.ids, out.ids);
  if (kind == kInLap) gather(placings.forward, out.laps);
  if (kind == kDistance) gather(placings.forward, out.places.distances);
  if (kind == kDistance) gather(placings.across, out.places.crosses);
  if (kind == kAlong) gather(placings.forward, out.places.alongs);
  if (kind == kAlong) gather(placings.across, out.places.offsets);
  return out;
}

}  // namespace ambit::internal
