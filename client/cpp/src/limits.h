#pragma once

#include <cstddef>

namespace ambit::internal {

// As on the server.
inline constexpr size_t kMaxNameBytes = 256;
inline constexpr size_t kMaxBodySpheres = 65'536;
inline constexpr size_t kMaxPolygonCorners = 1024;
inline constexpr size_t kMaxLayers = 64;
inline constexpr size_t kMaxTrackPoints = size_t{1} << 20;
inline constexpr size_t kMaxSeenBy = 64;
inline constexpr size_t kMaxBands = 255;
inline constexpr size_t kMaxWatches = 1'000'000;
inline constexpr size_t kMaxListedIds = 10'000'000;
inline constexpr int kMaxHistory = 1024;
inline constexpr int kMaxGraceSeconds = 86'400;
inline constexpr double kFloatRounding = 1e-6;

// Where a tick is cut into parts.
inline constexpr size_t kRequestPartBytes = size_t{2} << 20;

// A query travels whole, after at most one part's worth of other things, in a message that the
// server limits to 256 MiB.
inline constexpr size_t kMaxQueryBytes = size_t{250} << 20;

// The watches of one template travel in one message, with the members that they start from.
inline constexpr size_t kMaxWatchesBytes = size_t{128} << 20;
inline constexpr size_t kMaxMembersSent = kMaxListedIds;

}  // namespace ambit::internal
