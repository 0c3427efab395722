// Traces: tick, and the columns of an entity file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/csv/entity_table.h"
#include "client/cli/csv/file_context.h"

namespace ambit::cli {

// Every entity that exists at one tick.
struct TraceFrame {
  int64_t tick = 0;
  std::vector<size_t> rows;  // Of the table, ascending by id.
};

struct Trace {
  EntityTable table;               // In the order of the file, so ids repeat.
  std::vector<TraceFrame> frames;  // One for each tick that has a row, ascending.
};

// Rows may be in any order, and ticks need not be consecutive. An error names the line and the
// cause.
absl::StatusOr<Trace> ParseTraceFile(std::string bytes, FileContext& context);

}  // namespace ambit::cli
