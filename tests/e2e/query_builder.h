// Says an oracle's queries and watches in the SDK's words.
#pragma once

#include <cstddef>

#include "ambit/client.h"
#include "tests/oracle/oracle.h"
#include "tests/oracle/watch.h"

namespace ambit::test {

Query BuildQuery(const oracle::Query& query, size_t dimensions);

// For a query of pairs. It leaves out the standing key, which a ContactTracker chooses.
Pairs BuildPairs(const oracle::Query& query, size_t dimensions);

// It leaves out their keys, and the members that they start from.
WatchSpec BuildWatches(const oracle::Watches& watches, size_t dimensions);

Fields BuildFields(const oracle::Options& options);

// Unturned if empty.
Quaternion ToQuaternion(const oracle::Point& orientation);

}  // namespace ambit::test
