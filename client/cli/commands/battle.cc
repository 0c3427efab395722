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
    {{66, 150, 0}, 28},
    {{30, 22, 0}, 24},
    {{28, -58, 0}, 19},
    {{-48, -180, 0}, 26},
}};

// The wall is in pieces, each of which covers this much of y.
constexpr double kPieceSpan = 16;
constexpr int kPiecesEachWay = 15;
constexpr std::array kBreaches = {-10, 7};  // Pieces that are missing, counted from y = 0.
constexpr int kGatePiece = -2;              // This and the one before are the gate's leaves.
constexpr double kGateY = kGatePiece * kPieceSpan;
// As progress.
constexpr double kGateStartsToOpen = 0.52;
constexpr double kGateOpeningTime = 0.12;

// Where the wall stands.
double FrontX(double y) { return 26 * std::sin(y / 85); }

// The piece that starts on the front at `from_y`, swung about that end by an angle.
Battle::Wall WallPiece(double from_y, double to_y, double swing = 0) {
  const double dx = FrontX(to_y) - FrontX(from_y);
  const double heading = std::atan2(to_y - from_y, dx) + swing;
  const double half = std::hypot(dx, to_y - from_y) / 2;
  return {{FrontX(from_y) + half * std::cos(heading), from_y + half * std::sin(heading), 0},
          heading};
}

// How near to the wall a soldier comes. The east leaves room for the gate to swing.
double Clearance(double side, double y) {
  return 4 + (side > 0 ? 18 * std::exp(-std::pow((y - kGateY) / 30, 4)) : 0);
}

// Whether some part of the line is within the wall both along it and across it.
bool WallCuts(const Battle::Wall& wall, std::span<const double> from, std::span<const double> to) {
  double enter = 0;
  double leave = 1;
  for (const int axis : {0, 1}) {
    const double angle = wall.heading + axis * std::numbers::pi / 2;
    const auto offset = [&](std::span<const double> point) {
      return (point[0] - wall.center[0]) * std::cos(angle) +
             (point[1] - wall.center[1]) * std::sin(angle);
    };
    const double half = Battle::kWallHalfExtents[axis];
    const double travel = offset(to) - offset(from);
    const auto [first, last] =
        std::minmax({(-half - offset(from)) / travel, (half - offset(from)) / travel});
    enter = std::max(enter, first);
    leave = std::min(leave, last);
  }
  return enter <= leave;
}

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
      const double y = squad_y + across - turn * back + disorder * jitter();
      const double depth = side * (squad_x + back + turn * across) + 2 * disorder * jitter();
      const double clearance = Clearance(side, y);
      const double x = FrontX(y) + side * (clearance + std::abs(depth - clearance));
      marches_.push_back({.from_x = x + side * kMarchLength,
                          .to_x = x,
                          .y = y,
                          .sway_phase = std::numbers::pi * jitter()});
      if (soldier % kSoldiersPerScout == 0) scouts_.push_back(soldiers_.size());
      soldiers_.rows.ids.push_back(soldiers_.size());
      soldiers_.rows.radii.push_back(kSoldierRadius);
      soldiers_.rows.tags.push_back(side < 0 ? kWestTag : kEastTag);
    }
  }
  for (int piece = -kPiecesEachWay; piece < kPiecesEachWay; ++piece) {
    if (piece == kGatePiece || piece == kGatePiece - 1 ||
        std::ranges::count(kBreaches, piece) > 0) {
      continue;
    }
    walls_.push_back(WallPiece(piece * kPieceSpan, (piece + 1) * kPieceSpan));
  }
  MoveTo(0);
}

void Battle::MoveTo(double progress) {
  const double to_go = (1 - progress) * (1 - progress);
  soldiers_.rows.positions.clear();
  for (const March& march : marches_) {
    const double sway = 0.3 * std::sin(march.sway_phase + 40 * progress);
    const double x = std::lerp(march.to_x, march.from_x, to_go);
    const double y = march.y + sway;
    const double ground = 3 * std::sin(x / 90) * std::cos(y / 70);
    soldiers_.rows.positions.insert(soldiers_.rows.positions.end(), {x, y, ground});
  }
  smoke_.assign(kSmoke.begin(), kSmoke.end());
  for (Cloud& cloud : smoke_) {
    cloud.center[1] -= 50 * (1 - progress);
    cloud.radius *= std::sqrt(progress);
  }
  const double swing =
      1.8 * std::clamp((progress - kGateStartsToOpen) / kGateOpeningTime, 0.0, 1.0);
  gate_ = {WallPiece(kGateY - kPieceSpan, kGateY, -swing),
           WallPiece(kGateY + kPieceSpan, kGateY, swing)};
  gate_is_open_ = swing > 0;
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
    const auto blocks = [&](const Wall& wall) {
      return WallCuts(wall, soldiers_.position(scout), soldiers_.position(id));
    };
    if (soldiers_.rows.tags[id] == EnemyTag(scout) &&
        Touches(id, soldiers_.position(scout), kSight) && std::ranges::none_of(smoke_, hides) &&
        std::ranges::none_of(walls_, blocks) && std::ranges::none_of(gate_, blocks)) {
      seen.push_back(id);
    }
  }
  return seen;
}

}  // namespace ambit::cli
