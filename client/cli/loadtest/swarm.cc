#include "client/cli/loadtest/swarm.h"

#include <array>
#include <cmath>
#include <numbers>
#include <random>

namespace ambit::cli::loadtest {
namespace {

constexpr double kSpacing = 12;
constexpr float kHeight = 10;
constexpr double kShareInCrowds = 0.8;
constexpr size_t kCrowdSize = 400;
constexpr float kCrowdSpread = 55;

// Together these give speeds of 1 to 15 units a second.
constexpr float kShortestArm = 10;
constexpr float kLongestArm = 50;
constexpr double kSlowestTurn = 0.1;
constexpr double kFastestTurn = 0.3;
// Points share this many rates of turn, and so a frame needs only as many sines.
constexpr size_t kTurnRates = 16;

}  // namespace

Swarm::Swarm(const Load& load, int dimensions, uint64_t seed)
    : hz_(load.hz),
      dimensions_(dimensions),
      side_(kSpacing * std::sqrt(static_cast<double>(load.count))),
      ids_(FirstIds(load.count)),
      orbits_(load.count),
      positions_(load.count * dimensions_) {
  std::mt19937_64 random(seed);
  const auto between = [&](float low, float high) {
    return std::uniform_real_distribution<float>(low, high)(random);
  };
  const auto anywhere = [&] {
    return std::array{between(0, static_cast<float>(side_)), between(0, static_cast<float>(side_))};
  };
  std::vector<std::array<float, 2>> crowds(
      static_cast<size_t>(kShareInCrowds * static_cast<double>(load.count)) / kCrowdSize);
  for (auto& crowd : crowds) crowd = anywhere();

  std::normal_distribution<float> spread(0, kCrowdSpread);
  for (const EntityId id : ids_) {
    std::array<float, 2> home = anywhere();
    if (!crowds.empty() && between(0, 1) < kShareInCrowds) {
      home = crowds[random() % crowds.size()];
      for (float& coordinate : home) coordinate += spread(random);
    }
    const float arm = between(kShortestArm, kLongestArm);
    const float angle = between(0, 2 * std::numbers::pi_v<float>);
    orbits_[id] = {home[0], home[1], arm * std::cos(angle), arm * std::sin(angle)};
    if (dimensions_ > 2) positions_[id * dimensions_ + 2] = between(0, kHeight);
  }
}

void Swarm::MoveTo(uint64_t frame) {
  const double seconds = static_cast<double>(frame) / hz_;
  std::array<float, kTurnRates> cosines;
  std::array<float, kTurnRates> sines;
  for (size_t i = 0; i < kTurnRates; ++i) {
    const double rate = std::lerp(kSlowestTurn, kFastestTurn, static_cast<double>(i) / kTurnRates);
    // Two go each way in turn, so that the way has nothing to do with a team.
    const double angle = (i % 4 < 2 ? rate : -rate) * seconds;
    cosines[i] = static_cast<float>(std::cos(angle));
    sines[i] = static_cast<float>(std::sin(angle));
  }
  float* point = positions_.data();
  for (size_t id = 0; id < orbits_.size(); ++id, point += dimensions_) {
    const Orbit orbit = orbits_[id];
    const float cosine = cosines[id % kTurnRates];
    const float sine = sines[id % kTurnRates];
    point[0] = orbit.home_x + orbit.arm_x * cosine - orbit.arm_y * sine;
    point[1] = orbit.home_y + orbit.arm_x * sine + orbit.arm_y * cosine;
  }
}

std::vector<EntityId> Swarm::Near(EntityId id, double reach) const {
  const std::span<const float> center = position(id);
  const double x = center[0];
  std::vector<EntityId> near;
  const float* point = positions_.data();
  for (EntityId other = 0, count = ids_.size(); other < count; ++other, point += center.size()) {
    // The first term of the rule's sum rules most out by itself.
    const double gap = *point - x;
    if (gap * gap > reach * reach) continue;
    if (other != id && IsWithin(other, center, reach)) near.push_back(other);
  }
  return near;
}

}  // namespace ambit::cli::loadtest
