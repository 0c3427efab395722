// A query as a plain value. proto/ambit/v1/query.proto states what each member means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "core/schema/values.h"

namespace ambit::core {

// When a query is asked.
struct Moment {
  using Schema = schema::Moment;
  enum class Past : uint8_t { kPresent, kVersion, kFrame, kTime };

  Past past = Past::kPresent;
  uint64_t number = 0;  // The version or the frame.
  double time = 0;
  double ahead = 0;
};

// The monostate of each is no such question.
using Collision = std::variant<std::monostate, Cast, LineOfSight, Course, Fit, Touch, Pairs,
                               ObstacleContacts, Ground>;
using Race =
    std::variant<std::monostate, Project, Locate, Standings, Gap, Neighbors, Overtake, Steer>;

// Questions made from one template.
struct Query {
  using Schema = schema::Query;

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
  std::vector<uint64_t> obstacle_mask;

  // Lets the answers have `narrow_ids` in place of `ids`, which is quicker where it can be done.
  bool narrow_ids = false;
  // If it is not OK, the query is not asked, and fails alone with this.
  absl::Status mistake;

  bool collides() const { return !std::holds_alternative<std::monostate>(collision); }
  bool races() const { return !std::holds_alternative<std::monostate>(race); }
  bool meets_obstacles() const {
    return collides() && !std::holds_alternative<Touch>(collision) &&
           !std::holds_alternative<Pairs>(collision);
  }
  // Whether an empty answer means that nothing is in the way.
  bool asks_if_clear() const {
    return std::holds_alternative<LineOfSight>(collision) || std::holds_alternative<Fit>(collision);
  }
  bool MeasuresDistance() const {
    return order == Order::kDistance || fields.distances || !max_distance.empty();
  }
};

// Whether `fields` asks for this column of answers.
inline bool AsksFor(const Fields& fields, const Field& column) {
  bool asks = false;
  ForEachField([&](const Field& flag, bool set) { asks |= set && flag.number == column.asked_by; },
               fields);
  return asks;
}

// Whether `fields` asks for any field of a row's entity, as all but the contacts are.
inline bool AsksOfEntity(Fields fields) {
  bool any = fields.contacts = false;
  ForEachField([&any](const Field& /*flag*/, bool set) { any |= set; }, fields);
  return any;
}

inline bool AsksOfTrack(const Fields& fields) {
  return fields.tracks || fields.places || fields.line_offsets;
}

}  // namespace ambit::core
