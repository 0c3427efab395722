#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ambit/status.h"
#include "ambit/watch.h"
#include "client/cpp/src/watch/member_set.h"
#include "core/schema/values.h"

namespace ambit::internal {

// What one request does to a stream's watches. No key is in it twice.
struct WatchRequest {
  std::vector<WatchKey> drops;
  std::vector<WatchKey> follows;
  std::vector<core::Watches> sets;
};

// Checks settings, and makes their template: for `count` watches if that is given, and otherwise
// for as many as they have rows. It has a key of 0 for each.
Result<core::Watches> MakeTemplate(const WatchSettings& settings, size_t dimensions,
                                   std::optional<size_t> count);

// Copies some rows of a template, apart from their keys and members.
void EncodeWatches(const core::Watches& all, size_t dimensions, std::span<const uint32_t> rows,
                   core::Watches& out);

// Appends the members that the next watch starts from.
void EncodeMembers(const MemberSet& members, core::Watches& out);

}  // namespace ambit::internal
