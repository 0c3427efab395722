// Packing together the candidates that are near a run of a group's questions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/buffer.h"
#include "core/float_filter/candidates.h"
#include "core/float_filter/coefficients.h"
#include "core/float_filter/visits.h"

namespace ambit::core {

// Where the candidates of a narrowed list came from.
struct Sources {
  // Its place in the list that was narrowed.
  size_t PlaceOf(size_t candidate) const;

  // Ascending, with the lanes that were kept, and how many were kept before.
  Buffer<uint32_t> blocks;
  Buffer<LaneMask> lanes;
  Buffer<uint32_t> starts;
};

// Packs together those of `all` that touch the hull of up to 16 questions, and perhaps some that
// almost do. They have yet to be measured.
void NarrowCandidates(const Candidates& all, const BlockRanges& ranges,
                      const FilterCoefficients& coefficients, QuestionRun questions,
                      Candidates& out, Sources& sources);

}  // namespace ambit::core
