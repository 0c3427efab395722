// The game that `ambit demo` plays. It knows nothing of the server.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "client/cli/csv/entity_file.h"

namespace ambit::cli {

// Two armies march up to a broken wall under drifting smoke, and its gate opens. A soldier's id is
// its row.
class Battle {
 public:
  static constexpr int kDimensions = 3;
  static constexpr uint64_t kWestTag = 1;
  static constexpr uint64_t kEastTag = 2;
  static constexpr double kSight = 60;
  // Of every piece of wall: along it, across it and up. It reaches above and below every soldier.
  static constexpr std::array<double, kDimensions> kWallHalfExtents = {8.6, 1.5, 10};

  struct Wall {
    std::array<double, kDimensions> center;
    double heading;
  };

  struct Cloud {
    std::array<double, kDimensions> center;
    double radius;
  };

  Battle();

  // Moves everything to where it is at `progress`, from 0 at the start to 1 at the end.
  void MoveTo(double progress);

  const EntityTable& soldiers() const { return soldiers_; }
  std::span<const uint64_t> scouts() const { return scouts_; }
  std::span<const Cloud> smoke() const { return smoke_; }
  std::span<const Wall> walls() const { return walls_; }
  // The two leaves.
  std::span<const Wall> gate() const { return gate_; }
  bool gate_is_open() const { return gate_is_open_; }
  uint64_t EnemyTag(uint64_t id) const { return soldiers_.rows.tags[id] ^ (kWestTag | kEastTag); }

  // By brute force: the enemies, by id, that touch a scout's sight, touch no smoke and are behind
  // no wall.
  std::vector<uint64_t> SeenBy(uint64_t scout) const;

 private:
  struct March {
    double from_x, to_x, y, sway_phase;
  };

  bool Touches(uint64_t id, std::span<const double> center, double radius) const;

  EntityTable soldiers_{.dimensions = kDimensions};
  std::vector<March> marches_;
  std::vector<uint64_t> scouts_;
  std::vector<Cloud> smoke_;
  std::vector<Wall> walls_;
  std::array<Wall, 2> gate_{};
  bool gate_is_open_ = false;
};

}  // namespace ambit::cli
