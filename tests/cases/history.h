#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tests/generators/random.h"
#include "tests/generators/scenes.h"
#include "tests/harness/trial.h"
#include "tests/oracle/oracle.h"

namespace ambit::test {

// A seeded run of random ticks on a trial: each has writes of one kind, then random queries.
class History {
 public:
  // How much each tick asks: one large template of each kind, and some single questions.
  struct Load {
    size_t singles = 4;
    size_t template_questions = 8;
    size_t crowd_questions = 24;
  };

  // The trial and the scene must outlive the history.
  History(Trial& trial, const Scene& scene, int dimensions, uint64_t seed);

  void SetLoad(const Load& load) { load_ = load; }

  // Each runs one tick.
  ::testing::AssertionResult Add(size_t count);
  ::testing::AssertionResult Remove(size_t count);
  // Writes of every kind, some of which repeat an id or name an unknown one.
  ::testing::AssertionResult Churn(size_t rows);
  // In the order of adding, or nearly.
  ::testing::AssertionResult MoveAll();

 private:
  oracle::Id NewId();
  oracle::Point Destination(oracle::Id id);
  oracle::Patch MakePatch(oracle::Id id, size_t fields);
  ::testing::AssertionResult Run(const oracle::Writes& writes);

  Trial& trial_;
  const Scene& scene_;
  const int dimensions_;
  Random random_;
  Load load_;
  const bool scattered_ids_;
  std::vector<oracle::Id> ids_;  // All that were ever used, oldest first.
  oracle::World world_;          // A tick ahead of the trial's, for aiming that tick's questions.
};

}  // namespace ambit::test
