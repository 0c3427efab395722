#include "client/c/src/entity_columns.h"

#include "client/cpp/src/checks.h"

namespace ambit::c {

EntityColumns::EntityColumns(FieldReader& in, size_t world_dimensions)
    : dimensions(world_dimensions),
      ids(in.Array<EntityId>(AMBIT_ID)),
      radii(in, AMBIT_RADIUS, ids.size()),
      tags(in, AMBIT_TAGS, ids.size()),
      groups(in, AMBIT_GROUP, ids.size()),
      phases(in, AMBIT_PHASE, ids.size()),
      sights(in, AMBIT_SIGHT, ids.size()),
      visible_ranges(in, AMBIT_VISIBLE_RANGE, ids.size()),
      body_indexes(in, AMBIT_BODY_INDEX, ids.size()) {
  if (in.Has(AMBIT_VELOCITY))
    velocities = in.Array<double>(AMBIT_VELOCITY, ids.size() * dimensions);
  if (in.Has(AMBIT_ORIENTATION)) {
    orientations = in.Quaternions(AMBIT_ORIENTATION);
    if (orientations.size() != 4 * ids.size()) {
      FieldReader::RefuseSize(AMBIT_ORIENTATION, orientations.size(),
                              std::to_string(4 * ids.size()));
    }
  }
  if (in.Has(AMBIT_BODY_INDEX)) {
    bodies = in.Texts(AMBIT_BODY);
    for (const uint32_t index : body_indexes.values) {
      if (index >= bodies.size())
        Refuse("body_index", std::to_string(index) + " is past the last name");
    }
  } else if (in.Has(AMBIT_BODY)) {
    bodies = in.Texts(AMBIT_BODY);
    if (bodies.size() != 1 && bodies.size() != ids.size()) {
      FieldReader::RefuseSize(AMBIT_BODY, bodies.size(), "1 or " + std::to_string(ids.size()));
    }
  }
}

void EntityColumns::CheckValues(bool is_upsert) const {
  Check(internal::CheckRadii("radius", radii.values, ids));
  Check(internal::CheckRadii("sight", sights.values, ids));
  Check(internal::CheckRadii("visible_range", visible_ranges.values, ids));
  Check(internal::CheckCoordinates("velocity", velocities, ids));
  for (size_t row = 0; row < orientations.size() / 4; ++row) {
    // An upsert may be unturned even in a world that has no orientations.
    if (is_upsert && orientation(row) == Quaternion()) continue;
    Check(internal::CheckOrientations("orientation", orientations.subspan(4 * row, 4), dimensions,
                                      ids.subspan(row, 1)));
  }
  for (const std::string_view name : bodies) {
    if (!name.empty()) Check(internal::CheckName("body", name));
  }
}

Point EntityColumns::velocity(size_t row) const {
  return velocities.subspan(row * dimensions, dimensions);
}

Quaternion EntityColumns::orientation(size_t row) const {
  const auto q = orientations.subspan(4 * row, 4);
  return Quaternion::FromWxyz(q[0], q[1], q[2], q[3]);
}

std::string_view EntityColumns::body(size_t row) const {
  if (!body_indexes.empty()) return bodies[body_indexes[row]];
  return bodies[bodies.size() == 1 ? 0 : row];
}

}  // namespace ambit::c
