// Reads a request's bytes, for as long as the limits have room for what they hold.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "proto/wire/reader.h"
#include "server/session/engine.h"

namespace ambit::server {

// What was learnt of a request while it was read.
struct RequestInfo {
  bool well_formed = false;
  // If it is not OK, the request passed a limit, and only its heading is sure to have been read.
  absl::Status refusal;
  size_t wire_bytes = 0;
  size_t parsed_bytes = 0;  // About how much memory its values take.
  size_t narrow_ids = 0;    // How many ids were in `ids_u32`, and have been put in `ids`.
  std::chrono::nanoseconds parse_time{};
  Tally::Share reserved;  // The memory that was set aside for it.
};

// The earlier parts that a request is appended to.
struct EarlierParts {
  size_t bytes = 0;       // The most that appending may take beside the new part's own values.
  bool restores = false;  // They begin a restore or a catch-up, which only memory bounds.
};

// `read` calls Reader::Read() with the message.
RequestInfo ReadRequest(Engine& engine, Right right, std::span<const std::string_view> chunks,
                        EarlierParts held, absl::FunctionRef<bool(wire::Reader&)> read);

}  // namespace ambit::server
