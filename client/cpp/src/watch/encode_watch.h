#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ambit/status.h"
#include "ambit/v1/watch.pb.h"
#include "ambit/watch.h"
#include "client/cpp/src/watch/member_set.h"

namespace ambit::internal {

// What one request does to a stream's watches. No key is in it twice.
struct WatchRequest {
  std::vector<WatchKey> drops;
  std::vector<WatchKey> follows;
  std::vector<v1::Watches> sets;
};

// Returns how many watches the settings are for, which must be `count` if that is given.
Result<size_t> CheckWatches(const WatchSettings& settings, size_t dimensions,
                            std::optional<size_t> count);

// Encodes all but the keys for some rows of settings that have passed CheckWatches().
void EncodeWatches(const WatchSettings& settings, size_t dimensions, std::span<const uint32_t> rows,
                   v1::Watches& out);

// Appends the members that the next watch starts from.
void EncodeMembers(const MemberSet& members, v1::Watches& out);

}  // namespace ambit::internal
