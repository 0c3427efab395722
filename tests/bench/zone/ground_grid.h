// A flat uniform grid over the ground, rebuilt each tick by a counting sort. It reads the game's
// slots where they lie.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "tests/bench/region/peer.h"
#include "tests/bench/zone/contenders.h"

namespace ambit::bench {

using Item = Zone::Entity;

// The fastest of the sizes from 8 to 48 that were tried.
inline constexpr float kViewsCellSize = 12;
inline constexpr float kPlayersCellSize = 48;
inline constexpr float kUsualCellSize = 32;

// The exact rule. Float decides all but the rim, where double does.
inline bool Reaches(const Vec3& center, float radius, const Item& item) {
  const auto excess = [&]<typename Real>(Real reach) {
    const auto gap = [&](int axis) { return Square(Real{item.position[axis]} - center[axis]); };
    return gap(0) + gap(1) + gap(2) - Square(reach + item.radius);
  };
  const float estimate = excess(radius);
  if (std::abs(estimate) < 0.01F) [[unlikely]] {
    return excess(double{radius}) <= 0;
  }
  return estimate < 0;
}

class GroundGrid {
 public:
  GroundGrid(float side, float cell_size)
      : per_unit_(1 / cell_size), per_side_(static_cast<int>(side * per_unit_) + 1) {}

  void Rebuild(std::span<const Item> entities) {
    starts_.assign(per_side_ * per_side_ + 1, 0);
    cell_of_.resize(entities.size());
    items_.resize(entities.size());
    for (size_t i = 0; i < entities.size(); ++i) {
      cell_of_[i] = Line(entities[i].position[2]) * per_side_ + Line(entities[i].position[0]);
    }
    for (const uint32_t cell : cell_of_) ++starts_[cell];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t i = 0; i < entities.size(); ++i) items_[--starts_[cell_of_[i]]] = entities[i];
  }

  // Calls visit(item) for each that a sphere may reach.
  void Search(const Vec3& center, float radius, const auto& visit) const {
    const float reach = radius + kPadding;
    const int first = Line(center[0] - reach);
    const int end = Line(center[0] + reach) + 1;
    const int last_row = Line(center[2] + reach);
    for (int row = Line(center[2] - reach); row <= last_row; ++row) {
      const uint32_t* starts = &starts_[row * per_side_];
      for (const Item& item : Run(starts[first], starts[end])) visit(item);
    }
  }

  // Each item looks only at those after it: along its own row, and in the next if that is in reach.
  void FindPairs(PairList& pairs) const {
    for (uint32_t i = 0; i < items_.size(); ++i) {
      const Item& item = items_[i];
      const auto scan = [&](std::span<const Item> others) {
        for (const Item& other : others) {
          if (Reaches(item.position, item.radius, other)) pairs.Add(item.serial, other.serial);
        }
      };
      const float reach = item.radius + kPadding;
      const int row = Line(item.position[2]);
      const int end = Line(item.position[0] + reach) + 1;
      scan(Run(i + 1, starts_[row * per_side_ + end]));
      if (Line(item.position[2] + reach) == row) continue;
      const uint32_t* next_row = &starts_[(row + 1) * per_side_];
      scan(Run(next_row[Line(item.position[0] - reach)], next_row[end]));
    }
  }

 private:
  static constexpr float kPadding = kLargestRadius + kSearchMargin;

  int Line(float coordinate) const {
    return std::clamp(static_cast<int>(coordinate * per_unit_), 0, per_side_ - 1);
  }
  std::span<const Item> Run(uint32_t begin, uint32_t end) const {
    return {items_.data() + begin, items_.data() + end};
  }

  float per_unit_;
  int per_side_;
  std::vector<uint32_t> cell_of_;
  std::vector<uint32_t> starts_;
  std::vector<Item> items_;
};

}  // namespace ambit::bench
