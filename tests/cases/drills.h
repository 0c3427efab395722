// Seeded trials of bodies, shapes, collisions and rewinding, for any kind of subject.
#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "tests/harness/trial.h"

namespace ambit::test {

struct Drill {
  std::string name;
  // Fails the test on a wrong answer, and also if the questions were too easy to pass: mostly
  // empty, or often within the band. Skips it if its real data is absent.
  std::function<void(const SubjectMaker&)> run;
};

inline void PrintTo(const Drill& drill, std::ostream* out) { *out << drill.name; }

std::vector<Drill> Drills();

}  // namespace ambit::test
