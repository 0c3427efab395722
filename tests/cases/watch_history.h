#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tests/generators/churn.h"
#include "tests/generators/watch_maker.h"
#include "tests/harness/watch_trial.h"

namespace ambit::test {

// A seeded run of ticks on a watched world. Stream 0 writes most of them and holds most watches.
// Two subscribers keep up, and two stall for many versions at a time.
class WatchHistory {
 public:
  struct Plan {
    oracle::Settings settings;
    Terrain terrain;
    Churn::Population population;
    // About how many watches of each kind stream 0 keeps.
    size_t plain = 0;
    size_t varied = 0;
    bool marching = false;  // Most move in nearly every tick.
    // If set, nobody has a priority before this step, around which the ticks are small.
    size_t first_priority = 0;
    uint64_t seed = 0;
  };

  WatchHistory(const WatchSubjectMaker& make_subjects, const Plan& plan);

  const WatchTrial& trial() const { return trial_; }
  size_t keys_used() const { return keys_.size(); }

  ::testing::AssertionResult Begin();
  // One tick of any size, and what the subscribers do after it.
  ::testing::AssertionResult Step();
  ::testing::AssertionResult Kill() { return trial_.Kill(); }
  // Every party catches up, and then the streams hang up.
  ::testing::AssertionResult Finish();

 private:
  WatchMaker Maker();
  oracle::Options Fields();
  oracle::Key NewKey();
  oracle::Key FreeKey(size_t party, const oracle::WatchChanges& changes);
  std::vector<oracle::Key> KeysOf(size_t party) const;
  std::vector<oracle::Id> Aims();
  oracle::Writes NextWrites();
  void Add(size_t party, oracle::Watches watches, oracle::WatchChanges& changes);
  void Restore(oracle::Watch& watch);
  void Alter(size_t party, oracle::WatchChanges& changes);
  oracle::WatchChanges NextChanges(size_t party);
  ::testing::AssertionResult Refuse(size_t stream);
  ::testing::AssertionResult Attend(size_t subscriber);

  const double priority_decades_;
  Plan plan_;
  Random random_;
  Churn churn_;
  WatchTrial trial_;
  std::vector<oracle::Key> keys_;  // All that were ever used or followed.
  size_t steps_ = 0;
  std::array<size_t, kParties> next_reads_ = {};  // By subscriber, the step.
};

}  // namespace ambit::test
