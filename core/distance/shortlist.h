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

  size_t size() const { return columns_.count; }

  // For each probe in turn, appends to `hits` the indexes of the candidates that touch it, and to
  // `ends` the size of `hits`. Stops before a probe that has a candidate too close to call.
  void Touching(std::span<const Probe> probes, Buffer<uint32_t>& hits, Buffer<size_t>& ends);

  // What the SIMD code works on. Each column is padded to `stride` with candidates that never hit.
  struct Columns {
    int dimensions = 0;
    size_t count = 0;
    size_t stride = 0;
    Frame frame{};
    Buffer<uint32_t> indexes;
    // The terms that shortlist.cc describes: a column for each axis, then r, |p|^2 - r^2, and 1.
    Buffer<float> terms;
    Buffer<uint16_t> marks;  // For each probe, a bit for each candidate.
  };

 private:
  Columns columns_;
};

}  // namespace ambit::core
