// Lists of the entities that some questions may select, in float.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/float_filter/columns.h"
#include "core/float_filter/float_filter.h"
#include "core/tree/tree.h"

namespace ambit::core {

// What stands for an entity that is picked.
struct Naming {
  enum class Source : uint8_t { kSlot, kRow, kId };  // Of an id, the low half.

  Source source = Source::kSlot;
  uint32_t first_row = 0;  // What row 0 is called.
};

// In blocks of 16. A lane with no candidate holds stale values, but for a first coordinate that is
// far off. A test that may leave out that axis must go by `present`.
struct Candidates {
  // Its square is still a float.
  static constexpr float kFarOff = 1e18F;

  // The columns of `spheres` after the centres'. S is |p|^2 + r^2 and FilterCoefficients::size.
  enum Column : uint8_t {
    kRadius,         // Only if it has radii.
    kSquaredLength,  // |p|^2
    // SizeEach() or SizeAlike() sets the columns from here on.
    kRootOfSize,     // sqrt(S)
    kInverseOfSize,  // 1 / S
    kRimScale,       // sqrt(S) / r, with r taken as at least the margin's share of sqrt(S)
    kColumns
  };
  enum Word : uint8_t { kName, kLowTags, kHighTags, kWords };

  size_t blocks() const { return present.size(); }

  int dimensions = 0;
  bool has_radii = false;
  bool has_tags = false;
  size_t size_mask = 0;    // Takes a candidate's place to that of its sizes, which may be shared.
  Columns<float> spheres;  // For each axis the centres, less an origin; and then the above.
  Columns<uint32_t> words;
  Buffer<LaneMask> present;  // By block.
};

// Makes a block of each of `members`. It reads radii and tags only if the float filter needs them.
void GatherCandidates(const Leaves& leaves, std::span<const BlockLanes> members,
                      const FloatFilter& float_filter, const Coordinates& origin, Naming naming,
                      Candidates& out);

// Sets the squared lengths, and returns the greatest |p|^2 + r^2.
float MeasureCandidates(Candidates& candidates);
// Gives each candidate its size, which includes `hull_size`. `radius` is used if the candidates
// have no radii.
void SizeEach(float hull_size, float radius, Candidates& candidates);
// Gives every candidate the one `size`.
void SizeAlike(float size, float radius, Candidates& candidates);

}  // namespace ambit::core
