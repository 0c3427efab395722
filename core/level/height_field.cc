#include "core/level/height_field.h"

#include <algorithm>
#include <cmath>

#include "core/schema/level.h"

namespace ambit::core {
namespace {

constexpr size_t kBlockCells = 16;
// A longer ray is quicker to test by blocks.
constexpr double kMostCellsToLook = 64;

template <typename T>
T* CopyRow(std::shared_ptr<const T[]>& row, const T* from, size_t size) {
  std::shared_ptr<T[]> copy(new T[size]());
  if (from != nullptr) std::copy_n(from, size, copy.get());
  row = copy;
  return copy.get();
}

// The squares from `first` to `last`, on each axis.
struct Squares {
  std::array<int64_t, 2> first;
  std::array<int64_t, 2> last;
};

// Calls `visit(i, j, low, high)` for each square that a beam on the grid passes over, with the
// heights that it has there, a strip at a time from its start on. Returns whether a visit returned
// true.
template <typename Visit>
bool WalkSquares(const Beam& beam, double size, const Squares& squares, const double& until,
                 Visit visit) {
  const int major = std::abs(beam.travel[0]) >= std::abs(beam.travel[1]) ? 0 : 1;
  const auto extent = [&beam](int axis, double enter, double leave) {
    const double a = beam.from[axis] + beam.travel[axis] * enter;
    const double b = beam.from[axis] + beam.travel[axis] * leave;
    return std::pair(std::min(a, b) - beam.half[axis], std::max(a, b) + beam.half[axis]);
  };
  const auto covered = [&, per_size = 1 / size](int axis, double enter, double leave) {
    const auto [low, high] = extent(axis, enter, leave);
    // Truncating rounds down once the value is above 0.
    const auto square = [&](double value) {
      return static_cast<int64_t>(std::clamp(value * per_size + 1, 0.0, 0x1p40)) - 1;
    };
    return std::pair(std::max(square(low), squares.first[axis]),
                     std::min(square(high), squares.last[axis]));
  };

  const double speed = beam.travel[major];
  const bool moves = std::abs(speed) > beam.half[major] / 4;
  const double pace = moves ? 1 / speed : 0;
  const double span = (size / 2 + beam.half[major]) * std::abs(pace);
  const auto [first, last] = covered(major, 0, until);
  for (int64_t step = 0; step <= last - first; ++step) {
    const int64_t strip = speed < 0 ? last - step : first + step;
    const double middle = ((static_cast<double>(strip) + 0.5) * size - beam.from[major]) * pace;
    const double enter = std::max(middle - span, 0.0);
    const double leave = moves ? std::min(middle + span, until) : until;
    if (enter > until) return false;
    const auto [low, high] = extent(2, enter, leave);
    const auto [begin, end] = covered(1 - major, enter, leave);
    for (int64_t other = begin; other <= end; ++other) {
      if (major == 0 ? visit(strip, other, low, high) : visit(other, strip, low, high)) return true;
    }
  }
  return false;
}

}  // namespace

HeightField::HeightField(const GeometryDefinition& definition, const Space& space)
    : axes_{space.ground[0], space.ground[1], space.height_axis()},
      cell_(definition.cell),
      per_cell_(1 / cell_),
      columns_(definition.columns),
      reversed_((axes_[1] != (axes_[0] + 1) % 3) != definition.flipped),
      samples_(definition.heights.size() / columns_),
      blocks_((rows() - 2) / kBlockCells + 1) {
  for (size_t j = 0; j < rows(); ++j)
    CopyRow(samples_[j], &definition.heights[j * columns_], columns_);
  Measure(0, 0, columns_, rows());
}

Vec3 HeightField::PointAt(size_t column, size_t row, double height) const {
  Vec3 point;
  point[axes_[0]] = cell_ * static_cast<double>(column);
  point[axes_[1]] = cell_ * static_cast<double>(row);
  point[axes_[2]] = height;
  return point;
}

Triangle HeightField::triangle(uint32_t index) const {
  const auto cells = static_cast<uint32_t>(columns_ - 1);
  const size_t i = index / 2 % cells;
  const size_t j = index / 2 / cells;
  const auto corner = [&](size_t right, size_t up) {
    return PointAt(i + right, j + up, samples_[j + up][i + right]);
  };
  const Vec3 side = corner(1 - index % 2, index % 2);
  if ((index % 2 == 0) != reversed_) return {corner(0, 0), side, corner(1, 1)};
  return {corner(0, 0), corner(1, 1), side};
}

void HeightField::Rewrite(const Heights& heights) {
  for (size_t j = 0; j < CountRows(heights); ++j) {
    std::shared_ptr<const double[]>& shared = samples_[heights.first_row + j];
    std::copy_n(&heights.heights[j * heights.columns], heights.columns,
                CopyRow(shared, shared.get(), columns_) + heights.first_column);
  }
  Measure(heights.first_column, heights.first_row, heights.columns, CountRows(heights));
}

Box3 HeightField::BoundsOf(const Heights& heights) const {
  const Vec3 margin = PointAt(1, 1, 0);
  return {PointAt(heights.first_column, heights.first_row, bounds_.lo[axes_[2]]) - margin,
          PointAt(heights.first_column + heights.columns, heights.first_row + CountRows(heights),
                  bounds_.hi[axes_[2]])};
}

void HeightField::Measure(size_t column, size_t row, size_t columns, size_t rows) {
  const size_t across = (columns_ - 2) / kBlockCells + 1;
  const auto first_block = [](size_t sample) {
    return (std::max<size_t>(sample, 1) - 1) / kBlockCells;
  };
  for (size_t band = first_block(row); band < blocks_.size() && band * kBlockCells < row + rows;
       ++band) {
    Range* const ranges = CopyRow(blocks_[band], blocks_[band].get(), across);
    const size_t top = band * kBlockCells;
    const size_t bottom = std::min(top + kBlockCells, samples_.size() - 1);
    for (size_t block = first_block(column);
         block < across && block * kBlockCells < column + columns; ++block) {
      const size_t left = block * kBlockCells;
      const size_t right = std::min(left + kBlockCells, columns_ - 1);
      Range range = {samples_[top][left], samples_[top][left]};
      for (size_t j = top; j <= bottom; ++j) {
        const double* const own = samples_[j].get();
        const double* const next = samples_[std::min(j + 1, bottom)].get();
        for (size_t i = left; i <= right; ++i) {
          range = {std::min(range.low, own[i]), std::max(range.high, own[i])};
          steepest_ = std::max({steepest_, std::abs(own[i] - own[std::min(i + 1, right)]),
                                std::abs(own[i] - next[i])});
        }
      }
      ranges[block] = range;
      bounds_.Add({PointAt(left, top, range.low), PointAt(right, bottom, range.high)});
    }
  }
}

bool HeightField::Search(const Beam& beam, const double& until, Bvh::Visit visit) const {
  Beam grid = {ToGrid(beam.from), ToGrid(beam.travel), ToGrid(beam.half)};
  // Covers rounding here, and in the fractions that `until` is lowered to.
  grid.half = grid.half + (Abs(grid.from) + grid.half) * 0x1p-44 + Abs(grid.travel) * 0x1p-34 +
              Vec3{0x1p-30, 0x1p-30, 0};
  const auto last_column = static_cast<int64_t>(columns_) - 2;
  const auto last_row = static_cast<int64_t>(rows()) - 2;
  const auto visit_cell = [&](int64_t i, int64_t j, double low, double high) {
    const double* const near = &samples_[j][i];
    const double* const far = &samples_[j + 1][i];
    const auto meets = [&](double side) {
      return std::max(std::max(near[0], far[1]), side) >= low &&
             std::min(std::min(near[0], far[1]), side) <= high;
    };
    const auto first = static_cast<uint32_t>(2 * (j * (last_column + 1) + i));
    return (meets(near[1]) && visit(first)) || (meets(far[0]) && visit(first + 1));
  };
  constexpr auto kSize = static_cast<int64_t>(kBlockCells);
  if (std::abs(grid.travel[0]) + std::abs(grid.travel[1]) + grid.half[0] + grid.half[1] < kSize) {
    return WalkSquares(grid, 1, {{0, 0}, {last_column, last_row}}, until, visit_cell);
  }
  const auto visit_block = [&](int64_t i, int64_t j, double low, double high) {
    if (blocks_[j][i].high < low || blocks_[j][i].low > high) return false;
    const Squares cells = {
        {i * kSize, j * kSize},
        {std::min(i * kSize + kSize - 1, last_column), std::min(j * kSize + kSize - 1, last_row)}};
    return WalkSquares(grid, 1, cells, until, visit_cell);
  };
  return WalkSquares(grid, kSize, {{0, 0}, {last_column / kSize, last_row / kSize}}, until,
                     visit_block);
}

double HeightField::HeightAt(const Vec3& on_grid) const {
  const auto i = static_cast<int64_t>(on_grid[0]);
  const auto j = static_cast<int64_t>(on_grid[1]);
  const double x = on_grid[0] - static_cast<double>(i);
  const double y = on_grid[1] - static_cast<double>(j);
  const int64_t above = y > x ? 1 : 0;
  const double side = samples_[j + above][i + 1 - above];
  return samples_[j][i] + std::max(x, y) * (side - samples_[j][i]) +
         std::min(x, y) * (samples_[j + 1][i + 1] - side);
}

// The ray's height above the surface is linear between the edges that it passes over. So it crosses
// the surface if that height changes sign from one of those to another, and not if it never nears
// 0.
HeightField::Sight HeightField::Look(const Beam& ray) const {
  const Vec3 from = ToGrid(ray.from);
  const Vec3 travel = ToGrid(ray.travel);
  const Vec3 to = from + travel;
  const Vec3 error = ToGrid(ray.half) + (Abs(from) + Abs(to)) * 0x1p-44;
  const double aside = error[0] + error[1] + 0x1p-40;
  const Vec3 least = Min(from, to);
  const Vec3 most = Max(from, to);
  const double room = std::min(std::min(least[0], static_cast<double>(columns_ - 1) - most[0]),
                               std::min(least[1], static_cast<double>(rows() - 1) - most[1]));
  if (room <= aside || std::abs(travel[0]) + std::abs(travel[1]) > kMostCellsToLook) {
    return Sight::kUnsure;
  }
  const double margin = error[2] + 2 * aside * steepest_;
  const double start = from[2] - HeightAt(from);
  if (std::abs(start) <= margin) return Sight::kUnsure;

  // Heights are counted toward the side that the ray starts on.
  const double side = std::copysign(1.0, start);
  double nearest = std::abs(start);
  const auto is_past = [&](double fraction, double ground) {
    const double height = side * (from[2] + travel[2] * fraction - ground);
    nearest = std::min(nearest, height);
    return height < -margin;
  };

  // Tries where a coordinate that runs from `a` by `step` is whole. `ground(line, fraction)` is the
  // surface's height there.
  const auto passes_edges = [&](double a, double step, auto ground) {
    constexpr int64_t kPositive = int64_t{1} << 26;
    const auto line_after = [](double value) {
      return static_cast<int64_t>(value + kPositive) - kPositive + 1;
    };
    const int64_t end = line_after(std::max(a, a + step));
    const double pace = 1 / step;
    for (int64_t line = line_after(std::min(a, a + step)); line < end; ++line) {
      const double fraction = std::clamp((static_cast<double>(line) - a) * pace, 0.0, 1.0);
      if (is_past(fraction, ground(line, fraction))) return true;
    }
    return false;
  };
  const auto between = [&](int axis, double fraction, auto sample) {
    const double along = from[axis] + travel[axis] * fraction;
    const auto whole = static_cast<int64_t>(along);
    const double first = sample(whole);
    return first + (along - static_cast<double>(whole)) * (sample(whole + 1) - first);
  };
  const auto on_column = [&](int64_t i, double fraction) {
    return between(1, fraction, [&](int64_t j) { return samples_[j][i]; });
  };
  const auto on_row = [&](int64_t j, double fraction) {
    return between(0, fraction, [&](int64_t i) { return samples_[j][i]; });
  };
  const auto on_diagonal = [&](int64_t k, double fraction) {
    return between(0, fraction, [&](int64_t i) { return samples_[i - k][i]; });
  };
  if (passes_edges(from[0] - from[1], travel[0] - travel[1], on_diagonal) ||
      passes_edges(from[0], travel[0], on_column) || passes_edges(from[1], travel[1], on_row) ||
      is_past(1, HeightAt(to))) {
    return Sight::kBlocked;
  }
  return nearest > margin ? Sight::kClear : Sight::kUnsure;
}

}  // namespace ambit::core
