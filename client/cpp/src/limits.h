#pragma once

#include <cstddef>

namespace ambit::internal {

// As on the server.
inline constexpr size_t kMaxBodyNameBytes = 256;
inline constexpr size_t kMaxBodySpheres = 65'536;
inline constexpr size_t kMaxPolygonCorners = 1024;
inline constexpr size_t kMaxLayers = 64;

// Where a tick is cut into parts.
inline constexpr size_t kRequestPartBytes = size_t{1} << 20;

// A query travels whole, after at most one part's worth of other things, in a message that the
// server limits to 256 MiB.
inline constexpr size_t kMaxQueryBytes = size_t{250} << 20;

}  // namespace ambit::internal
