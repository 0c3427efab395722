// The one table of limits, from which flags, defaults, refusals and metrics take their words.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/watch/tick_options.h"
#include "server/limits/limits.h"

namespace ambit::server {

using LimitMember = size_t ServerLimits::*;

struct Limit {
  std::string flag() const;
  bool counts_bytes() const { return unit == "bytes"; }
  // As its flag takes it, such as "512MiB".
  std::string Text(size_t value) const;

  std::string_view name;
  LimitMember member;
  std::string_view unit;
  std::string_view help;
  size_t core::Limits::* core_member = nullptr;  // Its member in the core, if it has one.
  // The default, which is lowered to --max-memory over `memory_each` if that is not 0.
  size_t usual = core_member != nullptr ? core::Limits().*core_member : 0;
  size_t memory_each = 0;
  size_t least = 1;
  size_t most = size_t{1} << 50;
  // For one that the core enforces: how the core's refusals end, less digits. Those of a request
  // that no server would take are InvalidArgument.
  std::array<std::string_view, 2> core_endings = {};
};

extern const std::span<const Limit> kLimits;

// Gives each limit that was left at kDefault its value: from `core` if it is there, or the table.
ServerLimits WithDefaults(ServerLimits limits, const core::Limits& core = {});

// `options`, with those of `limits` that the core enforces.
core::TickOptions WithLimits(core::TickOptions options, const ServerLimits& limits,
                             core::MemoryGauge& memory);

// Such as "name: the server would pass the limit of 8 worlds (--max-worlds)", where `subject` is
// all before "would".
absl::Status PastLimit(std::string_view subject, const ServerLimits& limits, LimitMember member);

// The limit that `status` says was passed, whether it is the core's or PastLimit()'s; or null.
const Limit* LimitPassed(const absl::Status& status);

// The message of `status`, which ends with the flag if it is the core's refusal at a limit.
std::string MessageWithFlag(const absl::Status& status);

}  // namespace ambit::server
