// Says an oracle's query in the SDK's words.
#pragma once

#include <cstddef>

#include "ambit/client.h"
#include "tests/support/oracle.h"

namespace ambit::test {

Query BuildQuery(const oracle::Query& query, size_t dimensions);

// For a query of pairs. It leaves out the standing key, which a ContactTracker chooses.
Pairs BuildPairs(const oracle::Query& query, size_t dimensions);

// Unturned if empty.
Quaternion ToQuaternion(const oracle::Point& orientation);

}  // namespace ambit::test
