#pragma once

#include <cstddef>
#include <cstdint>

namespace ambit::server {

// What a gRPC client accepts by default. Every part of a streamed reply stays below it.
inline constexpr size_t kMaxReplyBytes = size_t{4} << 20;

// What a query takes of a TickOnce reply if it has an error with no message.
inline constexpr size_t kBareErrorBytes = 11;

// The most that GetWorld returns of a world's bodies, and of its tracks.
inline constexpr size_t kMaxDefinitionsBytes = size_t{256} << 20;
// And of its level.
inline constexpr size_t kMaxLevelBytes = size_t{1} << 30;

// Everything that has a --max-* flag. limit_table.cc says what each bounds, and gives its default.
struct ServerLimits {
  static constexpr size_t kDefault = SIZE_MAX;

  size_t memory = kDefault;
  size_t request_bytes = kDefault;
  size_t tick_bytes = kDefault;
  size_t messages = kDefault;
  size_t connections = kDefault;
  size_t streams = kDefault;
  size_t calls = kDefault;
  size_t worlds = kDefault;
  size_t entities = kDefault;
  size_t obstacles = kDefault;
  size_t triangles = kDefault;
  size_t history = kDefault;
  size_t owners = kDefault;
  size_t watches = kDefault;
  size_t watch_bytes = kDefault;
  size_t watch_members = kDefault;
  size_t watch_candidates = kDefault;
  size_t queued_updates = kDefault;
  size_t region_depth = kDefault;
  size_t region_parts = kDefault;
  size_t listed_ids = kDefault;
  size_t questions = kDefault;
  size_t answer_rows = kDefault;
  size_t result_rows = kDefault;
  size_t result_bytes = kDefault;
  size_t pairs = kDefault;
  size_t reader_share = kDefault;

  // Where replies are cut, which has no flag. A part may pass it by the size of one error.
  size_t reply_part_bytes = size_t{512} << 10;
};

}  // namespace ambit::server
