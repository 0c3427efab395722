#include "core/query/plan/batch_planner.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <variant>

#include "core/base/overloaded.h"
#include "core/body/vectors.h"
#include "core/query/plan/plan.h"
#include "core/region/lines.h"
#include "core/region/shape_bound.h"

namespace ambit::core {
namespace {

bool Conjoins(const Region& region) { return Is<AllOf, Margin, AnyPhase>(region); }

template <typename T>
void CopyRows(std::span<const Question> group, const std::vector<T>& column, T* out) {
  if (column.size() == 1) {
    std::fill_n(out, group.size(), column[0]);
  } else {
    for (const Question question : group) *out++ = column[question.index];
  }
}

}  // namespace

Shortlist::Narrowing NarrowingFor(const Job& job) {
  // Packing pays once a leaf has a few questions.
  constexpr size_t kEntitiesPerQuestion = 3;
  return job.query.questions * kEntitiesPerQuestion >= job.scene.tree().size()
             ? Shortlist::Narrowing::kTogether
             : Shortlist::Narrowing::kEach;
}

bool BatchPlanner::Start(const Job& job, std::span<const Step> steps) {
  // A shortlist reads spheres straight from the leaves, and leaves nothing undecided.
  const bool keeps_undecided = job.kernel != Kernel::kSquared && job.query.conservative;
  if (keeps_undecided || job.scene.advanced() || job.scene.tree().size() == 0) return false;
  job_ = &job;
  steps_ = steps;
  float_filter_.Start(job.scene.tree(), job.kernel);
  sources_.assign(1, &job.query.region);
  varying_.clear();
  filters_.clear();
  sight_.reset();
  figure_.reset();
  enclosing_part_ = 0;
  if (!Divide(0) || sources_.size() >= kMostFloatFilterParts) return false;
  if (figure_ && !Enclose(*figure_)) return false;
  if (sight_ && std::ranges::count_if(float_filter_.parts(), &FloatFilter::Part::is_shape) > 1)
    return false;

  const uint64_t bounding = FindBounding(0, false).shapes;
  for (size_t part = 0; part < sources_.size(); ++part) {
    if ((bounding >> part & 1) != 0) float_filter_.SetBounds(part);
  }
  return bounding != 0;
}

bool BatchPlanner::Divide(uint32_t step) {
  const Region& region = *steps_[step].source;
  const int dimensions = job_->scene.dimensions();
  if (!Varies(region, dimensions)) return true;
  if (Conjoins(region)) {
    for (uint32_t operand = step + 1; operand < steps_[step].end; operand = steps_[operand].end) {
      if (!Divide(operand)) return false;
    }
    return true;
  }

  varying_.push_back(step);
  const std::span<const Step> within = steps_.subspan(step, steps_[step].end - step);
  if (const auto* visible = std::get_if<Visible>(&region.part)) {
    sight_ = step;
    if (visible->on_ground) float_filter_.Flatten(job_->scene.snapshot().space().ground);
    AddPart({.test = FloatFilter::Test::kSphere}, region);
    return true;
  }
  if (std::ranges::all_of(within, [this](const Step& each) { return FitsFloatFilter(each); })) {
    AddToFloatFilter(step, false);
    return true;
  }
  if (IsShape(region) && !figure_) {
    figure_ = step;
    return true;
  }
  // In a world without phases, everyone shares every one.
  const auto* phase = std::get_if<Phase>(&region.part);
  if (phase == nullptr || phase->exact || job_->scene.snapshot().extras().has_phases()) {
    filters_.push_back(step);
  }
  // Such a shape may confine each question far more than the float filter does.
  return std::ranges::none_of(within, [&](const Step& each) {
    return (IsShape(*each.source) || each.lookup == Lookup::kVisible) &&
           Varies(*each.source, dimensions);
  });
}

bool BatchPlanner::Enclose(uint32_t step) {
  // A shape that fills less of its ball is quicker to search for alone.
  constexpr double kLeastShare = 1.0 / 16;
  const Region& shape = *steps_[step].source;
  const Space space = job_->scene.snapshot().space();
  const ShapeBound bound = BoundOf(shape, space, 0);
  double share = bound.share;
  const Overloaded keep_to_height{
      [&]<typename Part>(const Part& part)
        requires requires { part.height; }
      {
        if (part.height.empty()) return;
        const double height = float_filter_.world_width(space.height_axis());
        if (height > 0) share *= std::min(1.0, (part.height[1] - part.height[0]) / height);
      },
      [](const auto&) {}};
  std::visit(keep_to_height, shape.part);
  if (!(share >= kLeastShare)) return false;
  if (LiesOnGround(shape)) {
    if (std::ranges::any_of(float_filter_.parts(), &FloatFilter::Part::is_shape)) return false;
    float_filter_.Flatten(space.ground);
  }

  const auto* circle = std::get_if<Circle>(&shape.part);
  is_disc_ = circle != nullptr && circle->height.empty() && circle->placement != Placement::kTurned;
  // Lines cost the most, so they stay last.
  const auto tests_lines = [this](uint32_t other) { return TestsLines(*steps_[other].source); };
  if (!is_disc_) filters_.insert(std::ranges::find_if(filters_, tests_lines), step);
  enclosing_part_ = AddPart(
      {.test = FloatFilter::Test::kSphere, .match = is_disc_ ? circle->match : Match::kTouches},
      shape);
  return true;
}

bool BatchPlanner::FitsFloatFilter(const Step& step) const {
  const auto fits = [](const auto& shape) { return shape.placement != Placement::kTurned; };
  if (const auto* sphere = std::get_if<Sphere>(&step.source->part)) return fits(*sphere);
  if (const auto* box = std::get_if<Box>(&step.source->part)) return fits(*box);
  return !IsShape(*step.source) && step.lookup == Lookup::kNothing;
}

void BatchPlanner::AddToFloatFilter(uint32_t step, bool negated) {
  using enum FloatFilter::Test;
  const Region& region = *steps_[step].source;
  const auto add = [&](FloatFilter::Test test, Match match = Match::kTouches) {
    AddPart({.test = test, .match = match, .negated = negated}, region);
  };
  const auto add_operands = [&] {
    // "Any of" is "not all of" the operands negated.
    const bool any = !Conjoins(region);
    const bool nested = any != negated;
    const size_t all_of = nested ? AddPart({.negated = true}, region) : 0;
    for (uint32_t operand = step + 1; operand < steps_[step].end; operand = steps_[operand].end) {
      AddToFloatFilter(operand, any);
    }
    float_filter_.Close(all_of);
  };
  std::visit(Overloaded{
                 [&](const Sphere& sphere) { add(kSphere, sphere.match); },
                 [&](const Box& box) { add(kBox, box.match); },
                 [&](const AnyTag&) { add(kAnyTag); },
                 [&](const SharesTag&) { add(kAnyTag); },
                 [&](const AllTags&) { add(kAllTags); },
                 [&](const Not&) { AddToFloatFilter(step + 1, !negated); },
                 [&](const auto&) { add_operands(); },
             },
             region.part);
}

size_t BatchPlanner::AddPart(const FloatFilter::Part& part, const Region& source) {
  sources_.push_back(&source);
  return float_filter_.Add(part);
}

BatchPlanner::Bounding BatchPlanner::FindBounding(size_t part, bool negated) const {
  constexpr Bounding kUnbounded{0, std::numeric_limits<double>::infinity()};
  const std::span<const FloatFilter::Part> parts = float_filter_.parts();
  negated = negated != parts[part].negated;
  if (parts[part].test != FloatFilter::Test::kAllOf) {
    if (negated || !parts[part].is_shape()) return kUnbounded;
    return {uint64_t{1} << part, WidthOf(*sources_[part])};
  }
  Bounding whole = negated ? Bounding{0, 0} : kUnbounded;
  for (size_t operand = part + 1; operand < parts[part].end; operand = parts[operand].end) {
    const Bounding own = FindBounding(operand, negated);
    if (own.width == kUnbounded.width && negated) return kUnbounded;
    if (negated) {
      whole = {whole.shapes | own.shapes, whole.width + own.width};
    } else if (own.width < whole.width) {
      whole = own;
    }
  }
  return whole;
}

// The first question stands for all, since the choice affects only speed.
double BatchPlanner::WidthOf(const Region& shape) const {
  const auto* box = std::get_if<Box>(&shape.part);
  const double radius =
      IsShape(shape) ? BoundOf(shape, job_->scene.snapshot().space(), 0).radius : 0;
  double sum = 0;
  for (int axis = 0; axis < float_filter_.dimensions(); ++axis) {
    const double width = box != nullptr ? box->hi[axis] - box->lo[axis] : 2 * radius;
    sum += std::min(width, float_filter_.world_width(axis));
  }
  return sum;
}

void BatchPlanner::Place(std::span<const Question> group) {
  const Leaves& leaves = job_->scene.tree().leaves();
  const int dimensions = float_filter_.dimensions();
  const bool has_anchors = !job_->query.anchors.empty();
  float_filter_.Resize(group.size());
  if (has_anchors && !job_->query.include_anchor) {
    std::ranges::transform(group, float_filter_.skips().begin(), &Question::anchor);
  } else {
    float_filter_.skips().clear();
  }
  if (has_anchors) {
    anchors_.Reset(dimensions, group.size());
    WithDimensions(dimensions, [&, out = anchors_[0], stride = anchors_.stride()](auto axes) {
      for (size_t i = 0; i < group.size(); ++i) {
        const double* center = leaves.values(group[i].anchor);
        for (int axis = 0; axis < axes; ++axis) out[axis * stride + i] = center[axis * kLanes];
      }
    });
  }

  for (size_t index = 1; index < sources_.size(); ++index) {
    const FloatFilter::Part& part = float_filter_.parts()[index];
    if (index == enclosing_part_) {
      PlaceBounds(group, part);
      continue;
    }
    const Overloaded place{
        [&](const Sphere& sphere) {
          PlacePoints(group, sphere.center, sphere.placement, part, 0);
          CopyRows(group, sphere.radius, float_filter_.values(part, dimensions));
        },
        [&](const Box& box) {
          PlacePoints(group, box.lo, box.placement, part, 0);
          PlacePoints(group, box.hi, box.placement, part, dimensions);
        },
        [&](const Visible&) {
          PlacePoints(group, {}, Placement::kAnchored, part, 0);
          for (int axis = 0; axis < dimensions; ++axis) {
            if (!float_filter_.ignores(axis)) continue;
            std::fill_n(float_filter_.values(part, axis), group.size(), 0);
          }
          std::ranges::transform(
              group, float_filter_.values(part, dimensions), [&](Question question) {
                return job_->scene.snapshot().extras().sight(leaves.row(question.anchor));
              });
        },
        [&](const AnyTag& test) { CopyRows(group, test.mask, float_filter_.masks(part)); },
        [&](const AllTags& test) { CopyRows(group, test.mask, float_filter_.masks(part)); },
        [&](const SharesTag& test) {
          std::ranges::transform(group, float_filter_.masks(part), [&](Question question) {
            return *RowOf(test.mask, question.index) & leaves.tags(question.anchor);
          });
        },
        [](const auto&) {},
    };
    std::visit(place, sources_[index]->part);
  }
}

void BatchPlanner::PlaceBounds(std::span<const Question> group, const FloatFilter::Part& ball) {
  const Region& shape = *sources_[enclosing_part_];
  const Snapshot& world = job_->scene.snapshot();
  const int dimensions = float_filter_.dimensions();
  const Placement placement = PlacementOf(shape);
  const bool differs = DiffersByQuestion(shape, dimensions);
  ShapeBound bound;
  for (size_t i = 0; i < group.size(); ++i) {
    if (i == 0 || differs) bound = BoundOf(shape, world.space(), group[i].index);
    double magnitude = bound.radius;
    for (int axis = 0; axis < dimensions; ++axis) {
      const double from = placement == Placement::kFixed ? 0 : anchors_[axis][i];
      float_filter_.values(ball, axis)[i] =
          float_filter_.ignores(axis) ? 0 : from + bound.center[axis];
      magnitude += std::abs(from) + std::abs(bound.center[axis]);
    }
    float_filter_.values(ball, dimensions)[i] = bound.radius + (is_disc_ ? 0 : Slack(magnitude));
    if (placement == Placement::kTurned) {
      FetchLine(&world.extras().orientation(world.tree().leaves().row(group[i].anchor)));
    }
  }
}

// Gives what PlacePoint() does, an axis at a time.
void BatchPlanner::PlacePoints(std::span<const Question> group, const std::vector<double>& points,
                               Placement placement, const FloatFilter::Part& shape,
                               int first_column) {
  const size_t dimensions = float_filter_.dimensions();
  for (size_t axis = 0; axis < dimensions; ++axis) {
    double* const out = float_filter_.values(shape, first_column + static_cast<int>(axis));
    const auto place = [&](auto point_of) {
      if (placement == Placement::kFixed) {
        for (size_t i = 0; i < group.size(); ++i) out[i] = point_of(i);
      } else {
        const double* const anchors = anchors_[axis];
        for (size_t i = 0; i < group.size(); ++i) out[i] = anchors[i] + point_of(i);
      }
    };
    if (points.size() > dimensions) {
      place([&](size_t i) { return points[group[i].index * dimensions + axis]; });
    } else {
      place([point = points.empty() ? 0 : points[axis]](size_t /*i*/) { return point; });
    }
  }
}

}  // namespace ambit::core
