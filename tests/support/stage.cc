#include "tests/support/stage.h"

#include <utility>

namespace ambit::oracle {

Stage::Stage(const World& world) : Stage({&world, [](const World*) {}}, {}, {0, 1}, 0) {}

Stage::Stage(std::shared_ptr<const World> world, Bodies bodies, GroundAxes ground, double blur)
    : shared_(std::make_shared<Shared>(Shared{std::move(world), std::move(bodies), ground, blur})) {
}

const Solid& Stage::SolidOf(const Entity& entity) const {
  const auto [entry, added] = shared_->solids.try_emplace(&entity);
  if (added) entry->second = oracle::SolidOf(entity, bodies(), blur());
  return entry->second;
}

}  // namespace ambit::oracle
