#pragma once

#include <map>
#include <memory>

#include "tests/oracle/entities.h"
#include "tests/oracle/regions.h"
#include "tests/oracle/solid.h"

namespace ambit::oracle {

// A world as it is at one moment. Copies are cheap, and share what has been worked out.
class Stage {
 public:
  // For a world with no bodies, which must outlive the stage, unchanged.
  Stage(const World& world);  // NOLINT(google-explicit-constructor)
  Stage(std::shared_ptr<const World> world, Bodies bodies, GroundAxes ground, double blur);

  const World& world() const { return *shared_->world; }
  const Bodies& bodies() const { return shared_->bodies; }
  // As in Viewpoint.
  double blur() const { return shared_->blur; }

  // How far the surface of an entity of world() is from a point; 0 if that is inside it.
  Finding DistanceOf(const Entity& entity, const Point& from) const;

  Viewpoint ViewFrom(const Entity* anchor) const { return {anchor, shared_->ground, blur()}; }

  // Each requires an entity of world().
  const Solid& SolidOf(const Entity& entity) const;
  Figure FigureOf(Id id, const Entity& entity) const {
    return {id, entity, entity.body.empty() ? nullptr : &SolidOf(entity).balls};
  }

 private:
  struct Shared {
    std::shared_ptr<const World> world;
    Bodies bodies;
    GroundAxes ground;
    double blur;
    std::map<const Entity*, Solid> solids;
  };

  std::shared_ptr<Shared> shared_;
};

}  // namespace ambit::oracle
