// Digests of definitions, by which a returning writer learns that a world already has its own.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "core/schema/values.h"

namespace ambit::core {

// ResumeReply, in proto/ambit/v1/ambit.proto, states the steps.
inline void AddToDigest(std::span<const double> column, uint64_t& digest) {
  const auto add = [&digest](uint64_t word) {
    digest = (digest ^ word) * 0x9E3779B97F4A7C15;
    digest ^= digest >> 32;
  };
  add(column.size());
  for (const double value : column) add(std::bit_cast<uint64_t>(value));
}

inline uint64_t DigestOfBody(std::span<const double> centers, std::span<const double> radii) {
  uint64_t digest = 0;
  AddToDigest(centers, digest);
  AddToDigest(radii, digest);
  return digest;
}

inline uint64_t DigestOf(const BodyDefinition& body) {
  return DigestOfBody(body.centers, body.radii);
}

inline uint64_t DigestOf(const TrackDefinition& track) {
  uint64_t digest = 0;
  ForEachField(
      [&digest]<typename T>(const Field& /*field*/, const T& member) {
        if constexpr (Numbers<T>) AddToDigest(member, digest);
        if constexpr (Number<T>) AddToDigest({{static_cast<double>(member)}}, digest);
      },
      track);
  return digest;
}

}  // namespace ambit::core
