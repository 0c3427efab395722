#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/track/center_line.h"

namespace ambit::core {

// Finds the segment that is nearest to a point. It halves the line again and again, and knows how
// far each part strays from its chord: a bound that tightens with the square of the part's length.
//
// Every call takes the ribs that it was made from.
class StripTree {
 public:
  struct Nearest {
    int64_t segment = 0;
    double distance = std::numeric_limits<double>::infinity();
  };

  explicit StripTree(std::span<const Rib> ribs);

  // Improves on `nearest` with the segments in [first, end). A part of the line that could be
  // nearer by only a millionth is passed over, so that the centre of a ring is not costly.
  void Search(std::span<const Rib> ribs, GroundPoint point, int64_t first, int64_t end,
              Nearest& nearest) const;

 private:
  // The segments in [first, end).
  struct Part {
    size_t index;
    int64_t first;
    int64_t end;

    bool is_leaf() const { return end - first <= kLeafSegments; }
    Part front() const { return {2 * index, first, (first + end) / 2}; }
    Part back() const { return {2 * index + 1, (first + end) / 2, end}; }
  };
  struct Question;

  static constexpr int64_t kLeafSegments = 4;

  void Measure(std::span<const Rib> ribs, Part part);
  double Bound(const Question& question, Part part) const;
  void Visit(const Question& question, Part part) const;

  std::vector<double> strays_;  // By part.
};

}  // namespace ambit::core
