#include "core/query/batch/figure_filter.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/body/vectors.h"
#include "core/query/filters/lookup.h"
#include "core/region/figure_distance.h"
#include "core/region/shape_bound.h"

namespace ambit::core {
namespace {

// Several times what placing a figure rounds by, relative to where it is.
constexpr double kPlacingError = 2e-15;

}  // namespace

bool FigureFilter::Start(const Scene& scene, const Region& shape) {
  const int dimensions = scene.dimensions();
  if (PlacementOf(shape) == Placement::kFixed || dimensions > 3 ||
      DiffersByQuestion(shape, dimensions)) {
    return false;
  }
  scene_ = &scene;
  const Space space = scene.snapshot().space();
  Solid origin;
  origin.dimensions = dimensions;
  origin.center = {};
  program_.Compile(shape, space);
  program_.Bind(0, &origin);
  if (step().op != Op::kFigure) return false;

  turned_ = PlacementOf(shape) == Placement::kTurned;
  on_ground_ = LiesOnGround(shape);
  const ShapeBound bound = BoundOf(shape, space, 0);
  outer_radius_ = bound.radius + LargestMagnitude(bound.center.data(), dimensions);
  const double depth =
      -MeasureFigure(*step().figure, {origin.center.data(), kNoOffset.data(), 0}).distance;
  inner_radius_ = step().match == Match::kInside ? 0 : depth - Slack(outer_radius_);
  return true;
}

FigureFilter::Matrix FigureFilter::UnturnOf(Slot anchor) const {
  Matrix unturn = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  if (!turned_) return unturn;
  Rotation turn(scene_->OrientationAt(anchor).data());
  if (on_ground_) turn = turn.OnGround(scene_->snapshot().space());
  const int axes = turn.turns() ? step().figure->form_axes : 0;
  for (int row = 0; row < axes; ++row) {
    for (int column = 0; column < axes; ++column) unturn[row][column] = turn.row(column)[row];
  }
  return unturn;
}

Slot* FigureFilter::Keep(Slot anchor, Slot* begin, Slot* end,
                         absl::FunctionRef<bool(Slot)> settle) {
  const Figure& figure = *step().figure;
  const Leaves& leaves = scene_->tree().leaves();
  const int dimensions = scene_->dimensions();
  const bool has_bodies = scene_->has_bodies();
  // By the figure's axis. One that it lacks repeats the first, and counts for nothing.
  std::array<int, 3> columns{};
  std::array<double, 3> from{};
  std::array<double, 3> weights{};
  double magnitude = outer_radius_;
  for (int axis = 0; axis < 3; ++axis) {
    const bool used = axis < figure.axis_count();
    columns[axis] = figure.world_axes[used ? axis : 0] * kLanes;
    from[axis] = leaves.values(anchor)[columns[axis]];
    weights[axis] = used ? 1 : 0;
    magnitude += std::abs(from[axis]) + (used ? std::abs(figure.origin[axis]) : 0);
  }
  const double error = kPlacingError * magnitude;
  const auto offset_of = [&](const double* values) {
    return std::array{values[columns[0]] - from[0], (values[columns[1]] - from[1]) * weights[1],
                      (values[columns[2]] - from[2]) * weights[2]};
  };

  Slot* out = begin;
  outer_.clear();
  if (const double inner = inner_radius_ - 2 * error; inner > 0 && !has_bodies) {
    Slot* outer = outer_.Room(end - begin);
    for (const Slot slot : std::span(begin, end)) {
      const std::array<double, 3> offset = offset_of(leaves.values(slot));
      const int sure = Dot(offset.data(), offset.data(), 3) < inner * inner ? 1 : 0;
      *out = *outer = slot;
      out += sure;
      outer += 1 - sure;
    }
    outer_.EndAt(outer);
  } else {
    outer_.Append({begin, end});
  }
  if (outer_.empty()) return out;

  const Matrix unturn = UnturnOf(anchor);
  const std::array<double*, 3> local = {&block_[columns[0]], &block_[columns[1]],
                                        &block_[columns[2]]};
  for (size_t first = 0; first < outer_.size(); first += kLanes) {
    const std::span slots(&outer_[first], std::min<size_t>(outer_.size() - first, kLanes));
    for (size_t lane = 0; lane < slots.size(); ++lane) {
      const double* const values = leaves.values(slots[lane]);
      const auto [x, y, z] = offset_of(values);
#pragma GCC unroll 3
      for (int axis = 2; axis >= 0; --axis) {
        local[axis][lane] = unturn[axis][0] * x + unturn[axis][1] * y + unturn[axis][2] * z;
      }
      block_[dimensions * kLanes + lane] = values[dimensions * kLanes];
    }
    const LaneMask wanted = FirstLanes(slots.size());
    const Verdict verdict =
        JudgeRoughly(step(), dimensions, {block_.data(), nullptr}, error, wanted);
    LaneMask doubtful = verdict.undecided() & wanted;
    if (has_bodies) {
      doubtful |=
          MembersWhere(0, wanted, [&](size_t lane) { return scene_->HasBody(slots[lane]); });
    }
    LaneMask kept = (verdict.sure & ~doubtful) |
                    MembersWhere(0, doubtful, [&](size_t lane) { return settle(slots[lane]); });
    for (const Slot slot : slots) {
      *out = slot;
      out += std::exchange(kept, kept >> 1) & 1;
    }
  }
  return out;
}

}  // namespace ambit::core
