#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "core/base/dimensions.h"
#include "core/level/obstacle.h"

namespace ambit::core {

// Which obstacles a question meets.
struct ObstacleFilter {
  bool Passes(const Obstacle& obstacle) const {
    const ObstacleFields& own = obstacle.fields;
    return (!mask || (own.tags & *mask) != 0) &&
           (phase == 0 || own.phase == 0 || own.phase == phase) && obstacle.id != viewer &&
           obstacle.id != target;
  }
  bool operator==(const ObstacleFilter&) const = default;

  std::optional<uint64_t> mask;
  uint32_t phase = 0;
  // These do not count.
  std::optional<EntityId> viewer;
  std::optional<EntityId> target;
};

// One version of a world's geometries and obstacles. Immutable: EditLevel() makes the next, which
// shares all that it leaves alone.
//
// Obstacles lie in layers, each under a quarter the size of the one before, and a later layer hides
// an earlier one's obstacle of the same id. An edit adds a layer, and merges those that break that
// rule. So it costs about what it changes, however many obstacles stand still.
class Level {
 public:
  // Is given an obstacle, and returns true to end the search.
  using Visit = absl::FunctionRef<bool(const Placed&)>;

  explicit Level(const Space& space) : space_(space) {}

  const Space& space() const { return space_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool has_geometries() const { return !slots_->empty(); }
  // Holds every obstacle, and perhaps some that have gone.
  const Box3& bounds() const { return bounds_; }

  // Null if there is no such obstacle.
  const Obstacle* Find(EntityId id) const;
  // Given any number, some obstacle or none. A Placed::key finds its own while no edit moves it.
  std::optional<Placed> At(uint32_t key) const;

  // As in Bvh, for the obstacles that pass the filter.
  bool Search(const Beam& beam, const ObstacleFilter& filter, Visit visit) const;
  bool SearchInOrder(const Beam& beam, const ObstacleFilter& filter, const double& until,
                     Visit visit) const;

  // Each function makes one of the edits that give this level from none: the geometries by name,
  // and then the obstacles by id.
  static std::vector<std::function<LevelEdit()>> ListEdits(
      const std::shared_ptr<const Level>& level);

 private:
  friend class LevelEditor;

  static constexpr uint32_t kRemoved = UINT32_MAX;
  // A key has an obstacle's layer above its index.
  static constexpr int kIndexBits = 28;

  struct Layer {
    std::vector<Obstacle> obstacles;                  // By slot.
    absl::flat_hash_map<EntityId, uint32_t> indexes;  // Or kRemoved.
    Bvh bvh;
  };
  template <typename T>
  using Shared = std::shared_ptr<const T>;

  bool IsHidden(size_t layer, EntityId id) const;
  template <typename SearchLayer>
  bool SearchLayers(const ObstacleFilter& filter, Visit visit, SearchLayer search) const;

  Space space_;
  std::vector<Shared<Layer>> layers_;  // Oldest first.
  Shared<std::map<std::string, uint32_t>> slots_ =
      std::make_shared<std::map<std::string, uint32_t>>();
  // By slot. A free one has no geometry.
  Shared<std::vector<Shared<Geometry>>> geometries_ =
      std::make_shared<std::vector<Shared<Geometry>>>();
  Shared<std::vector<uint32_t>> users_ = std::make_shared<std::vector<uint32_t>>();
  size_t size_ = 0;
  size_t triangles_ = 0;
  Box3 bounds_;
};

}  // namespace ambit::core
