#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "tests/generators/random.h"
#include "tests/generators/terrain.h"
#include "tests/oracle/entities.h"

namespace ambit::test {

// Makes the writes of a world that is watched. Most of its small ticks fall on a few favourite
// entities, which keep close together, so that the same ids come and go again and again.
class Churn {
 public:
  struct Population {
    size_t entities = 0;
    double bodied = 0;             // The share that have a body.
    std::optional<double> radius;  // If set, everybody's for good.
  };

  // `terrain` and `random` must outlive it.
  Churn(const Terrain& terrain, const Population& population, Random& random);

  // As the last writes left it.
  const oracle::World& world() const { return world_; }
  const std::vector<oracle::Id>& favourites() const { return favourites_; }

  // Each gives the next tick's writes. The first adds everybody.
  oracle::Writes Begin();
  oracle::Writes MoveAll();
  // Most step by up to so many spacings, while some are changed and others spawn in one place.
  oracle::Writes March(double spacings, size_t changes, size_t spawns);
  // Writes to so many entities, some of them from `aims`: moves alone, or writes of any kind.
  oracle::Writes Move(size_t count, const std::vector<oracle::Id>& aims);
  oracle::Writes Change(size_t count, const std::vector<oracle::Id>& aims);
  // Gives anyone this priority.
  oracle::Writes Promote(double priority);

 private:
  oracle::Id Target(const std::vector<oracle::Id>& aims);
  oracle::Point Step(oracle::Id id);
  oracle::Entity EntityAt(oracle::Point position);
  double Radius() { return population_.radius.value_or(terrain_.Radius(random_)); }
  const char* BodyName();
  oracle::Patch Patch(oracle::Id id);
  void Change(oracle::Id id, oracle::Writes& writes);
  oracle::Writes Applied(oracle::Writes writes);

  const Terrain& terrain_;
  const Population population_;
  Random& random_;
  oracle::World world_;
  std::vector<oracle::Id> ids_;  // All that were ever used.
  std::vector<oracle::Id> favourites_;
  oracle::Point home_;                          // Of the favourites.
  std::map<oracle::Id, oracle::Point> absent_;  // Where each was.
};

}  // namespace ambit::test
