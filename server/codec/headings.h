#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "core/base/dimensions.h"
#include "core/body/rotation.h"

namespace ambit::server {

// Replaces each heading in a column of orientations by its turn about the world's up. Only the
// server is sure to know which way that is. proto/ambit/v1/ambit.proto has the form of a heading.
inline void ResolveHeadings(std::span<double> orientations, const core::Space& space) {
  constexpr double kHeadingMark = 0x1p-100;
  for (size_t i = 0; i + 4 <= orientations.size(); i += 4) {
    const std::span<double> wxyz = orientations.subspan(i, 4);
    // A game that normalises the four values changes the mark by a rounding.
    if (wxyz[1] != wxyz[2] || !(std::abs(wxyz[1] / kHeadingMark - 1) < core::kFloatRounding))
      continue;
    std::ranges::copy(core::TurnAboutUp(wxyz[0], wxyz[3], space), wxyz.begin());
  }
}

}  // namespace ambit::server
