// Which of a group's leaves each of its questions must look at.
#pragma once

#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/float_filter/candidates.h"
#include "core/float_filter/coefficients.h"

namespace ambit::core {

// For each block of a gathered list, the range of its leaf, less the origin: a column for the low
// end on each of FilterCoefficients::axes, then for each high end, and then the greatest radii.
struct BlockRanges {
  // A longer list, as in many dimensions, has `runs` too.
  static constexpr size_t kMostWithoutRuns = 512;

  Columns<float> each;
  Columns<float> runs;  // The same for each run of 16 blocks.
};

void GatherRanges(const Tree& tree, std::span<const BlockLanes> members,
                  const FilterCoefficients& coefficients, bool with_radii, BlockRanges& out);

// Blocks of candidates, each to be tested for one question.
struct Visits {
  Buffer<uint32_t> blocks;
  Buffer<uint32_t> askers;  // Counted from the first of the run.
  Buffer<uint32_t> ends;    // By question.
  Buffer<LaneMask> masks;   // Room for the work.
};

// Lists, for each of up to 16 questions in turn, the blocks that its hull may touch.
void PlanVisits(const Candidates& all, const BlockRanges& ranges,
                const FilterCoefficients& coefficients, QuestionRun questions, Visits& out);

}  // namespace ambit::core
