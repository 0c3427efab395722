#include "tests/bench/track/race_scene.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <stdexcept>

#include "absl/strings/str_format.h"

namespace ambit::bench {
namespace {

constexpr size_t kPoints = 1100;
constexpr double kTurn = 2 * std::numbers::pi;
constexpr double kStepsPerSecond = 60;
constexpr double kLevel = 0.5;

}  // namespace

RaceScene::RaceScene(size_t vehicles) : ids_(vehicles), coordinates_(2 * vehicles) {
  for (size_t i = 0; i < kPoints; ++i) {
    const double angle = kTurn * i / kPoints;
    const double radius =
        640 + 160 * std::cos(3 * angle) + 70 * std::cos(7 * angle) + 20 * std::cos(16 * angle);
    center_line_.insert(center_line_.end(), {radius * std::cos(angle), radius * std::sin(angle)});
  }
  point_alongs_ = {0};
  for (size_t i = 0; i < kPoints; ++i) {
    point_alongs_.push_back(point_alongs_.back() + std::hypot(Point(i + 1)[0] - Point(i)[0],
                                                              Point(i + 1)[1] - Point(i)[1]));
  }

  std::mt19937_64 random(1);
  const auto uniform = [&random](double lo, double hi) {
    return std::uniform_real_distribution(lo, hi)(random);
  };
  for (size_t i = 0; i < vehicles; ++i) {
    // Clear of the line, where the lap that a contender is told could be doubtful.
    const double along = std::floor(uniform(0, 3)) * lap_length() + uniform(1, lap_length() - 3);
    vehicles_.push_back({along, uniform(40, 80), uniform(0, kTurn)});
  }
  std::iota(ids_.begin(), ids_.end(), 0);
  Step();
}

void RaceScene::Step() {
  for (size_t id = 0; id < vehicles_.size(); ++id) {
    Vehicle& vehicle = vehicles_[id];
    vehicle.along += vehicle.speed / kStepsPerSecond;
    vehicle.weave += 1 / kStepsPerSecond;
    const double rest = std::fmod(vehicle.along, lap_length());
    const size_t i = std::ranges::upper_bound(point_alongs_, rest) - point_alongs_.begin() - 1;
    const double t = (rest - point_alongs_[i]) / (point_alongs_[i + 1] - point_alongs_[i]);
    const double offset = 0.9 * kHalfWidth * std::sin(vehicle.weave);
    for (int axis = 0; axis < 2; ++axis) {
      coordinates_[2 * id + axis] =
          static_cast<float>(std::lerp(Point(i)[axis], Point(i + 1)[axis], t) +
                             offset * std::lerp(Right(i)[axis], Right(i + 1)[axis], t));
    }
  }
}

std::vector<int32_t> RaceScene::Laps() const {
  std::vector<int32_t> laps;
  laps.reserve(vehicles_.size());
  for (const Vehicle& vehicle : vehicles_)
    laps.push_back(static_cast<int32_t>(vehicle.along / lap_length()));
  return laps;
}

std::vector<Digest> RaceScene::Judge(std::span<const uint64_t> order) const {
  double last = HUGE_VAL;
  for (const uint64_t id : order) {
    const double along = vehicles_.at(id).along;
    if (along > last + kLevel) {
      throw std::runtime_error(
          absl::StrFormat("vehicle %d is ranked behind one that it leads by %g", id, along - last));
    }
    last = std::min(last, along);
  }
  return {Digest::Of(order)};
}

std::array<double, 2> RaceScene::Point(size_t i) const {
  return {center_line_[2 * (i % kPoints)], center_line_[2 * (i % kPoints) + 1]};
}

std::array<double, 2> RaceScene::Right(size_t i) const {
  const double x = Point(i + 1)[0] - Point(i + kPoints - 1)[0];
  const double y = Point(i + 1)[1] - Point(i + kPoints - 1)[1];
  const double length = std::hypot(x, y);
  return {y / length, -x / length};
}

}  // namespace ambit::bench
