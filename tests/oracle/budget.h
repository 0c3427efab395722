// The oracle's budgets: whose turn it is to be sent. The protocol's `Due` states the rules.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <vector>

#include "tests/oracle/stage.h"
#include "tests/oracle/watch.h"

namespace ambit::oracle {

// The scores of one watch's members.
class Scores {
 public:
  struct Turn {
    std::vector<Id> due;  // Ascending.
    bool by_score_alone = false;
    bool in_doubt = false;  // Other members may rightly be due.
  };

  // Call it with the members of every version, and the ids that the version removed.
  void Follow(const Members& members, const std::set<Id>& removed);

  // Scores one tick. Requires that the watch has a budget.
  Turn Tick(const Stage& stage, const Watch& watch);

 private:
  struct Score {
    double lo = 0;
    double hi = 0;
    bool is_new = true;
    bool scored = false;
  };

  std::map<Id, Score> scores_;
  size_t crowded_ticks_ = 0;
};

}  // namespace ambit::oracle
