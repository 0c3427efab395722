#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/oracle/oracle.h"

namespace ambit::test {

// What the product answered to one question.
struct Observed {
  bool not_found = false;     // Its anchor, target or other.
  bool out_of_range = false;  // Its query's moment.
  size_t count = 0;
  std::vector<oracle::Id> ids;
  std::vector<double> positions;
  std::vector<double> radii;
  std::vector<uint64_t> tags;
  std::vector<double> distances;
  std::vector<double> velocities;
  std::vector<double> orientations;
  std::vector<std::string> bodies;
  std::vector<double> fractions;
  std::vector<double> times;
  std::vector<oracle::Id> other_ids;
  std::vector<bool> begun;
  uint64_t report = 0;
  std::vector<uint32_t> first_spheres;
  std::vector<uint32_t> second_spheres;
  std::vector<double> contact_points;
  std::vector<double> normals;
  std::vector<double> depths;
  std::vector<uint64_t> groups;
  std::vector<uint32_t> phases;
  std::vector<double> sights;
  std::vector<double> visible_ranges;
  std::vector<double> priorities;
  std::vector<double> concealments;
  std::vector<double> detections;

  bool operator==(const Observed&) const = default;
};

// Copies an answer of the core's or the SDK's, all but `report`, or just the columns of one.
template <typename Answer>
Observed Observe(const Answer& answer, bool not_found) {
  Observed observed{.not_found = not_found, .count = answer.ids.size()};
  if constexpr (requires { answer.count; }) observed.count = answer.count;
  const auto copy = [](const auto& from, auto& to) { to.assign(from.begin(), from.end()); };
  copy(answer.ids, observed.ids);
  copy(answer.positions, observed.positions);
  copy(answer.radii, observed.radii);
  copy(answer.tags, observed.tags);
  copy(answer.distances, observed.distances);
  copy(answer.velocities, observed.velocities);
  for (const auto& orientation : answer.orientations) {
    if constexpr (requires { orientation.wxyz(); }) {
      for (const double value : orientation.wxyz()) observed.orientations.push_back(value);
    } else {
      observed.orientations.push_back(orientation);
    }
  }
  copy(answer.bodies, observed.bodies);
  copy(answer.fractions, observed.fractions);
  copy(answer.times, observed.times);
  copy(answer.other_ids, observed.other_ids);
  copy(answer.begun, observed.begun);
  copy(answer.first_spheres, observed.first_spheres);
  copy(answer.second_spheres, observed.second_spheres);
  copy(answer.contact_points, observed.contact_points);
  copy(answer.normals, observed.normals);
  copy(answer.depths, observed.depths);
  copy(answer.groups, observed.groups);
  copy(answer.phases, observed.phases);
  copy(answer.sights, observed.sights);
  copy(answer.visible_ranges, observed.visible_ranges);
  copy(answer.priorities, observed.priorities);
  copy(answer.concealments, observed.concealments);
  copy(answer.detections, observed.detections);
  return observed;
}

struct ObservedTick {
  std::string error;  // Of the tick, or of a question that failed in a way that Observed lacks.
  uint64_t version = 0;
  std::optional<oracle::UnknownIds> unknown;   // Unset if the subject rearranges writes.
  std::vector<std::vector<Observed>> answers;  // By query, then by question.
};

// A world of the product's, reached in some way, and spoken to in the oracle's terms.
class Subject {
 public:
  virtual ~Subject() = default;

  virtual ObservedTick Run(const oracle::Writes& writes,
                           const std::vector<oracle::Query>& queries) = 0;

  // For failure messages.
  virtual std::string Name() const = 0;

  // The factor by which a conservative query may misjudge a distance.
  virtual double Stretch() const = 0;
};

}  // namespace ambit::test
