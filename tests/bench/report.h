#pragma once

#include <span>
#include <string>

#include "tests/bench/options.h"
#include "tests/bench/race.h"

namespace ambit::bench {

// Prints a line with the keys that every case has, and then `more`.
void PrintJson(const std::string& case_name, const Timing& timing, const std::string& more);

// Prints a case's timings to standard output, as a table or as a line of JSON each.
void Report(const std::string& case_name, std::span<const Timing> timings, const Options& options);

}  // namespace ambit::bench
