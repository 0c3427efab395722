// Trials of watches, for any kind of subject.
#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "tests/harness/watch_subject.h"

namespace ambit::test {

struct WatchDrill {
  std::string name;
  std::function<void(const WatchSubjectMaker&)> run;
};

inline void PrintTo(const WatchDrill& drill, std::ostream* out) { *out << drill.name; }

// Seeded histories. Each fails on a wrong event, and also if it was too easy to pass: if some kind
// of event never happened, or many watches were in doubt.
std::vector<WatchDrill> WatchHistories();

// Recorded movement, in which everybody watches. Each skips if its data is absent.
std::vector<WatchDrill> WatchTraces();

// Small cases, with events worked out on paper. They judge the oracle as well as the product.
std::vector<WatchDrill> WatchCases();

}  // namespace ambit::test
