// Race questions as plain values. proto/ambit/v1/race.proto states what each means. Except in
// Project and Locate, each vector is a column of a template: one row shared by every question, or a
// row per question.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "core/base/limits.h"
#include "core/track/definition.h"

namespace ambit::core {

struct Project {
  std::string track;
  std::vector<double> points;
  bool follow = false;
  std::vector<double> from_alongs;  // May be empty.
};

struct Locate {
  std::string track;
  Places places;
};

struct Standings {
  std::string track;
};

struct Gap {
  std::vector<EntityId> others;
};

struct Neighbors {
  bool behind = false;
  std::vector<double> max_gap;  // May be empty.
  bool whole_family = false;
};

// Each column may be empty.
struct Overtake {
  std::vector<double> max_gap;
  std::vector<double> clearance;
  std::vector<double> lead;
};

struct Steer {
  std::vector<double> ahead;  // Or else `ahead_distances`.
  std::vector<int32_t> ahead_distances;
  std::vector<double> cross;  // May be empty.
  std::string track;          // Empty for each anchor's own.
};

// The monostate is no race question.
using Race =
    std::variant<std::monostate, Project, Locate, Standings, Gap, Neighbors, Overtake, Steer>;

}  // namespace ambit::core
