#include "core/query/plan/sharing.h"

#include <algorithm>
#include <limits>
#include <variant>

#include "core/base/overloaded.h"
#include "core/query/plan/variation.h"

namespace ambit::core {
namespace {

bool Conjoins(const Region& region) {
  return std::holds_alternative<AllOf>(region.part) || std::holds_alternative<Margin>(region.part);
}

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

bool Sharing::Start(const Job& job, std::span<const Step> steps) {
  // A shortlist reads plain spheres straight from the leaves.
  if (job.kernel != Kernel::kSquared || job.scene.advanced() || job.scene.tree().size() == 0) {
    return false;
  }
  job_ = &job;
  steps_ = steps;
  screen_.Start(job.scene.tree());
  sources_.assign(1, &job.query.region);
  varying_.clear();
  filters_.clear();
  sight_.reset();
  if (!Divide(0) || sources_.size() > kMostScreenParts) return false;
  if (sight_ && std::ranges::count_if(screen_.parts(), &Screen::Part::is_shape) > 1) return false;

  const uint64_t bounding = FindBounding(0, false).shapes;
  for (size_t part = 0; part < sources_.size(); ++part) {
    if ((bounding >> part & 1) != 0) screen_.SetBounds(part);
  }
  return bounding != 0;
}

bool Sharing::Divide(uint32_t step) {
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
  if (std::holds_alternative<Visible>(region.part)) {
    sight_ = step;
    AddPart({.test = Screen::Test::kSphere}, region);
    return !job_->scene.has_bodies();
  }
  if (std::ranges::all_of(within, [this](const Step& each) { return FitsScreen(each); })) {
    AddToScreen(step, false);
    return true;
  }
  // In a world without phases, everyone shares every one.
  const auto* phase = std::get_if<Phase>(&region.part);
  if (phase == nullptr || phase->exact || job_->scene.snapshot().extras().has_phases()) {
    filters_.push_back(step);
  }
  // Such a shape may confine each question far more than the screen does.
  return std::ranges::none_of(within, [&](const Step& each) {
    return (IsShape(*each.source) || each.lookup == Lookup::kVisible) &&
           Varies(*each.source, dimensions);
  });
}

bool Sharing::FitsScreen(const Step& step) const {
  const auto fits = [this](const auto& shape) {
    return shape.placement != Placement::kTurned &&
           (shape.match == Match::kCenter || !job_->scene.has_bodies());
  };
  if (const auto* sphere = std::get_if<Sphere>(&step.source->part)) return fits(*sphere);
  if (const auto* box = std::get_if<Box>(&step.source->part)) return fits(*box);
  return !IsShape(*step.source) && step.lookup == Lookup::kNothing;
}

void Sharing::AddToScreen(uint32_t step, bool negated) {
  using enum Screen::Test;
  const Region& region = *steps_[step].source;
  const auto add = [&](Screen::Test test, Match match = Match::kTouches) {
    AddPart({.test = test, .match = match, .negated = negated}, region);
  };
  const auto add_operands = [&] {
    // "Any of" is "not all of" the operands negated.
    const bool any = !Conjoins(region);
    const bool nested = any != negated;
    const size_t all_of = nested ? AddPart({.negated = true}, region) : 0;
    for (uint32_t operand = step + 1; operand < steps_[step].end; operand = steps_[operand].end) {
      AddToScreen(operand, any);
    }
    screen_.Close(all_of);
  };
  std::visit(Overloaded{
                 [&](const Sphere& sphere) { add(kSphere, sphere.match); },
                 [&](const Box& box) { add(kBox, box.match); },
                 [&](const AnyTag&) { add(kAnyTag); },
                 [&](const AllTags&) { add(kAllTags); },
                 [&](const Not&) { AddToScreen(step + 1, !negated); },
                 [&](const auto&) { add_operands(); },
             },
             region.part);
}

size_t Sharing::AddPart(const Screen::Part& part, const Region& source) {
  sources_.push_back(&source);
  return screen_.Add(part);
}

Sharing::Bounding Sharing::FindBounding(size_t part, bool negated) const {
  constexpr Bounding kUnbounded{0, std::numeric_limits<double>::infinity()};
  const std::span<const Screen::Part> parts = screen_.parts();
  negated = negated != parts[part].negated;
  if (parts[part].test != Screen::Test::kAllOf) {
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
double Sharing::WidthOf(const Region& shape) const {
  const auto* sphere = std::get_if<Sphere>(&shape.part);
  const auto* box = std::get_if<Box>(&shape.part);
  double sum = 0;
  for (int axis = 0; axis < screen_.dimensions(); ++axis) {
    if (sphere != nullptr) sum += std::min(2 * sphere->radius[0], screen_.world_width(axis));
    if (box != nullptr) sum += std::min(box->hi[axis] - box->lo[axis], screen_.world_width(axis));
  }
  return sum;
}

void Sharing::Place(std::span<const Question> group) {
  const Leaves& leaves = job_->scene.tree().leaves();
  const int dimensions = screen_.dimensions();
  const bool has_anchors = !job_->query.anchors.empty();
  screen_.Resize(group.size());
  if (has_anchors && !job_->query.include_anchor) {
    std::ranges::transform(group, screen_.skips().begin(), &Question::anchor);
  } else {
    screen_.skips().clear();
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
    const Screen::Part& part = screen_.parts()[index];
    const Overloaded place{
        [&](const Sphere& sphere) {
          PlacePoints(group, sphere.center, sphere.placement, part, 0);
          CopyRows(group, sphere.radius, screen_.values(part, dimensions));
        },
        [&](const Box& box) {
          PlacePoints(group, box.lo, box.placement, part, 0);
          PlacePoints(group, box.hi, box.placement, part, dimensions);
        },
        [&](const Visible&) {
          PlacePoints(group, {}, Placement::kAnchored, part, 0);
          std::ranges::transform(group, screen_.values(part, dimensions), [&](Question question) {
            return job_->scene.snapshot().extras().sight(leaves.row(question.anchor));
          });
        },
        [&](const AnyTag& test) { CopyRows(group, test.mask, screen_.masks(part)); },
        [&](const AllTags& test) { CopyRows(group, test.mask, screen_.masks(part)); },
        [](const auto&) {},
    };
    std::visit(place, sources_[index]->part);
  }
}

// Gives what PlacePoint() does, an axis at a time.
void Sharing::PlacePoints(std::span<const Question> group, const std::vector<double>& points,
                          Placement placement, const Screen::Part& shape, int first_column) {
  const size_t dimensions = screen_.dimensions();
  for (size_t axis = 0; axis < dimensions; ++axis) {
    double* const out = screen_.values(shape, first_column + static_cast<int>(axis));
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
