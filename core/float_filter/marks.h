// Running a float filter on blocks of candidates, and marking those that pass.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/buffer.h"
#include "core/float_filter/candidates.h"
#include "core/float_filter/coefficients.h"
#include "core/float_filter/visits.h"

namespace ambit::core {

// A run of up to 16 questions, and a list that has been measured.
struct Filtering {
  const FloatFilter& float_filter;
  const FilterCoefficients& coefficients;
  QuestionRun questions;
  const Candidates& candidates;
  // For a float filter of one sphere: a size that will do for every candidate. Without it, the list
  // must have been sized.
  std::optional<float> common_size;
};

struct Marks {
  // Some lanes of one visit that float cannot decide.
  struct Doubt {
    uint32_t visit;
    uint32_t asker;
    uint32_t block;
    LaneMask lanes;
  };

  [[gnu::cold]] void Note(uint32_t visit, uint32_t asker, uint32_t block, LaneMask lanes);

  Buffer<uint16_t> passing;  // By visit: the lanes that pass, or are in doubt.
  Buffer<Doubt> doubts;

  // Room for the work.
  Buffer<uint32_t> totals;
  Buffer<uint32_t> every_block;
  Columns<float> excess;
};

// Without `visits`, each question in turn visits every block.
void MarkCandidates(const Filtering& filtering, const Visits* visits, Marks& marks);

}  // namespace ambit::core
