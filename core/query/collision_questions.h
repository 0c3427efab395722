// Collision questions as plain values. proto/ambit/v1/collision.proto states what each means. Each
// vector is a column of a template: one row shared by every question, or a row per question.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/limits.h"
#include "core/region/region.h"

namespace ambit::core {

struct Cast {
  std::vector<double> from;  // May be empty if not fixed.
  std::vector<double> to;
  std::vector<double> radius;  // May be empty.
  std::string body;
  std::vector<double> orientation;  // May be empty.
  Placement placement = Placement::kFixed;
};

struct LineOfSight {
  std::vector<EntityId> targets;
};

struct Course {
  std::vector<double> velocity;
  std::vector<double> seconds;
};

struct Fit {
  std::optional<Region> shape;
  std::string body;
  std::vector<double> position;
  std::vector<double> orientation;  // May be empty.
  Placement placement = Placement::kFixed;
};

struct Touch {
  std::vector<EntityId> others;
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
};

// The monostate asks only who is in the region.
using Collision = std::variant<std::monostate, Cast, LineOfSight, Course, Fit, Touch, Pairs>;

}  // namespace ambit::core
