#include "client/cli/picture/plan.h"

#include "core/body/body.h"
#include "core/body/rotation.h"

namespace ambit::cli {

Plan::Plan(const EntityTable& table, const core::Space& space,
           std::span<const core::BodyDefinition> bodies)
    : table_(table), space_(space) {
  for (const core::BodyDefinition& body : bodies) {
    bodies_[body.name] = {
        &body, core::Body(body.name, table.dimensions, body.centers, body.radii).reach()};
  }
}

Disc Plan::Bound(size_t row) const {
  const auto body = bodies_.find(table_.body(row));
  return {Flatten(table_.position(row), space_.ground),
          body == bodies_.end() ? table_.rows.radii[row] : body->second.reach};
}

std::vector<Disc> Plan::Bounds() const {
  std::vector<Disc> bounds(size());
  for (size_t row = 0; row < size(); ++row) bounds[row] = Bound(row);
  return bounds;
}

std::vector<Disc> Plan::Spheres(size_t row) const {
  const Disc bound = Bound(row);
  const auto found = bodies_.find(table_.body(row));
  if (found == bodies_.end()) return {bound};
  const core::BodyDefinition& body = *found->second.definition;
  const core::Rotation rotation = RotationOf(table_.orientation(row));
  std::vector<Disc> discs;
  for (size_t sphere = 0; sphere < body.radii.size(); ++sphere) {
    const double* center = &body.centers[sphere * space_.dimensions];
    discs.push_back({bound.center + FlattenTurned(center, rotation, space_), body.radii[sphere]});
  }
  return discs;
}

}  // namespace ambit::cli
