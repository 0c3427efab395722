// Trials of watches, for any kind of subject.
#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "tests/harness/watch_subject.h"

namespace ambit::test {

struct WatchProperty {
  std::string name;
  std::function<void(const WatchSubjectMaker&)> run;
};

inline void PrintTo(const WatchProperty& property, std::ostream* out) { *out << property.name; }

// Seeded histories. Each fails on a wrong event, and also if it was too easy to pass: if some kind
// of event never happened, or many watches were in doubt.
std::vector<WatchProperty> WatchHistories();

// A history in which the server is killed several times.
void RunKilledHistory(const WatchSubjectMaker& make_subjects);

// Recorded movement, in which everybody watches. Each skips if its data is absent.
std::vector<WatchProperty> WatchTraces();

// Small cases, with events worked out on paper. They judge the oracle as well as the product.
std::vector<WatchProperty> WatchCases();

}  // namespace ambit::test
