#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/generators/random.h"
#include "tests/generators/terrain.h"
#include "tests/harness/trial.h"

namespace ambit::test {

// A seeded run of ticks among moving, turning bodies. Each asks about every topic, at any moment.
class Skirmish {
 public:
  // How much each tick asks about each topic.
  struct Load {
    size_t queries = 3;
    size_t questions = 8;  // Or, if 0, one for every entity.
    bool pairs = true;
  };

  Skirmish(const SubjectMaker& make_subjects, const oracle::Settings& settings, Terrain terrain,
           uint64_t seed);

  const Trial& trial() const { return trial_; }
  void SetLoad(const Load& load) { load_ = load; }

  // The first tick. It adds random entities, or given ones. A share of them, from 0 to 1, get one
  // of the bodies, or of some random ones if there are none.
  ::testing::AssertionResult Begin(size_t entities, double bodied);
  ::testing::AssertionResult Begin(const oracle::World& world, double bodied,
                                   oracle::Bodies bodies = {});

  // A tick in which about one entity in `odds` is written, in any way.
  ::testing::AssertionResult Step(size_t odds);

  ::testing::AssertionResult Audit() { return trial_.Audit(); }

 private:
  oracle::Entity Equipped(oracle::Entity entity);
  std::string BodyName();
  void Change(oracle::Id id, const oracle::Entity& entity, oracle::Writes& writes);
  oracle::Moment Moment();
  void AskStanding(std::vector<oracle::Query>& queries);
  ::testing::AssertionResult Run(oracle::Writes writes);

  const oracle::Settings settings_;
  Terrain terrain_;
  Random random_;
  Trial trial_;
  oracle::Timeline timeline_;  // A tick ahead of the trial's, for aiming that tick's questions.
  Load load_;
  double bodied_ = 0;
  std::vector<std::string> probes_;  // The bodies that never change.
  std::vector<double> times_;        // Of each tick.
  oracle::World removed_;
};

}  // namespace ambit::test
