// Text for failure messages, with every digit needed to repeat the case.
#pragma once

#include <string>

#include "tests/oracle/question.h"
#include "tests/oracle/watch.h"

namespace ambit::test {

std::string Describe(const oracle::World& world, oracle::Id id);
std::string Describe(const oracle::World& world, const oracle::Question& question,
                     const oracle::Options& options);
std::string Describe(const oracle::World& world, const oracle::Watch& watch);

// Such as "cast", "nearest" or "region".
std::string KindOf(const oracle::Question& question, const oracle::Options& options);

}  // namespace ambit::test
