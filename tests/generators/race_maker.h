#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

#include "tests/generators/random.h"
#include "tests/oracle/race_oracle.h"

namespace ambit::test::race {

// Makes the ticks of a seeded race, and keeps an oracle as they should leave it.
class RaceMaker {
 public:
  RaceMaker(uint64_t seed, size_t vehicles, RaceOracle& oracle);

  // Adds the vehicles, and watches whose anchors are never removed.
  Tick Start();
  // Moves, replaces or removes a few vehicles, or all.
  Tick Stir(bool all);
  // Some of every kind.
  std::vector<Query> Queries();

 private:
  void Spawn(Id id, Tick& tick);
  void Drive(Id id, Tick& tick);
  // Keeps it clear of where it would change tracks, and works out its position.
  void Confine(Vehicle& vehicle) const;

  Range AnyRange(bool anchored);
  // Only spheres and ranges take a margin as the oracle does.
  Region AnyRegion(bool anchored, bool boxes, int depth);
  Query AnyQuery(int kind);
  // One value, or one for each question.
  Reals Column(size_t questions, double lo, double hi);

  Random random_;
  RaceOracle& oracle_;
  Ids ids_;
  std::set<Id> projected_;
};

}  // namespace ambit::test::race
