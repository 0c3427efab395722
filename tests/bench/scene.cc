#include "tests/bench/scene.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace ambit::bench {
namespace {

constexpr double kSpacing = 12;
constexpr float kHeight = 10;
constexpr double kShareInCrowds = 0.8;
constexpr size_t kCrowdSize = 400;
constexpr double kCrowdDeviation = 60;
constexpr double kMaxStepPerAxis = std::numbers::inv_sqrt3;

}  // namespace

Scene::Scene(size_t entities, size_t movers, Layout layout)
    : movers_(movers), positions_(entities), ids_(entities), moved_coordinates_(movers * 3) {
  const auto side = static_cast<float>(kSpacing * std::sqrt(entities));
  extent_ = {side, side, kHeight};
  std::iota(ids_.begin(), ids_.end(), 0);
  for (Vec3& position : positions_) {
    for (int axis = 0; axis < 3; ++axis) position[axis] = random_.Real(0, extent_[axis]);
  }
  if (layout == Layout::kClustered) GatherCrowds();
}

void Scene::GatherCrowds() {
  Vec3 center{};
  for (size_t i = 0; i < size() * kShareInCrowds; ++i) {
    if (i % kCrowdSize == 0) center = positions_[i];
    const double distance = kCrowdDeviation * std::sqrt(-2 * std::log(1 - random_.Real(0, 1)));
    const double angle = random_.Real(0, 2 * std::numbers::pi);
    positions_[i][0] = Reflect(center[0] + distance * std::cos(angle), 0);
    positions_[i][1] = Reflect(center[1] + distance * std::sin(angle), 1);
  }
  for (size_t i = 1; i < size(); ++i) std::swap(positions_[i], positions_[random_.Below(i + 1)]);
}

void Scene::Step() {
  for (size_t i = 0; i < movers_; ++i) {
    if (!all_move()) std::swap(ids_[i], ids_[i + random_.Below(size() - i)]);
    Vec3& position = positions_[ids_[i]];
    for (int axis = 0; axis < 3; ++axis) {
      const double step = random_.Real(-kMaxStepPerAxis, kMaxStepPerAxis);
      position[axis] = moved_coordinates_[i * 3 + axis] = Reflect(position[axis] + step, axis);
    }
  }
}

float Scene::Reflect(double coordinate, int axis) const {
  if (coordinate >= 0 && coordinate <= extent_[axis]) return coordinate;
  return std::abs(std::remainder(coordinate, 2.0 * extent_[axis]));
}

}  // namespace ambit::bench
