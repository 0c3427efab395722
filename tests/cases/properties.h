// Seeded trials of bodies, shapes, collisions and rewinding, for any kind of subject.
#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "tests/harness/trial.h"

namespace ambit::test {

struct Property {
  std::string name;
  // Fails the test on a wrong answer, and also if the questions were too easy to pass: mostly
  // empty, or often within the band. Skips it if its real data is absent.
  std::function<void(const SubjectMaker&)> run;
};

inline void PrintTo(const Property& property, std::ostream* out) { *out << property.name; }

std::vector<Property> Properties();

}  // namespace ambit::test
