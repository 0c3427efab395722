#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/src/tick/tick_outline.h"
#include "client/cpp/src/tick/writes.h"
#include "client/cpp/src/watch/watch_edits.h"
#include "proto/wire/writer.h"

namespace ambit::internal {

struct TickData {
  size_t dimensions = 0;
  Writes writes;
  std::vector<Watermark> watermarks;
  WatchEdits watch_edits;
  // Each query as a TickRequest of its own. Messages merge when their bytes are joined, so any run
  // of these can end a part.
  wire::Writer query_bytes;
  std::vector<AskedQuery> queries;
  std::optional<uint64_t> frame;
  std::optional<double> time;
};

}  // namespace ambit::internal
