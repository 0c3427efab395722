#pragma once

#include <cstddef>
#include <cstdint>

namespace ambit::core {

using EntityId = uint64_t;

inline constexpr int kMaxDimensions = 16;

// Keeps every sum of squares far from overflow, in float as well as double.
inline constexpr double kMaxMagnitude = 1e15;

inline constexpr int kMaxRegionDepth = 64;
inline constexpr size_t kMaxRegionParts = 4096;
inline constexpr size_t kMaxWorldNameBytes = 256;
inline constexpr size_t kMaxBodyNameBytes = 256;
inline constexpr size_t kMaxBodySpheres = 65'536;
inline constexpr size_t kMaxPolygonCorners = 1024;
inline constexpr size_t kMaxLayers = 64;
inline constexpr size_t kMaxStandingPairs = 256;
inline constexpr uint32_t kMaxHistory = 1024;

// Bounds on the work and memory that one tick may ask for.
struct Limits {
  // Entities in one world. A tick whose new entities would pass it is refused.
  size_t entities = 50'000'000;
  // Questions in one tick. A tick with more is refused.
  size_t questions = 10'000'000;
  // Rows in one question's answer. A larger one fails alone.
  size_t answer_rows = 50'000'000;
  // Rows in all of one tick's answers. A query that would pass it fails alone.
  size_t tick_rows = 100'000'000;
  // The same for the memory that those rows take.
  size_t tick_bytes = size_t{4} << 30;
  // Pairs found by one question, before any limit of its own. With more, it fails alone.
  size_t pairs = 10'000'000;
};

}  // namespace ambit::core
