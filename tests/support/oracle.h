// The judge of every spatial answer: a map and loops, sharing no code with the product.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tests/support/entities.h"
#include "tests/support/expression.h"
#include "tests/support/regions.h"

namespace ambit::oracle {

enum class Order : uint8_t { kAny, kId, kDistance };

struct Question {
  Region region;
  std::optional<Id> anchor;
  Point distance_from;  // The anchor's centre, if empty.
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
};

// Questions whose regions differ only in their numbers.
struct Query {
  std::vector<Question> questions;
  Options options;
};

// The ids that a region of fixed shapes selects, ascending.
std::vector<Id> Select(const World& world, const Region& region, double stretch = 1);

// The ids that answer a question, by id unless ordered by distance; nothing if its anchor is
// missing. `options.conservative` is ignored.
std::optional<std::vector<Id>> Answer(const World& world, const Question& question,
                                      const Options& options, double stretch = 1);

// What a question's distances are measured from. Requires that it has such a point.
const Point& DistanceOrigin(const World& world, const Question& question);

// Puts ids in the order that the options ask for, or by id if they ask for none.
void Sort(const World& world, const Question& question, Order order, std::vector<Id>& ids);

}  // namespace ambit::oracle
