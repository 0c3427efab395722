// Following many vehicles at once. One vehicle is a long chain of loads, roots and divisions, each
// waiting for the last; taking a batch through short loops without branches lets the chains
// overlap. The arithmetic is that of Ribbon::Solve() and Track::FromFoot(), to the bit.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/prefetch.h"
#include "core/track/place.h"
#include "core/track/ribbon.h"
#include "core/track/track.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/track/follow_usual.cc"
#include "hwy/foreach_target.h"

#include "hwy/highway.h"

// The compiler vectorises these loops, for each instruction set.
HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

constexpr size_t kBatch = 64;

using Column = std::array<double, kBatch>;

struct PointColumn {
  GroundPoint operator[](size_t i) const { return {x[i], y[i]}; }
  void Set(size_t i, GroundPoint point) {
    x[i] = point.x;
    y[i] = point.y;
  }

  Column x;
  Column y;
};

// Both ends of a segment. Vehicles come in no order, and the ribs outgrow the nearer caches.
void Prefetch(const Rib* first) {
  FetchLine(&first[0].point);
  FetchLine(&first[1].point);
  FetchLine(&first[1].widths.right);
}

class Batch {
 public:
  Batch(const CenterLine& line, std::span<const TrackStep> steps) : line_(line), steps_(steps) {}

  // Guesses each segment, and then corrects the guess.
  void FindSegments() {
    const Rib* const ribs = line_.ribs.data();
    const double per_unit = 1 / line_.spacing;
    const TrackFrame frame = line_.frame;
    const auto last = static_cast<double>(line_.segments() - 1);
    const auto segment_of = [last](double station) {
      station = station > 0 ? station : 0;
      return static_cast<int32_t>(station < last ? station : last);
    };
    for (size_t i = 0; i < steps_.size(); ++i) {
      points_.Set(i, frame.FromGround(steps_[i].point));
      stations_[i] = steps_[i].place->lap_along * per_unit;
    }
    for (int pass = 0; pass < 2; ++pass) {
#pragma omp simd
      for (size_t i = 0; i < steps_.size(); ++i) segments_[i] = segment_of(stations_[i]);
      for (size_t i = 0; i < steps_.size(); ++i) Prefetch(ribs + segments_[i]);
      for (size_t i = 0; i < steps_.size(); ++i) {
        const Rib& rib = ribs[segments_[i]];
        stations_[i] = segments_[i] + Dot(points_[i] - rib.point, rib.heading) * per_unit;
      }
    }
#pragma omp simd
    for (size_t i = 0; i < steps_.size(); ++i) segments_[i] = segment_of(stations_[i]);
  }

  void Solve() {
    for (size_t i = 0; i < steps_.size(); ++i) {
      for (int end = 0; end < 2; ++end) {
        const Rib& rib = line_.ribs[segments_[i] + end];
        centers_[end].Set(i, rib.point);
        headings_[end].Set(i, rib.heading);
      }
    }
#pragma omp simd
    for (size_t i = 0; i < steps_.size(); ++i) SolveShare(i);
    const double spacing = line_.spacing;
    const double length = line_.length;
#pragma omp simd
    for (size_t i = 0; i < steps_.size(); ++i) SolvePlace(i, spacing, length);
  }

  // Returns false, with nothing changed, unless the step is a usual one.
  bool Finish(size_t i) const {
    TrackPlace& place = *steps_[i].place;
    const GroundPoint point = steps_[i].point;
    const Rib* const ribs = &line_.ribs[segments_[i]];
    const TrackWidths both = Mix(ribs[0].widths, ribs[1].widths, shares_[i]);
    const double width = std::array{both.right, both.left}[offsets_[i] < 0 ? 1 : 0];
    const GroundPoint step = point - place.point;
    const double squared_step = Dot(step, step);
    const auto whole = static_cast<int32_t>(lap_steps_[i]);
    // A step that is longer than the track is wide could have been guessed onto another stretch.
    const double longest = both.left + both.right;
    if (!(leads_[0][i] >= 0 && leads_[1][i] < 0 && std::abs(offsets_[i]) <= width &&
          squared_step > 0 && squared_step <= longest * longest && place.on_track &&
          std::abs(lap_steps_[i] - whole - 0.5) < 0.5 - 2 * kSnap)) {
      return false;
    }
    place.point = point;
    place.along = place.lap * line_.length + lap_alongs_[i];
    place.lap_along = lap_alongs_[i];
    place.offset = offsets_[i];
    place.cross = offsets_[i] / width;
    place.distance = (line_.open ? 0 : place.distance & -kStepsPerLap) | whole;
    return true;
  }

 private:
  [[gnu::always_inline]] void SolveShare(size_t i) {
    leads_[0][i] = Dot(points_[i] - centers_[0][i], headings_[0][i]);
    leads_[1][i] = Dot(points_[i] - centers_[1][i], headings_[1][i]);
    shares_[i] = Crossing(leads_[0][i], leads_[1][i],
                          Dot(centers_[1][i] - centers_[0][i], headings_[1][i] - headings_[0][i]));
  }
  [[gnu::always_inline]] void SolvePlace(size_t i, double spacing, double length) {
    const double t = shares_[i];
    const GroundPoint heading = Mix(headings_[0][i], headings_[1][i], t);
    offsets_[i] =
        Cross(points_[i] - Mix(centers_[0][i], centers_[1][i], t), heading) / Norm(heading);
    lap_alongs_[i] = (segments_[i] + t) * spacing;
    lap_steps_[i] = StepsOf(lap_alongs_[i], length);
  }

  const CenterLine& line_;
  std::span<const TrackStep> steps_;
  PointColumn points_;
  Column stations_;
  std::array<int32_t, kBatch> segments_;
  // At each end of the segment.
  std::array<PointColumn, 2> centers_;
  std::array<PointColumn, 2> headings_;
  std::array<Column, 2> leads_;
  Column shares_;
  Column offsets_;
  Column lap_alongs_;
  Column lap_steps_;
};

}  // namespace

[[gnu::flatten]] size_t FollowUsualOn(const CenterLine& line, std::span<TrackStep> steps) {
  size_t unusual = 0;
  for (size_t first = 0; first < steps.size(); first += kBatch) {
    const std::span<TrackStep> some = steps.subspan(first, std::min(kBatch, steps.size() - first));
    Batch batch(line, some);
    batch.FindSegments();
    batch.Solve();
    for (size_t i = 0; i < some.size(); ++i) {
      if (!batch.Finish(i)) steps[unusual++] = some[i];
    }
  }
  return unusual;
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(FollowUsualOn);

size_t Track::FollowUsual(std::span<TrackStep> steps) const {
  if (is_branch()) return steps.size();
  return HWY_DYNAMIC_DISPATCH(FollowUsualOn)(ribbon_->line(), steps);
}

}  // namespace ambit::core
#endif
