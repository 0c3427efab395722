#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/oracle.h"

namespace ambit::test {

// What the product answered to one question.
struct Observed {
  bool anchor_missing = false;
  size_t count = 0;
  std::vector<oracle::Id> ids;
  std::vector<double> positions;
  std::vector<double> radii;
  std::vector<uint64_t> tags;
  std::vector<double> distances;

  bool operator==(const Observed&) const = default;
};

// Copies an answer of the core's or the SDK's.
template <typename Answer>
Observed Observe(const Answer& answer, bool anchor_missing) {
  const auto copy = [](auto column) { return std::vector(column.begin(), column.end()); };
  return {anchor_missing,     answer.count,      copy(answer.ids),      copy(answer.positions),
          copy(answer.radii), copy(answer.tags), copy(answer.distances)};
}

struct ObservedTick {
  std::string error;  // Of the tick, or of a question that failed for want of more than an anchor.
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
