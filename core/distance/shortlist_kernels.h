// The SIMD steps of a Shortlist.
//
// For a candidate (p, r) and a probe (q, R), the excess |p - q|^2 - (R + r)^2 is the dot product
//
//   (p, r, 1, |p|^2 - r^2) . (-2q, -2R, |q|^2 - R^2, 1)
//
// Each candidate's terms are divided by its own size, |p|^2 + r^2 plus the frame's. One margin then
// fits every candidate, and a huge one does not blur the rest. If the probes all have one radius,
// its product is the same for each, and a further column holds the last term with that added.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/distance/verdict.h"

namespace ambit::core {

// One side of that product for each of some spheres, and a name for each.
struct TermColumns {
  // Leaves the values unset.
  void Reset(int new_dimensions, size_t new_count) {
    dimensions = new_dimensions;
    count = new_count;
    stride = (count / kLanes + 2) * kLanes;  // A whole vector may follow the last sphere.
    names.resize(stride);
    terms.resize((dimensions + 4) * stride);
  }

  float* column(int term) { return terms.data() + term * stride; }
  const float* column(int term) const { return terms.data() + term * stride; }

  int dimensions = 0;
  size_t count = 0;
  size_t stride = 0;
  bool one_radius = false;  // For probes.
  Buffer<uint32_t> names;
  Buffer<float> terms;
};

// Turns centres and radii, in the first columns of each, into terms. `size` is the frame's: above
// 0, and at least |q|^2 + R^2 for each probe.
void MakeTerms(float size, TermColumns& candidates, TermColumns& probes);

// Some of the candidates: their positions in the columns, and their names.
struct Selection {
  Buffer<uint32_t> positions;
  Buffer<uint32_t> names;
};

// Selects the candidates that may touch one of the `count` probes from `first`, at most 16.
void SelectNear(const TermColumns& candidates, const TermColumns& probes, size_t first,
                size_t count, Buffer<uint32_t>& scratch, Selection& near);

// For each of the `count` probes from `first`, at most 16, marks each selected candidate that
// touches it and, if `skips`, has not the probe's name. `marks` gets a word for each of 16 probes,
// for each 32 candidates. Returns the probes that have a candidate too close to call.
LaneMask MarkTouching(const TermColumns& candidates, const Selection& selection,
                      const TermColumns& probes, size_t first, size_t count, bool skips,
                      Buffer<uint32_t>& marks);

// Writes the names of the candidates marked for each of the first `probes` probes to `out`, and
// after each probe `first` plus the number so far to `ends`. Returns that number. It may write 16
// more.
size_t CollectMarked(const Selection& selection, const uint32_t* marks, size_t probes,
                     uint32_t* out, size_t first, size_t* ends);

// `out` has room for twice as many.
void WidenNames(std::span<const uint32_t> names, uint64_t high_half, uint64_t* out);

}  // namespace ambit::core
