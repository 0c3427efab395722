// The judge of race questions and track ranges: plain loops over every vehicle's place, on three
// tracks whose geometry is known on paper.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "tests/harness/race_subject.h"

namespace ambit::test::race {

struct Vehicle {
  oracle::Entity entity;
  std::string track;  // Empty if it is on none.
  double along = 0;
  double offset = 0;
};

// Ring(), its Pit() and Road(), and what is on them.
struct RaceOracle {
  Spot SpotAt(const std::string& track, double along, double offset) const;
  // How far `along` is from the nearest start line.
  double FromTheLine(double along) const;

  // Whether the region selects the vehicle once its shapes have grown by `margin`. What rounding
  // could decide goes the way of `lean`, which is 1 or -1. `anchor` may be null.
  bool Selects(const Region& region, const Vehicle& vehicle, const Vehicle* anchor, double margin,
               int lean) const;

  // For Standings, Gap, Neighbors, Overtake and Steer. Rows lack the fields of entities.
  Answer AnswerTo(const Query& query, size_t question) const;

  double ring_length = 0;
  std::map<Id, Vehicle> vehicles;
};

}  // namespace ambit::test::race
