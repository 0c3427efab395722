#pragma once

#include <string>

#include "client/cli/loadtest/load.h"
#include "client/cli/loadtest/search.h"

namespace ambit::cli::loadtest {

// What a load test prints: one JSON object, or else a line for each field but the timeline.
// `search` may be null. No value is text from a user or a server, so none needs escaping.
std::string Report(const Score& score, const SearchResult* search, bool interrupted, bool json);

}  // namespace ambit::cli::loadtest
