#pragma once

#include <cstdint>

namespace ambit::core {

// Nodes and leaves hold this many children or entities, which are tested together.
inline constexpr int kLanes = 16;

// A bit for each lane.
using LaneMask = uint32_t;

constexpr LaneMask FirstLanes(int count) { return (LaneMask{1} << count) - 1; }

inline constexpr LaneMask kAllLanes = FirstLanes(kLanes);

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
