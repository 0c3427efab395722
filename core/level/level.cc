#include "core/level/level.h"

#include <algorithm>

namespace ambit::core {

bool Level::IsHidden(size_t layer, EntityId id) const {
  while (++layer < layers_.size()) {
    if (layers_[layer]->indexes.contains(id)) return true;
  }
  return false;
}

const Obstacle* Level::Find(EntityId id) const {
  for (size_t i = layers_.size(); i-- > 0;) {
    const Layer& layer = *layers_[i];
    const auto found = layer.indexes.find(id);
    if (found == layer.indexes.end()) continue;
    return found->second == kRemoved ? nullptr : &layer.obstacles[found->second];
  }
  return nullptr;
}

std::optional<Placed> Level::At(uint32_t key) const {
  const size_t layer = key >> kIndexBits;
  const size_t index = key & ((1U << kIndexBits) - 1);
  if (layer >= layers_.size() || index >= layers_[layer]->obstacles.size()) return std::nullopt;
  const Obstacle& obstacle = layers_[layer]->obstacles[index];
  if (IsHidden(layer, obstacle.id)) return std::nullopt;
  return Placed{obstacle, *(*geometries_)[obstacle.slot], key};
}

template <typename SearchLayer>
bool Level::SearchLayers(const ObstacleFilter& filter, Visit visit, SearchLayer search) const {
  for (uint32_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = *layers_[i];
    const auto visit_index = [&](uint32_t index) {
      const Obstacle& obstacle = layer.obstacles[index];
      return filter.Passes(obstacle) && !IsHidden(i, obstacle.id) &&
             visit({obstacle, *(*geometries_)[obstacle.slot], i << kIndexBits | index});
    };
    // A lone obstacle's own search starts with much the same box.
    if (layer.obstacles.size() == 1 ? visit_index(0) : search(layer.bvh, visit_index)) return true;
  }
  return false;
}

bool Level::Search(const Beam& beam, const ObstacleFilter& filter, Visit visit) const {
  return SearchLayers(filter, visit,
                      [&](const Bvh& bvh, Bvh::Visit each) { return bvh.Search(beam, each); });
}

bool Level::SearchInOrder(const Beam& beam, const ObstacleFilter& filter, const double& until,
                          Visit visit) const {
  return SearchLayers(filter, visit, [&](const Bvh& bvh, Bvh::Visit each) {
    return bvh.SearchInOrder(beam, until, each);
  });
}

std::vector<std::function<LevelEdit()>> Level::ListEdits(
    const std::shared_ptr<const Level>& level) {
  std::vector<std::function<LevelEdit()>> edits;
  for (const auto& [name, slot] : *level->slots_) {
    edits.emplace_back([name, geometry = (*level->geometries_)[slot]] {
      LevelEdit edit{.geometry = geometry->Definition()};
      edit.geometry->name = name;
      return edit;
    });
  }
  const auto all = std::make_shared<std::vector<const Obstacle*>>();
  for (size_t i = 0; i < level->layers_.size(); ++i) {
    for (const Obstacle& obstacle : level->layers_[i]->obstacles) {
      if (!level->IsHidden(i, obstacle.id)) all->push_back(&obstacle);
    }
  }
  std::ranges::sort(*all, {}, &Obstacle::id);
  for (size_t first = 0; first < all->size(); first += kObstaclesPerEdit) {
    edits.emplace_back([level, all, first] {
      LevelEdit edit;
      for (size_t i = first; i < std::min(first + kObstaclesPerEdit, all->size()); ++i) {
        const Obstacle& each = *(*all)[i];
        each.fields.AppendTo(edit.upserts, each.id, ObstacleFields::kAll, level->space_.dimensions);
      }
      return edit;
    });
  }
  return edits;
}

}  // namespace ambit::core
