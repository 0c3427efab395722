#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/support/random.h"

namespace ambit::bench {

using Vec3 = std::array<float, 3>;

inline constexpr double kEntityRadius = 0.5;

// Clustered puts 80% of the entities in Gaussian crowds of 400, with a deviation of 60.
enum class Layout : uint8_t { kUniform, kClustered };

// N entities that wander in a slab 12 * sqrt(N) square and 10 high. An entity's id is its index,
// and says nothing about where it is.
class Scene {
 public:
  // If not all entities are `movers`, they are drawn afresh for each step.
  Scene(size_t entities, size_t movers, Layout layout);

  // Moves each mover by up to 1 unit.
  void Step();

  size_t size() const { return positions_.size(); }
  // The slab runs from the origin to here.
  const Vec3& extent() const { return extent_; }
  std::span<const Vec3> positions() const { return positions_; }

  bool all_move() const { return movers_ == size(); }
  // Who moved in the last step, and where to: x, y, z, x, y, z...
  std::span<const uint64_t> moved_ids() const { return {ids_.data(), movers_}; }
  std::span<const float> moved_coordinates() const { return moved_coordinates_; }

 private:
  void GatherCrowds();
  // Folds a coordinate back into the slab.
  float Reflect(double coordinate, int axis) const;

  test::Random random_{1};
  size_t movers_;
  Vec3 extent_;
  std::vector<Vec3> positions_;
  std::vector<uint64_t> ids_;  // Every id, the movers first.
  std::vector<float> moved_coordinates_;
};

}  // namespace ambit::bench
