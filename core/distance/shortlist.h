#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/distance/shortlist_kernels.h"

namespace ambit::core {

// The squared kernel in float, for many neighbouring spheres, the probes, tested against the same
// candidates. Reusing the object reuses its memory.
//
// Everything is held relative to a point among the probes, so precision does not depend on where in
// the world they are. A margin covers every rounding (docs/distance.md); a probe with a candidate
// inside the margin is left for the caller to settle in double.
class Shortlist {
 public:
  // Candidates in blocks of 16: for each block, a column for each axis and then one of radii.
  struct Source {
    int dimensions;
    const double* blocks;
    bool ignore_radii;
    // For CollectLabels(): a different value for each index. Null for CollectIndexes().
    const uint64_t* labels = nullptr;
  };

  class Probes {
   public:
    // Leaves the values unset.
    void Reset(int dimensions, size_t count) {
      width_ = dimensions + 1;
      values_.resize(count * width_);
      skips_.resize(count);
    }

    size_t size() const { return skips_.size(); }
    int dimensions() const { return width_ - 1; }
    // The centre, followed by the radius.
    double* sphere(size_t i) { return &values_[i * width_]; }
    const double* sphere(size_t i) const { return &values_[i * width_]; }
    // For each probe, the index of a candidate to leave out. UINT32_MAX leaves out none.
    std::span<uint32_t> skips() { return skips_; }
    std::span<const uint32_t> skips() const { return skips_; }

   private:
    int width_ = 0;
    Buffer<double> values_;
    Buffer<uint32_t> skips_;
  };

  // A box that holds the probes' centres, and the range of their radii.
  struct Frame {
    Coordinates lo;
    Coordinates hi;
    double smallest;
    double largest;
  };

  // Requires at least one probe.
  static Frame FrameOf(const Probes& probes);

  // Starts afresh, with the candidates at `indexes` of `source`. The labels must outlive their use.
  void Fill(const Source& source, std::span<const uint32_t> indexes, const Probes& probes,
            const Frame& frame);

  // Chooses the 1 to 16 probes from `first` that may be marked next, and sets aside the candidates
  // that are far from all of them.
  void Focus(size_t first, size_t count);

  // How many candidates each probe is tested against.
  size_t size() const { return near_.names.size(); }

  // Notes which candidates touch each of `count` probes from `first`, at most 16. Returns how many
  // it did: it stops before one that has a candidate too close to call.
  size_t Mark(size_t first, size_t count);

  // For each probe last marked, appends to `out` the indexes or the labels of the candidates that
  // touch it, and to `ends` the size of `out`.
  void CollectIndexes(Buffer<uint32_t>& out, Buffer<size_t>& ends) const;
  void CollectLabels(Buffer<uint64_t>& out, Buffer<size_t>& ends);

 private:
  void NameByLabels(std::span<const uint32_t> indexes);
  uint32_t NameToSkip(uint32_t index) const;
  // `first` is added to each of `ends`.
  void Collect(size_t first, Buffer<uint32_t>& out, Buffer<size_t>& ends) const;

  TermColumns all_;
  Selection near_;
  TermColumns probes_;
  bool skips_ = false;

  // Labels usually share their high half, and the low half is then the candidate's name. Otherwise
  // its index is.
  const uint64_t* labels_ = nullptr;
  bool named_by_label_ = false;
  uint64_t high_half_ = 0;

  size_t marked_ = 0;
  Buffer<uint32_t> marks_;
  Buffer<uint32_t> names_;
};

}  // namespace ambit::core
