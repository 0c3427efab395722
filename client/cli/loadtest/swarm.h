#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "client/cli/loadtest/scene.h"

namespace ambit::cli::loadtest {

// A scene of points on a square of ground, most of them in crowds. Each circles a home of its own,
// so the density never drifts, and moving one takes a few multiplications.
class Swarm : public Scene {
 public:
  // In 3 dimensions each also has a height, which it keeps.
  Swarm(const Load& load, int dimensions, uint64_t seed);

  int dimensions() const override { return static_cast<int>(dimensions_); }
  void MoveTo(uint64_t frame) override;
  Status AddMoves(Tick& tick) const override { return tick.MoveAll(ids_, positions_); }

  double side() const { return side_; }
  std::span<const EntityId> ids() const { return ids_; }
  std::span<const float> position(EntityId id) const {
    return std::span(positions_).subspan(id * dimensions_, dimensions_);
  }

  // The rule for a sphere that docs/architecture.md gives, where `reach` is the sum of the radii.
  bool IsWithin(EntityId id, std::span<const float> center, double reach) const {
    double sum = 0;
    for (size_t axis = 0; axis < center.size(); ++axis) {
      const double gap = double{positions_[id * center.size() + axis]} - double{center[axis]};
      sum += gap * gap;
    }
    return sum <= reach * reach;
  }

  // The others within `reach` of one, ascending.
  std::vector<EntityId> Near(EntityId id, double reach) const;

 private:
  struct Orbit {
    float home_x, home_y;
    float arm_x, arm_y;  // From the home to the point, at time 0.
  };

  double hz_;
  size_t dimensions_;
  double side_;
  std::vector<EntityId> ids_;
  std::vector<Orbit> orbits_;
  std::vector<float> positions_;
};

}  // namespace ambit::cli::loadtest
