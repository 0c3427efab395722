#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/base/dimensions.h"

namespace ambit::core {

// The squared kernel in float, for many neighbouring spheres tested against the same candidates.
//
// Candidates are held relative to a point among those spheres, so precision does not depend on
// where in the world they are. A margin covers every rounding (docs/distance.md); a sphere with a
// candidate inside the margin is left for the caller to settle in double.
class Shortlist {
 public:
  // Candidates in blocks of 16: for each block, a column for each axis and then one of radii.
  struct Source {
    int dimensions;
    const double* blocks;
    bool ignore_radii;
  };

  // Where the spheres to be tested are.
  struct Frame {
    Coordinates origin;
    // At least |centre - origin|^2 + radius^2, for each of them.
    double size_squared;
  };

  struct Probe {
    Coordinates center;
    double radius;
    uint32_t skip;  // The index of a candidate to leave out. UINT32_MAX leaves out none.
  };

  // Replaces the candidates with those at `indexes` of `source`.
  void Fill(const Source& source, std::span<const uint32_t> indexes, const Frame& frame);

  // Replaces the candidates with those of `wide` that may touch some of `probes`, which are not
  // none.
  void Narrow(const Shortlist& wide, std::span<const Probe> probes);

  size_t size() const { return columns_.count; }

  // Notes which candidates touch each probe in turn. Returns how many probes it did: it stops
  // before one that has a candidate too close to call.
  size_t Mark(std::span<const Probe> probes);

  // For each probe last marked, appends to `out` something of each candidate that touches it, and
  // to `ends` the size of `out`: the candidate's index, or what `labels` has at that index.
  void CollectIndexes(Buffer<uint32_t>& out, Buffer<size_t>& ends) const;
  void CollectLabels(const uint64_t* labels, Buffer<uint64_t>& out, Buffer<size_t>& ends);

  // What the SIMD code works on. Columns are `stride` apart, and padded to a whole vector with
  // candidates that never hit.
  struct Columns {
    int dimensions = 0;
    size_t count = 0;
    size_t stride = 0;
    Frame frame{};
    Buffer<uint32_t> indexes;
    // The terms that shortlist.cc describes: a column for each axis, then r, 1 and |p|^2 - r^2.
    Buffer<float> terms;
    // For each probe marked, `words` words with a bit for each candidate.
    size_t words = 0;
    Buffer<uint64_t> marks;
  };

 private:
  void MakeRoom(int dimensions, const Frame& frame, size_t count);
  // `first` is added to each of `ends`.
  void Collect(const uint32_t* values, size_t first, Buffer<uint32_t>& out,
               Buffer<size_t>& ends) const;

  Columns columns_;
  Buffer<uint32_t> low_halves_;
  Buffer<uint32_t> packed_;
};

}  // namespace ambit::core
