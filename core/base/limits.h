#pragma once

#include <cstddef>
#include <cstdint>

namespace ambit::core {

using EntityId = uint64_t;
using WatchKey = uint64_t;

inline constexpr int kMaxDimensions = 16;

// Keeps every sum of squares far from overflow, in float as well as double.
inline constexpr double kMaxMagnitude = 1e15;

// How far past its bound an angle or a tilt is still taken, since games compute in float.
inline constexpr double kFloatRounding = 1e-6;

inline constexpr int kMaxRegionDepth = 64;
inline constexpr size_t kMaxRegionParts = 4096;
inline constexpr size_t kMaxNameBytes = 256;  // Of a world, a body, a track or a geometry.
inline constexpr size_t kMaxBodySpheres = 65'536;
inline constexpr size_t kMaxPolygonCorners = 1024;
inline constexpr size_t kMaxLayers = 64;
inline constexpr size_t kMaxStandingPairs = 256;
inline constexpr uint32_t kMaxHistory = 1024;
inline constexpr size_t kMaxBands = 255;
inline constexpr double kMaxGraceSeconds = 86'400;

// In one track.
inline constexpr size_t kMaxTrackPoints = size_t{1} << 20;
inline constexpr size_t kMaxTrackSegments = size_t{1} << 20;
// In one world, and in the definitions of one tick.
inline constexpr size_t kMaxTracks = 4096;
inline constexpr size_t kMaxWorldSegments = size_t{1} << 23;

// In one geometry, so that it fits in one message.
inline constexpr size_t kMaxMeshVertices = size_t{1} << 23;
inline constexpr size_t kMaxMeshTriangles = size_t{1} << 22;
inline constexpr size_t kMaxHeightSamples = 25'000'000;
// The least scale of an obstacle, and the least cell of a height field. The greatest scale is its
// inverse.
inline constexpr double kMinScale = 1e-9;
// In one world.
inline constexpr size_t kMaxGeometries = 16'384;

// Bounds on the work and memory that one tick may ask for.
struct Limits {
  // Entities in one world. A tick whose new entities would pass it is refused.
  size_t entities = 50'000'000;
  // Obstacles in one world, and the triangles of its geometries, each counted once. A tick that
  // would pass either is refused.
  size_t obstacles = 1'000'000;
  size_t triangles = 50'000'000;
  // Questions in one tick. A tick with more is refused.
  size_t questions = 10'000'000;
  // Rows in one question's answer. A larger one fails alone.
  size_t answer_rows = 50'000'000;
  // Rows in all of one tick's answers. A query that would pass it fails alone.
  size_t tick_rows = 100'000'000;
  // The memory of all one tick's answers. A query that would pass it fails alone.
  size_t tick_bytes = size_t{4} << 30;
  // Pairs found by one question, before any limit of its own. With more, it fails alone.
  size_t pairs = 10'000'000;
  // Watches and follows in one world, and the memory of their settings. A request that would pass
  // either is refused.
  size_t watches = 1'000'000;
  size_t watch_bytes = size_t{1} << 30;
  // Members of all a world's watches. A watch that would pass it ends.
  size_t watch_members = 50'000'000;
  // Entities that a world's watches select in one version, before caps. The watches left over end.
  size_t watch_candidates = 500'000'000;
  // Writers that own entities in one world. A tick that would pass it is refused.
  size_t owners = 100'000;
  // Ids in one set of lists, in a region or in watches. A request with more is refused.
  size_t listed_ids = 10'000'000;
};

}  // namespace ambit::core
