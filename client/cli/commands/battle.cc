#include "client/cli/commands/battle.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace ambit::cli {
namespace {

// An army is lines of squads, and a squad is ranks of soldiers.
constexpr int kLines = 6;
constexpr int kSquadsPerLine = 7;
constexpr int kRanks = 8;
constexpr int kSoldiersPerRank = 15;
constexpr double kLineSpacing = 58;
constexpr double kSquadSpacing = 62;
constexpr double kSoldierSpacing = 3.3;
constexpr double kSoldierRadius = 0.5;
constexpr int kSoldiersPerScout = 10;
constexpr double kMarchLength = 25;

// The clouds at the end.
constexpr std::array<Battle::Cloud, 4> kSmoke = {{
    {{38, 166, 0}, 28},
    {{22, 8, 0}, 24},
    {{-34, -52, 0}, 19},
    {{-48, -180, 0}, 26},
}};

// Where the front lines meet.
double FrontX(double y) { return 26 * std::sin(y / 85); }

}  // namespace

Battle::Battle() {
  std::mt19937 random(1);
  const auto jitter = [&random] { return 2.0 * random() / std::mt19937::max() - 1; };
  for (int squad = 0; squad < 2 * kLines * kSquadsPerLine; ++squad) {
    const double side = squad % 2 == 0 ? -1 : 1;
    const int line = squad / 2 % kLines;
    const int place = squad / 2 / kLines;
    const double squad_x = side * (10 + line * kLineSpacing) + 5 * jitter();
    const double squad_y = (place - (kSquadsPerLine - 1) / 2.0) * kSquadSpacing + 5 * jitter();
    const double turn = 0.14 * jitter();
    // Order breaks down toward the front.
    const double disorder = 0.2 + 9 * std::exp(-1.3 * line);
    for (int soldier = 0; soldier < kRanks * kSoldiersPerRank; ++soldier) {
      const int rank = soldier / kSoldiersPerRank;
      const double back = side * rank * kSoldierSpacing;
      const double across = (soldier % kSoldiersPerRank - kSoldiersPerRank / 2.0) * kSoldierSpacing;
      const double x = squad_x + back + turn * across;
      const double y = squad_y + across - turn * back;
      marches_.push_back({.from_x = x + side * kMarchLength,
                          .from_y = y,
                          .to_x = x + FrontX(y) + 2 * disorder * jitter(),
                          .to_y = y + disorder * jitter(),
                          .sway_phase = std::numbers::pi * jitter()});
      if (soldier % kSoldiersPerScout == 0) scouts_.push_back(soldiers_.size());
      soldiers_.rows.ids.push_back(soldiers_.size());
      soldiers_.rows.radii.push_back(kSoldierRadius);
      soldiers_.rows.tags.push_back(side < 0 ? kWestTag : kEastTag);
    }
  }
  MoveTo(0);
}

void Battle::MoveTo(double progress) {
  const double to_go = (1 - progress) * (1 - progress);
  soldiers_.rows.positions.clear();
  for (const March& march : marches_) {
    const double sway = 0.3 * std::sin(march.sway_phase + 40 * progress);
    const double x = std::lerp(march.to_x, march.from_x, to_go);
    const double y = std::lerp(march.to_y, march.from_y, to_go) + sway;
    const double ground = 3 * std::sin(x / 90) * std::cos(y / 70);
    soldiers_.rows.positions.insert(soldiers_.rows.positions.end(), {x, y, ground});
  }
  smoke_.assign(kSmoke.begin(), kSmoke.end());
  for (Cloud& cloud : smoke_) {
    cloud.center[1] -= 50 * (1 - progress);
    cloud.radius *= std::sqrt(progress);
  }
}

bool Battle::Touches(uint64_t id, std::span<const double> center, double radius) const {
  double sum = 0;
  for (int axis = 0; axis < kDimensions; ++axis) {
    const double difference = soldiers_.position(id)[axis] - center[axis];
    sum += difference * difference;
  }
  const double reach = radius + soldiers_.rows.radii[id];
  return sum <= reach * reach;
}

std::vector<uint64_t> Battle::SeenBy(uint64_t scout) const {
  std::vector<uint64_t> seen;
  for (const uint64_t id : soldiers_.rows.ids) {
    const auto hides = [&](const Cloud& cloud) { return Touches(id, cloud.center, cloud.radius); };
    if (soldiers_.rows.tags[id] == EnemyTag(scout) &&
        Touches(id, soldiers_.position(scout), kSight) && std::ranges::none_of(smoke_, hides)) {
      seen.push_back(id);
    }
  }
  return seen;
}

}  // namespace ambit::cli
