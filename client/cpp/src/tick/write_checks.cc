#include "client/cpp/src/tick/write_checks.h"

#include "client/cpp/src/limits.h"

namespace ambit::internal {

Status CheckEntity(const Entity& entity, size_t dimensions) {
  AMBIT_TRY(CheckPoint("position", entity.id, entity.position, dimensions));
  AMBIT_TRY(CheckRadii("radius", {&entity.radius, 1}, {&entity.id, 1}));
  if (entity.velocity.dimensions() > 0) {
    AMBIT_TRY(CheckPoint("velocity", entity.id, entity.velocity, dimensions));
  }
  if (entity.orientation != Quaternion()) {
    AMBIT_TRY(CheckOrientation("orientation", entity.id, entity.orientation, dimensions));
  }
  if (entity.sight != 0 || entity.visible_range != 0) {
    AMBIT_TRY(CheckRadii("sight", {&entity.sight, 1}, {&entity.id, 1}));
    AMBIT_TRY(CheckRadii("visible_range", {&entity.visible_range, 1}, {&entity.id, 1}));
  }
  return entity.body.empty() ? Status() : CheckName("body", entity.body);
}

Status CheckBody(const Body& body, size_t dimensions) {
  AMBIT_TRY(CheckName("name", body.name));
  const size_t spheres = body.radii.size();
  if (spheres == 0 || spheres > kMaxBodySpheres) {
    return Invalid("radii", "has " + std::to_string(spheres) + " values, but a body has 1 to " +
                                std::to_string(kMaxBodySpheres) + " spheres");
  }
  if (body.centers.size() != spheres * dimensions) {
    return Invalid("centers", "has " + std::to_string(body.centers.size()) + " values, but " +
                                  std::to_string(spheres) + " spheres need " +
                                  std::to_string(spheres * dimensions));
  }
  AMBIT_TRY(CheckCoordinates("centers", body.centers));
  return CheckRadii("radii", body.radii);
}

}  // namespace ambit::internal
