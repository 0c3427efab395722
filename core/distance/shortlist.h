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
  // Spheres in blocks of 16: for each block, a column for each axis and then one of radii.
  struct Source {
    int dimensions;
    const double* blocks;
    bool ignore_radii;
  };

  // Replaces the candidates with the spheres at `indexes` of `source`.
  void Fill(const Source& source, std::span<const uint32_t> indexes, const Coordinates& origin);

  // Replaces `hits` with the indexes of the candidates that touch the sphere, other than `skip`.
  // Returns false, and leaves `hits` unspecified, if one is too close to call.
  bool Touching(const double* center, double radius, uint32_t skip, Buffer<uint32_t>& hits) const;

  // What the SIMD code works on. Each column is padded to `stride` with candidates that never hit.
  struct Columns {
    int dimensions = 0;
    size_t count = 0;
    size_t stride = 0;
    Coordinates origin{};
    Buffer<uint32_t> indexes;
    // A column for each axis; radii; a lower bound on |centre|^2 - radius^2; and how far above
    // that its upper bound lies.
    Buffer<float> values;
  };

 private:
  Columns columns_;
};

}  // namespace ambit::core
