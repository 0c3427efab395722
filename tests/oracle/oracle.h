// The judge of every spatial answer: a map and loops, sharing no code with the product.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "tests/oracle/entities.h"
#include "tests/oracle/expression.h"
#include "tests/oracle/question.h"
#include "tests/oracle/regions.h"
#include "tests/oracle/stage.h"

namespace ambit::oracle {

// An entity and 0, or a pair of entities.
using RowKey = std::pair<Id, Id>;

// What must be in an answer, or within the band may be. The finding bounds its fraction or time, or
// its distance if the question measures one.
struct Row {
  RowKey key;
  Finding finding;
};

// The rows of a question, by key and before any limit; nothing if it names a missing entity. Those
// of a standing question are all of its pairs. `stretch` is as in Viewpoint.
std::optional<std::vector<Row>> RowsOf(const Stage& stage, const Question& question,
                                       const Options& options, double stretch = 1);

// Whether the rows go by their findings first, rather than by key alone.
bool IsRanked(const Question& question, const Options& options);

// The two parties to a row of a collision question, with the velocities that it gives them.
std::pair<Solid, Solid> PartiesOf(const Stage& stage, const Question& question, const RowKey& key);

// The ids that a region of fixed shapes selects, or may, ascending.
std::vector<Id> Select(const World& world, const Region& region);

// The ids of the rows, in order and cut to the limit. It is the one right answer if no row is in
// doubt.
std::optional<std::vector<Id>> Answer(const Stage& stage, const Question& question,
                                      const Options& options);

}  // namespace ambit::oracle
