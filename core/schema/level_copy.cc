#include "core/schema/level_copy.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/schema/weak_cache.h"

namespace ambit::core {
namespace {

// So few rewritten samples are not worth folding.
constexpr size_t kUsualSamples = 16'384;
// Of one obstacle. Past this, the oldest stand or fall together.
constexpr size_t kMostWrites = 16;
constexpr size_t kRemovesPerEdit = 65'536;

std::shared_ptr<const GeometryDefinition> ShareShape(const GeometryDefinition& geometry) {
  // Never destroyed, since a World's thread may run while the process exits.
  static auto& cache = *new WeakCache<GeometryDefinition>;
  return cache.Get(
      DigestOf(geometry), [&](const GeometryDefinition& held) { return SameShape(held, geometry); },
      [&] { return std::make_shared<const GeometryDefinition>(geometry); });
}

// Returns false, having done nothing, unless the rectangle lies within a height field.
bool Overwrite(const Heights& heights, GeometryDefinition& field) {
  if (field.columns == 0) return false;
  if (!LiesWithin(heights, field.columns, field.heights.size() / field.columns)) return false;
  for (size_t row = 0; row < CountRows(heights); ++row) {
    std::copy_n(&heights.heights[row * heights.columns], heights.columns,
                &field.heights[(heights.first_row + row) * field.columns + heights.first_column]);
  }
  return true;
}

// Drops each rectangle whose every sample a later one has.
void DropCovered(std::vector<Heights>& rewrites) {
  absl::flat_hash_set<std::pair<size_t, size_t>> covered;
  for (Heights& each : rewrites | std::views::reverse) {
    const size_t before = covered.size();
    for (size_t i = 0; i < each.heights.size(); ++i) {
      covered.emplace(each.first_column + i % each.columns, each.first_row + i / each.columns);
    }
    if (covered.size() == before) each.heights.clear();
  }
  std::erase_if(rewrites, [](const Heights& each) { return each.heights.empty(); });
}

}  // namespace

void LevelCopy::Apply(std::span<const LevelEdit> edits) {
  const bool whole = kind_ == Kind::kWhole;
  for (const LevelEdit& edit : edits) {
    if (edit.geometry) geometries_[edit.geometry->name] = {ShareShape(*edit.geometry)};
    if (edit.heights && (!whole || geometries_.contains(edit.heights->geometry))) {
      Rewrite(*edit.heights, geometries_[edit.heights->geometry]);
    }
    for (const EntityId id : edit.removes) {
      obstacles_.erase(id);
      if (!whole) obstacles_[id].removed = true;
    }
    for (size_t row = 0; row < edit.upserts.ids.size(); ++row) AddWrite(edit.upserts, row, true);
    for (size_t row = 0; row < edit.patch.ids.size(); ++row) {
      if (!whole || obstacles_.contains(edit.patch.ids[row])) AddWrite(edit.patch, row, false);
    }
    for (const std::string& name : edit.remove_geometries) RemoveGeometry(name);
  }
}

bool LevelCopy::MayFail(const Write& write) const {
  if (kind_ == Kind::kWhole || write.fields.geometry.empty()) return false;
  const auto found = geometries_.find(write.fields.geometry);
  return found == geometries_.end() || found->second.shape == nullptr;
}

void LevelCopy::Fold(const Write& later, Write& into) const {
  Obstacles row;
  later.fields.AppendTo(row, 0, later.given, dimensions_);
  into.fields.Read(row, 0, dimensions_);
  into.given |= later.given;
}

void LevelCopy::AddWrite(const Obstacles& rows, size_t row, bool upsert) {
  auto& writes = obstacles_[rows.ids[row]].writes;
  Write write;
  write.given = write.fields.Read(rows, row, dimensions_) | (upsert ? ObstacleFields::kAll : 0);
  if (upsert && !MayFail(write)) writes.clear();
  if (upsert && !writes.empty() && writes.back().fields.geometry == write.fields.geometry) {
    writes.pop_back();
  }
  if (!writes.empty() && !MayFail(write) && !MayFail(writes.back())) {
    writes.back().given |= writes.back().fields.Read(rows, row, dimensions_);
    return;
  }
  writes.push_back(std::move(write));
  if (writes.size() <= kMostWrites) return;
  Fold(writes[1], writes[0]);
  writes.erase(writes.begin() + 1);
}

void LevelCopy::Rewrite(const Heights& heights, GeometryEntry& geometry) {
  geometry.rewrites.push_back(heights);
  geometry.samples += heights.heights.size();
  const size_t own = geometry.shape == nullptr ? 0 : geometry.shape->heights.size();
  if (geometry.samples <= kUsualSamples + own / 4 + 2 * geometry.samples_kept) return;
  if (geometry.shape != nullptr) {
    auto field = std::make_shared<GeometryDefinition>(*geometry.shape);
    std::erase_if(geometry.rewrites, [&](const Heights& each) { return Overwrite(each, *field); });
    geometry.shape = std::move(field);
  }
  DropCovered(geometry.rewrites);
  geometry.samples = 0;
  for (const Heights& each : geometry.rewrites) geometry.samples += each.heights.size();
  geometry.samples_kept = geometry.samples;
}

// One that is in use keeps its definition, since the server will refuse to remove it.
void LevelCopy::RemoveGeometry(const std::string& name) {
  if (kind_ == Kind::kWhole) {
    geometries_.erase(name);
    return;
  }
  GeometryEntry& entry = geometries_[name];
  const auto uses = [&](const auto& each) {
    return std::ranges::any_of(each.second.writes,
                               [&](const Write& write) { return write.fields.geometry == name; });
  };
  if (entry.shape != nullptr && std::ranges::none_of(obstacles_, uses)) entry = {};
  entry.removed = true;
}

std::vector<LevelEdit> LevelCopy::ToEdits() const {
  std::vector<LevelEdit> edits;
  for (const auto& [name, entry] : geometries_) {
    if (entry.shape != nullptr) edits.emplace_back().geometry.emplace(*entry.shape).name = name;
    for (const Heights& heights : entry.rewrites) edits.emplace_back().heights = heights;
  }

  // By step, where 0 is the removal. Obstacles with the same columns then share edits.
  std::vector<std::tuple<size_t, ObstacleFields::Set, EntityId>> order;
  order.reserve(obstacles_.size());
  for (const auto& [id, entry] : obstacles_) {
    if (entry.removed) order.emplace_back(0, 0, id);
    for (size_t i = 0; i < entry.writes.size(); ++i) {
      order.emplace_back(i + 1, entry.writes[i].given, id);
    }
  }
  std::ranges::sort(order);
  for (size_t i = 0; i < order.size(); ++i) {
    const auto [step, given, id] = order[i];
    if (step == 0) {
      if (i % kRemovesPerEdit == 0) edits.emplace_back();
      edits.back().removes.push_back(id);
      continue;
    }
    Obstacles& room = RoomForObstacle(edits, given == ObstacleFields::kAll, given);
    obstacles_.at(id).writes[step - 1].fields.AppendTo(room, id, given, dimensions_);
  }

  for (const auto& [name, entry] : geometries_) {
    if (entry.removed) edits.emplace_back().remove_geometries = {name};
  }
  return edits;
}

}  // namespace ambit::core
