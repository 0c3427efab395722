// The oracle's questions. The protocol states what each member means.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tests/oracle/entities.h"
#include "tests/oracle/regions.h"
#include "tests/oracle/timeline.h"

namespace ambit::oracle {

struct Cast {
  Point from;
  Point to;
  double radius = 0;
  std::string body;
  Point orientation;
  Placement placement = Placement::kFixed;
};

struct LineOfSight {
  Id target = 0;
};

struct Course {
  Point velocity;
  double seconds = 0;
};

struct Fit {
  std::optional<Region> shape;
  std::string body;
  Point position;
  Point orientation;
  Placement placement = Placement::kFixed;
};

struct Touch {
  Id other = 0;
};

struct Layer {
  uint64_t tags = 0;
  uint64_t other_tags = 0;
};

struct Pairs {
  std::vector<Layer> layers;
  std::optional<double> seconds;
  uint64_t standing = 0;
  bool restart = false;
  bool skip_same_group = false;
};

using Collision = std::variant<std::monostate, Cast, LineOfSight, Course, Fit, Touch, Pairs>;

enum class Order : uint8_t { kAny, kId, kDistance };

struct Question {
  Region region;
  std::optional<Id> anchor;
  Point distance_from;  // The anchor's centre, if empty.
  std::optional<double> max_distance;
  Collision collision;

  template <typename... Kinds>
  bool Is() const {
    return (std::holds_alternative<Kinds>(collision) || ...);
  }
};

struct Options {
  bool include_anchor = false;
  bool conservative = false;
  Order order = Order::kAny;
  std::optional<uint32_t> limit;
  bool count_only = false;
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
  bool priorities = false;
  bool concealments = false;
  bool detections = false;
  Moment moment;
};

// The options that ask for a field of each entity.
inline constexpr bool Options::* kFields[] = {
    &Options::positions,    &Options::radii,          &Options::tags,       &Options::velocities,
    &Options::orientations, &Options::bodies,         &Options::groups,     &Options::phases,
    &Options::sights,       &Options::visible_ranges, &Options::priorities, &Options::concealments,
    &Options::detections};

inline bool HasFields(const Options& options) {
  return std::ranges::any_of(kFields, [&](auto field) { return options.*field; });
}

// Questions that differ only in their numbers.
struct Query {
  std::vector<Question> questions;
  Options options;
};

}  // namespace ambit::oracle
