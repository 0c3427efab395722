// Resident memory for each of a million entities, through loading and ticks that move them all.
#pragma once

#include "tests/bench/options.h"

namespace ambit::bench {

// Prints the figures for the core and for the server. The core's leave out the scene, and at rest
// the request; the server's are for its whole process.
//
// Requires: no case has run in this process, since a peak cannot be forgotten.
void MeasureMemory(const Options& options);

// Of this process, once it has given back what it has freed.
double ResidentBytes();

}  // namespace ambit::bench
