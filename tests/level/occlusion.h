// Regions that test lines of sight, each as the product takes it and as the oracle judges it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "tests/level/level_maker.h"
#include "tests/level/level_trial.h"

namespace ambit::test {

// One question or watch, at one version.
struct Outlook {
  const LevelTrial& trial;
  oracle::Id anchor;
  size_t question;
};

struct Formula {
  core::Region region;
  std::string text;  // Empty if it has none, as when a column has a row for each question.
  // The oracle has no test of lines, so each becomes the negation of a list of ids. That is a test
  // that crosses no phase, and that no margin relaxes. `negated` says whether the formula is.
  std::function<oracle::Region(const Outlook&, bool negated)> judged;
};

// Each is for this many questions, with anchors.
Formula RandomFormula(LevelMaker& maker, size_t questions);
// A region for a watch's members to stay in.
Formula RandomStay(LevelMaker& maker, size_t questions);

}  // namespace ambit::test
