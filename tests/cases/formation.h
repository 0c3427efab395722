#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "tests/harness/subject.h"

namespace ambit::test {

struct Formation {
  size_t members = 0;
  size_t bystanders = 0;
  size_t ticks = 0;  // For each writer.
};

// Has two writers move a formation back and forth while two readers watch, and fails the test if
// anyone sees a state that no tick left. Each call of `connect` gives a new way into one 3D world,
// which starts empty.
void ExpectFormationMovesWhole(const Formation& formation,
                               const std::function<std::unique_ptr<Subject>()>& connect);

}  // namespace ambit::test
