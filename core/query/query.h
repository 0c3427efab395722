#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "core/base/limits.h"
#include "core/query/collision_questions.h"
#include "core/query/race_questions.h"
#include "core/region/region.h"
#include "core/world/moment.h"

namespace ambit::core {

enum class Order : uint8_t { kAny, kId, kDistance };

// The columns to return beside ids.
struct Fields {
  bool positions = false;
  bool radii = false;
  bool tags = false;
  bool distances = false;
  bool velocities = false;
  bool orientations = false;
  bool bodies = false;
  bool contacts = false;
  bool groups = false;
  bool phases = false;
  bool sights = false;
  bool visible_ranges = false;
  bool tracks = false;
  bool places = false;
  bool line_offsets = false;

  bool any_of_track() const { return tracks || places || line_offsets; }

  // Whether any is a field of the row's entity, as all but contacts are.
  bool any() const {
    return positions || radii || tags || distances || velocities || orientations || bodies ||
           groups || phases || sights || visible_ranges || any_of_track();
  }
};

// Questions made from one template. proto/ambit/v1/query.proto states what each member means.
struct Query {
  Region region;
  size_t questions = 1;
  std::vector<EntityId> anchors;  // One per question, or empty.
  bool include_anchor = false;
  bool conservative = false;
  Order order = Order::kAny;
  std::vector<double> distance_from;
  std::optional<uint32_t> limit;
  bool count_only = false;
  Fields fields;
  std::vector<double> max_distance;
  Moment moment;
  Collision collision;
  Race race;
  // Lets the answers have `narrow_ids` in place of `ids`, which is quicker where it can be done.
  bool narrow_ids = false;
  // If it is not OK, the query is not asked, and fails alone with this.
  absl::Status mistake;

  bool MeasuresDistance() const {
    return order == Order::kDistance || fields.distances || !max_distance.empty();
  }
};

// Checks sizes and values, other than those of a collision or race question. An error starts with
// the field.
absl::Status CheckQuery(const Query& query, int dimensions);

}  // namespace ambit::core
