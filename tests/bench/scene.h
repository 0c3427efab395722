#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/generators/random.h"

namespace ambit::bench {

template <size_t kDimensions>
using Vec = std::array<float, kDimensions>;
using Vec3 = Vec<3>;

inline constexpr double kEntityRadius = 0.5;

// Clustered puts 80% of the entities in Gaussian crowds of 400, with a deviation of 60.
enum class Layout : uint8_t { kUniform, kClustered };

// Entities that wander in a box, in 2, 3 or 8 dimensions. An entity's id is its index, and says
// nothing about where it is.
template <size_t kDimensions>
class BasicScene {
 public:
  using Position = Vec<kDimensions>;

  struct Entity {
    Position position;
    float radius = kEntityRadius;
  };

  // N entities in a slab 12 * sqrt(N) square and 10 high. If not all are `movers`, those are drawn
  // afresh for each step.
  BasicScene(size_t entities, size_t movers, Layout layout);
  // The first `movers` of the entities are within `extent`, and no other ever moves.
  BasicScene(std::span<const Entity> entities, size_t movers, const Position& extent);

  // Moves each mover by up to 1 unit.
  void Step();

  size_t size() const { return positions_.size(); }
  // The box runs from the origin to here.
  const Position& extent() const { return extent_; }
  std::span<const Position> positions() const { return positions_; }
  std::span<const float> radii() const { return radii_; }

  bool all_move() const { return movers_ == size(); }
  // Who moved in the last step, and where to: x, y, z, x, y, z... Each stays at one address.
  std::span<const uint64_t> moved_ids() const { return {ids_.data(), movers_}; }
  std::span<const float> moved_coordinates() const { return moved_coordinates_; }

 private:
  BasicScene(size_t entities, size_t movers);

  void GatherCrowds();
  // Folds a coordinate back into the box.
  float Reflect(double coordinate, size_t axis) const;

  test::Random random_{1};
  size_t movers_;
  bool draws_movers_ = false;
  Position extent_{};
  std::vector<Position> positions_;
  std::vector<float> radii_;
  std::vector<uint64_t> ids_;  // Every id, the movers first.
  std::vector<float> moved_coordinates_;
};

using Scene = BasicScene<3>;

}  // namespace ambit::bench
