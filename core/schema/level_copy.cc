#include "core/schema/level_copy.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/schema/weak_cache.h"

namespace ambit::core {
namespace {

// So few rewritten samples are not worth folding.
constexpr size_t kUsualSamples = 16'384;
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
    for (size_t row = 0; row < edit.upserts.ids.size(); ++row) {
      ObstacleEntry& entry = obstacles_[edit.upserts.ids[row]] = {.given = ObstacleFields::kAll};
      entry.fields.Read(edit.upserts, row, dimensions_);
    }
    for (size_t row = 0; row < edit.patch.ids.size(); ++row) {
      if (whole && !obstacles_.contains(edit.patch.ids[row])) continue;
      ObstacleEntry& entry = obstacles_[edit.patch.ids[row]];
      entry.given |= entry.fields.Read(edit.patch, row, dimensions_);
    }
    for (const std::string& name : edit.remove_geometries) RemoveGeometry(name);
  }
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
  const auto uses = [&](const auto& each) { return each.second.fields.geometry == name; };
  if (entry.shape != nullptr && std::ranges::none_of(obstacles_, uses)) entry = {};
  entry.removed = true;
}

std::vector<LevelEdit> LevelCopy::ToEdits() const {
  std::vector<LevelEdit> edits;
  for (const auto& [name, entry] : geometries_) {
    if (entry.shape != nullptr) edits.emplace_back().geometry.emplace(*entry.shape).name = name;
    for (const Heights& heights : entry.rewrites) edits.emplace_back().heights = heights;
  }

  // In this order, obstacles with the same columns share edits, and removals make room first.
  std::vector<std::pair<ObstacleFields::Set, EntityId>> order;
  order.reserve(obstacles_.size());
  for (const auto& [id, entry] : obstacles_)
    order.emplace_back(entry.removed ? 0 : entry.given, id);
  std::ranges::sort(order);
  for (size_t i = 0; i < order.size(); ++i) {
    const auto [given, id] = order[i];
    const ObstacleEntry& entry = obstacles_.at(id);
    if (given == 0 && i % kRemovesPerEdit == 0) edits.emplace_back();
    if (entry.removed) edits.back().removes.push_back(id);
    if (given == 0) continue;
    Obstacles& room = RoomForObstacle(edits, given == ObstacleFields::kAll, given);
    entry.fields.AppendTo(room, id, given, dimensions_);
  }

  for (const auto& [name, entry] : geometries_) {
    if (entry.removed) edits.emplace_back().remove_geometries = {name};
  }
  return edits;
}

}  // namespace ambit::core
