#include "tests/oracle/stage.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace ambit::oracle {

Stage::Stage(const World& world) : Stage({&world, [](const World*) {}}, {}, {0, 1}, 0) {}

Stage::Stage(std::shared_ptr<const World> world, Bodies bodies, GroundAxes ground, double blur)
    : shared_(std::make_shared<Shared>(Shared{std::move(world), std::move(bodies), ground, blur})) {
}

Finding Stage::DistanceOf(const Entity& entity, const Point& from) const {
  double gap = std::sqrt(SquaredDistance(entity.position, from)) - entity.radius;
  double error = 0;
  if (!entity.body.empty() || blur() > 0) {
    const Solid& solid = SolidOf(entity);
    gap = std::numeric_limits<double>::infinity();
    for (const Ball& ball : solid.balls) {
      gap = std::min(gap, std::sqrt(SquaredDistance(ball.center, from)) - ball.radius);
    }
    error = kRelativeError * (std::abs(gap) + solid.reach) + solid.blur + blur();
  }
  return {Truth::kYes, std::max(0.0, gap - error), std::max(0.0, gap + error)};
}

const Solid& Stage::SolidOf(const Entity& entity) const {
  const auto [entry, added] = shared_->solids.try_emplace(&entity);
  if (added) entry->second = oracle::SolidOf(entity, bodies(), blur());
  return entry->second;
}

}  // namespace ambit::oracle
