#pragma once

#include <cstdint>
#include <string>

#include "tests/oracle/solid.h"

namespace ambit::test {

struct Contact {
  uint32_t first_sphere = 0;
  uint32_t second_sphere = 0;
  oracle::Point point;
  oracle::Point normal;
  double depth = 0;

  bool operator==(const Contact&) const = default;
};

// What is wrong with `contact`, as the deepest between two solids at `time`; empty if nothing is.
std::string ContactFault(oracle::Solid first, oracle::Solid second, double time,
                         const Contact& contact);

}  // namespace ambit::test
