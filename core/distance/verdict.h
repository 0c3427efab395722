#pragma once

#include <array>
#include <cstdint>

namespace ambit::core {

// Nodes and leaves hold this many children or entities, which are tested together.
inline constexpr int kLanes = 16;

// A bit for each lane.
using LaneMask = uint32_t;

constexpr LaneMask FirstLanes(int count) { return (LaneMask{1} << count) - 1; }

inline constexpr LaneMask kAllLanes = FirstLanes(kLanes);

// For each mask of 8 lanes, the numbers of those that are set.
inline constexpr auto kSetLanes = [] {
  std::array<std::array<uint8_t, 8>, 256> table{};
  for (int mask = 0; mask < 256; ++mask) {
    for (int lane = 0, count = 0; lane < 8; ++lane) {
      if ((mask >> lane & 1) != 0) table[mask][count++] = lane;
    }
  }
  return table;
}();

// A three-valued answer for each lane: no (in neither mask), undecided (in `maybe` alone), or yes
// (in both).
struct Verdict {
  LaneMask maybe = 0;
  LaneMask sure = 0;

  static constexpr Verdict Exactly(LaneMask lanes) { return {lanes, lanes}; }

  constexpr LaneMask undecided() const { return maybe & ~sure; }

  constexpr Verdict operator~() const { return {sure ^ kAllLanes, maybe ^ kAllLanes}; }
  constexpr Verdict operator&(Verdict b) const { return {maybe & b.maybe, sure & b.sure}; }
  constexpr Verdict operator|(Verdict b) const { return {maybe | b.maybe, sure | b.sure}; }
};

}  // namespace ambit::core
