// Files of points and of segments, with every coordinate of a world. An error names the line and
// the cause.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/csv/file_context.h"

namespace ambit::cli {

struct PointRows {
  size_t size() const { return coordinates.size() / dimensions; }
  std::span<const double> Slice(size_t first, size_t count) const {
    return std::span(coordinates).subspan(first * dimensions, count * dimensions);
  }

  size_t dimensions = 1;
  std::vector<double> coordinates;
};

struct SegmentRows {
  PointRows from;
  PointRows to;
};

// From the columns x, y and z.
absl::StatusOr<PointRows> ParseSpacePointFile(std::string bytes, FileContext& context);

// From the columns from_x, from_y, from_z as far as needed, or from_x0 to from_x15; and to_
// likewise.
absl::StatusOr<SegmentRows> ParseSegmentFile(std::string bytes, FileContext& context);

}  // namespace ambit::cli
