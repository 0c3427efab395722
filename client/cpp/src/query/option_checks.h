// Refusals of options that do not go with a kind of query, which `taker` names.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include "ambit/query_spec.h"
#include "client/cpp/src/checks.h"

namespace ambit::internal {

// Refuses the first of the options that is set.
inline Status Forbid(std::initializer_list<std::pair<const char*, bool>> options,
                     const char* taker) {
  for (const auto& [field, set] : options) {
    if (set) return Invalid(field, std::string("does not go with ") + taker);
  }
  return {};
}

// Refuses the options that only a plain query of a region takes.
inline Status ForbidRegionOptions(const QuerySpec& query, const char* taker) {
  return Forbid({{"order", query.order != Order::kAny},
                 {"conservative", query.conservative},
                 {"include_anchor", query.include_anchor},
                 {"distance_from", query.distance_from.has_value()},
                 {"max_distance", query.max_distance.has_value()},
                 {"fields.distances", query.distances}},
                taker);
}

// The columns that only an entity has.
inline Status ForbidEntityFields(const QuerySpec& query, const char* taker) {
  return Forbid({{"fields.positions", query.positions},
                 {"fields.radii", query.radii},
                 {"fields.tags", query.tags},
                 {"fields.velocities", query.velocities},
                 {"fields.orientations", query.orientations},
                 {"fields.bodies", query.bodies},
                 {"fields.groups", query.groups},
                 {"fields.phases", query.phases},
                 {"fields.sights", query.sights},
                 {"fields.visible_ranges", query.visible_ranges},
                 {"fields.tracks", query.tracks}},
                taker);
}

}  // namespace ambit::internal
