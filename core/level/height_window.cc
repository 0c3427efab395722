// HeightField::LookAlongEach(), which gives each lane of a vector a ray of its own.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>

#include "core/level/height_field.h"

#ifndef AMBIT_LEVEL_HEIGHT_WINDOW
#define AMBIT_LEVEL_HEIGHT_WINDOW
namespace ambit::core {

// The part of a height field that lies under some rays.
struct HeightWindow {
  static constexpr int kSide = 128;  // The most samples.
  // Far more than a place in it is out by, in cells.
  static constexpr float kRoom = 0x1p-10;

  std::array<int, 3> axes;
  double per_cell;
  Vec3 origin;  // Its first column and row, and a height.
  int columns;
  int rows;
  float margin;  // More than a ray's height above the surface can be out by.
};

}  // namespace ambit::core
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/level/height_window.cc"
#include "hwy/foreach_target.h"

#include "core/distance/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<float, 8> kRayFloats;
constexpr hn::RebindToSigned<decltype(kRayFloats)> kRayInts;
constexpr size_t kRayStep = hn::MaxLanes(kRayFloats);
using RayFloats = hn::Vec<decltype(kRayFloats)>;

// Quicker than the instruction for it, on most CPUs that have one.
HWY_INLINE RayFloats Gather(const float* values, const int32_t* indexes) {
  using Raw = float __attribute__((vector_size(kRayStep * sizeof(float))));
  const auto raw = [&]<size_t... kLane>(std::index_sequence<kLane...>) AMBIT_SIMD_LAMBDA {
    return Raw{values[indexes[kLane]]...};
  }(std::make_index_sequence<kRayStep>());
  return hn::LoadU(kRayFloats, reinterpret_cast<const float*>(&raw));
}

// A window has each sample beside the one in the next row, so that a cell's corners lie together.
enum Corner : uint8_t { kFirst, kNextRow, kNextColumn, kFar };
struct Cells {
  RayFloats corners[4];
};

HWY_INLINE Cells ReadCells(const float* heights, const int32_t* indexes) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  const auto two = [&](int lane) AMBIT_SIMD_LAMBDA {
    const hn::Half<decltype(kRayFloats)> half;
    return hn::Combine(kRayFloats, hn::LoadU(half, heights + indexes[lane + 4]),
                       hn::LoadU(half, heights + indexes[lane]));
  };
  const hn::Repartition<double, decltype(kRayFloats)> pairs;
  const auto low = [&](int lane) AMBIT_SIMD_LAMBDA {
    return hn::BitCast(pairs, hn::InterleaveLower(kRayFloats, two(lane), two(lane + 1)));
  };
  const auto high = [&](int lane) AMBIT_SIMD_LAMBDA {
    return hn::BitCast(pairs, hn::InterleaveUpper(kRayFloats, two(lane), two(lane + 1)));
  };
  return {hn::BitCast(kRayFloats, hn::InterleaveLower(pairs, low(0), low(2))),
          hn::BitCast(kRayFloats, hn::InterleaveUpper(pairs, low(0), low(2))),
          hn::BitCast(kRayFloats, hn::InterleaveLower(pairs, high(0), high(2))),
          hn::BitCast(kRayFloats, hn::InterleaveUpper(pairs, high(0), high(2)))};
#else
  return {Gather(heights, indexes), Gather(heights + 1, indexes), Gather(heights + 2, indexes),
          Gather(heights + 3, indexes)};
#endif
}

// A ray's ends, measured from a window's origin, and along the ground in cells.
using RayEnds = std::array<Segments::Columns<float>, 2>;

// The least and the greatest height above the surface that some rays have.
class Gaps {
 public:
  HWY_INLINE Gaps(const float* heights, int columns, const RayEnds& ends, const int32_t* rays)
      : heights_(heights), columns_(columns) {
    RayFloats to[3];
    for (int axis = 0; axis < 3; ++axis) {
      from_[axis] = Gather(ends[0][axis].data(), rays);
      to[axis] = Gather(ends[1][axis].data(), rays);
      travel_[axis] = to[axis] - from_[axis];
    }
    const RayFloats start = GapAt(from_);
    const RayFloats end = GapAt(to);
    least_ = hn::Min(start, end);
    most_ = hn::Max(start, end);
    AddEdges<kNextRow>(from_[0], travel_[0], 1, 1, columns_);
    AddEdges<kNextColumn>(from_[1], travel_[1], columns_, 0, 1);
    AddEdges<kFar>(from_[0] - from_[1], travel_[0] - travel_[1], -columns_, 0, columns_ + 1);
  }

  HWY_INLINE uint32_t Above(float margin) const { return BitsOf(kRayFloats, least_ > All(margin)); }
  HWY_INLINE uint32_t Below(float margin) const { return BitsOf(kRayFloats, most_ < All(-margin)); }
  HWY_INLINE uint32_t Across(float margin) const {
    return BitsOf(kRayFloats, hn::Min(hn::Neg(least_), most_) > All(margin));
  }

 private:
  HWY_INLINE static RayFloats All(float value) { return hn::Set(kRayFloats, value); }

  HWY_INLINE RayFloats GapAt(const RayFloats* point) const {
    const RayFloats x = point[0] - hn::Floor(point[0]);
    const RayFloats y = point[1] - hn::Floor(point[1]);
    const RayFloats cell = hn::MulAdd(hn::Floor(point[1]), All(columns_), hn::Floor(point[0]));
    std::array<int32_t, kRayStep> indexes;
    hn::StoreU(hn::ConvertTo(kRayInts, cell + cell), kRayInts, indexes.data());
    const Cells cells = ReadCells(heights_, indexes.data());
    const RayFloats near = cells.corners[kFirst];
    const RayFloats side =
        hn::IfThenElse(y > x, cells.corners[kNextRow], cells.corners[kNextColumn]);
    return point[2] - hn::MulAdd(hn::Min(x, y), cells.corners[kFar] - side,
                                 hn::MulAdd(hn::Max(x, y), side - near, near));
  }

  // Takes in where a coordinate that runs from `start` by `step` is whole. The rays are then over a
  // line of samples, along which `axis` runs. A ray that has no more lines repeats its last.
  template <Corner kEnd>
  HWY_INLINE void AddEdges(RayFloats start, RayFloats step, int per_line, int axis,
                           int per_sample) {
    const RayFloats last = hn::Floor(hn::Max(start, start + step));
    RayFloats line = hn::Floor(hn::Min(start, start + step));
    const auto crosses = line < last;
    const RayFloats pace = hn::IfThenElseZero(crosses, All(1) / step);
    // The samples are read in a loop of their own, which keeps many reads in flight.
    struct Edge {
      std::array<int32_t, kRayStep> indexes;
      RayFloats height;
      RayFloats along;
    };
    std::array<Edge, 2 * HeightWindow::kSide> edges;
    Edge* end = edges.data();
    for (; !hn::AllFalse(kRayFloats, line < last); ++end) {
      line = hn::Min(line + All(1), last);
      const RayFloats fraction = (line - start) * pace;
      const RayFloats along = hn::MulAdd(fraction, travel_[axis], from_[axis]);
      const RayFloats whole = hn::Floor(along);
      hn::StoreU(
          hn::ConvertTo(kRayInts, hn::MulAdd(whole, All(2 * per_sample), line * All(2 * per_line))),
          kRayInts, end->indexes.data());
      end->height = hn::MulAdd(fraction, travel_[2], from_[2]);
      end->along = along - whole;
    }
    RayFloats least = least_;
    RayFloats most = most_;
    for (const Edge& edge : std::span(edges.data(), end)) {
      const Cells cells = ReadCells(heights_, edge.indexes.data());
      const RayFloats before = cells.corners[kFirst];
      const RayFloats after = cells.corners[kEnd];
      const RayFloats gap = edge.height - hn::MulAdd(edge.along, after - before, before);
      least = hn::Min(least, gap);
      most = hn::Max(most, gap);
    }
    least_ = hn::IfThenElse(crosses, least, least_);
    most_ = hn::IfThenElse(crosses, most, most_);
  }

  const float* heights_;
  int columns_;
  RayFloats from_[3];
  RayFloats travel_[3];
  RayFloats least_;
  RayFloats most_;
};

// Places are rounded to 2^-16, so that their differences are exact.
HWY_INLINE void MeasureEnds(const HeightWindow& window, const Segments& rays, RayEnds& ends) {
  for (int end = 0; end < 2; ++end) {
    for (int axis = 0; axis < 3; ++axis) {
      const double* const from = (end == 0 ? rays.from : rays.to)[window.axes[axis]].data();
      const double scale = axis < 2 ? window.per_cell : 1;
      const float rounder = axis < 2 ? HeightWindow::kSide : 0;
      const double offset = rounder - window.origin[axis];
#pragma omp simd
      for (size_t i = 0; i < rays.size; ++i) {
        ends[end][axis][i] = static_cast<float>(from[i] * scale + offset) - rounder;
      }
    }
  }
}

// Lists the rays that are within the window, and returns how many. Those of like length and
// direction come together, so that a vector's rays end together. The last is repeated to fill one.
HWY_INLINE size_t ListInside(const HeightWindow& window, const RayEnds& ends, size_t count,
                             int32_t* order) {
  constexpr int kLengths = 8;
  constexpr int kOutside = 4 * kLengths;
  const auto columns = static_cast<float>(window.columns - 1);
  const auto rows = static_cast<float>(window.rows - 1);
  std::array<int32_t, Segments::kMost> kinds;
  const float per_length = (count > 48 ? 2 * kLengths : kLengths) / std::max(columns, rows);
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    const auto least = [](float a, float b) { return a < b ? a : b; };
    const auto room = [&](int axis, float side) {
      const float from = ends[0][axis][i];
      const float to = ends[1][axis][i];
      return least(least(from, to), least(side - from, side - to));
    };
    const float x = ends[1][0][i] - ends[0][0][i];
    const float y = ends[1][1][i] - ends[0][1][i];
    const int way = (std::abs(x) > std::abs(y) ? 1 : 0) + (x * y > 0 ? 2 : 0);
    const int length = least((std::abs(x) + std::abs(y)) * per_length, kLengths - 1);
    const int kind = count > 48 ? way * kLengths + (length ^ (way % 2 * (kLengths - 1))) : length;
    kinds[i] = least(room(0, columns), room(1, rows)) > HeightWindow::kRoom ? kind : kOutside;
  }
  std::array<uint32_t, kOutside + 1> starts{};
  for (size_t i = 0; i < count; ++i) ++starts[kinds[i]];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  const size_t inside = starts[kOutside];
  for (size_t i = 0; i < count; ++i) order[starts[kinds[i]]++] = static_cast<int32_t>(i);
  for (size_t i = inside; i % kRayStep != 0; ++i) order[i] = order[i - 1];
  return inside;
}

void LookInWindow(const HeightField& field, const HeightWindow& window, const Segments& rays,
                  HeightField::Sight* sights) {
  std::array<float, size_t{2} * (HeightWindow::kSide + 1) * HeightWindow::kSide> heights;
  float* row = heights.data();
  const double base = window.origin[2];
  const size_t columns = window.columns;
  const auto samples = [&](int j) {
    return &field.row(window.origin[1] + std::min(j, window.rows - 1))[window.origin[0]];
  };
  for (int j = 0; j < window.rows; ++j, row += 2 * columns) {
    const double* const own = samples(j);
    const double* const next = samples(j + 1);
#pragma omp simd
    for (size_t i = 0; i < columns; ++i) {
      row[2 * i] = own[i] - base;
      row[2 * i + 1] = next[i] - base;
    }
  }
  // The last cell's read runs past the window.
  std::fill_n(row, 2, 0);

  RayEnds ends;
  MeasureEnds(window, rays, ends);
  std::array<int32_t, Segments::kMost> order;
  const size_t inside = ListInside(window, ends, rays.size, order.data());
  std::fill_n(sights, rays.size, HeightField::Sight::kUnsure);
  for (size_t first = 0; first < inside; first += kRayStep) {
    const Gaps gaps(heights.data(), window.columns, ends, &order[first]);
    const uint32_t blocked = gaps.Across(window.margin);
    const uint32_t unsure = ~(blocked | gaps.Above(window.margin) | gaps.Below(window.margin));
    for (size_t lane = 0; lane < kRayStep; ++lane) {
      sights[order[first + lane]] =
          static_cast<HeightField::Sight>((blocked >> lane & 1) + 2 * (unsure >> lane & 1));
    }
  }
}

}  // namespace
}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(LookInWindow);

void HeightField::LookAlongEach(const Segments& rays, Sight* sights) const {
  // Copying so many samples takes about as long as a ray saves.
  constexpr double kSamplesPerRay = 400;
  const Box3 area = Box3{ToGrid(rays.area.lo), ToGrid(rays.area.hi)}.Grown(2 * HeightWindow::kRoom);
  const Vec3 error = ToGrid(Vec3::All(rays.error));
  const Vec3 first = Max({std::floor(area.lo[0]), std::floor(area.lo[1])}, {});
  const Vec3 cells = Min({std::ceil(area.hi[0]), std::ceil(area.hi[1])},
                         {static_cast<double>(columns_ - 1), static_cast<double>(rows() - 1)}) -
                     first;
  if (std::min(cells[0], cells[1]) < 1 || Magnitude(cells) >= HeightWindow::kSide ||
      cells[0] * cells[1] > kSamplesPerRay * static_cast<double>(rays.size) || error[0] > 0x1p-17) {
    for (size_t i = 0; i < rays.size; ++i) sights[i] = Look(rays.beam(i));
    return;
  }
  const double base = area.center()[2];
  const double tallest = std::max({area.half()[2], std::abs(bounds_.lo[axes_[2]] - base),
                                   std::abs(bounds_.hi[axes_[2]] - base)});
  const HeightWindow window = {
      .axes = axes_,
      .per_cell = per_cell_,
      .origin = {first[0], first[1], base},
      .columns = static_cast<int>(cells[0]) + 1,
      .rows = static_cast<int>(cells[1]) + 1,
      .margin = static_cast<float>(2 * error[2] + 0x1p-12 * steepest_ + 0x1p-18 * tallest)};
  HWY_DYNAMIC_DISPATCH(LookInWindow)(*this, window, rays, sights);
}

}  // namespace ambit::core
#endif
