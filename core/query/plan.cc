#include "core/query/plan.h"

#include <algorithm>

#include "core/base/dimensions.h"
#include "core/base/overloaded.h"
#include "core/region/column.h"

namespace ambit::core {
namespace {

// Larger groups spread the cost of a descent, but make each member test more candidates.
constexpr uint32_t kGroupSize = 32;

constexpr size_t kParallelQuestions = 8192;
constexpr size_t kPrefetchQuestions = 16;

// Finds the parts of a region that differ from one question to the next.
struct Variation {
  void Visit(const Region& region, bool is_required) {
    const size_t step = steps++;
    const auto moves = [&](const std::vector<double>& points, Placement placement) {
      return placement != Placement::kFixed || points.size() > dimensions;
    };
    const bool varies = std::visit(
        Overloaded{
            [&](const Sphere& s) { return moves(s.center, s.placement) || s.radius.size() > 1; },
            [&](const Box& b) { return moves(b.lo, b.placement) || moves(b.hi, b.placement); },
            [](const AnyTag& test) { return test.mask.size() > 1; },
            [](const AllTags& test) { return test.mask.size() > 1; },
            [](const AllOf&) { return false; },
            [](const AnyOf&) { return false; },
            [](const Not&) { return false; },
        },
        region.part);
    count += varies ? 1 : 0;
    const bool is_shape =
        std::holds_alternative<Sphere>(region.part) || std::holds_alternative<Box>(region.part);
    if (varies && is_shape && (shape == nullptr || (is_required && !required))) {
      shape = &region;
      shape_step = step;
      required = is_required;
    }
    for (const Region& operand : OperandsOf(region)) {
      Visit(operand, is_required && std::holds_alternative<AllOf>(region.part));
    }
  }

  size_t dimensions;
  size_t steps = 0;
  size_t count = 0;
  // The first shape that varies, preferring one that whatever is selected must pass.
  const Region* shape = nullptr;
  size_t shape_step = 0;
  bool required = false;
};

}  // namespace

void Plan::Make(const Snapshot& snapshot, const Region& region, size_t questions,
                std::span<const EntityId> anchors, ThreadPool& pool) {
  dimensions_ = snapshot.tree().dimensions();
  Variation variation{static_cast<size_t>(dimensions_)};
  variation.Visit(region, true);
  shared_sphere_ = variation.count == 1 && variation.required
                       ? std::get_if<Sphere>(&variation.shape->part)
                       : nullptr;
  if (shared_sphere_ != nullptr && shared_sphere_->match == Match::kInside) {
    shared_sphere_ = nullptr;
  }
  shared_step_ = variation.shape_step;

  snapshot.FindAll(anchors, anchors_, pool);
  missing_anchors_.clear();
  subdivider_.order().clear();
  uint32_t* next = subdivider_.order().Room(questions);
  for (uint32_t question = 0; question < questions; ++question) {
    if (!anchors.empty() && anchors_[question] == kNone) {
      missing_anchors_.push_back(question);
    } else {
      *next++ = question;
    }
  }
  subdivider_.order().EndAt(next);

  FindFoci(snapshot.tree(), variation.shape, questions, pool);
  subdivider_.Run({foci_.data(), dimensions_, 0}, kGroupSize);
}

void Plan::FindFoci(const Tree& tree, const Region* varying, size_t questions, ThreadPool& pool) {
  if (varying == nullptr) return foci_.assign(questions * dimensions_, 0);
  foci_.resize(questions * dimensions_);
  const auto* sphere = std::get_if<Sphere>(&varying->part);
  const auto* box = std::get_if<Box>(&varying->part);
  const std::vector<double>& points = sphere != nullptr ? sphere->center : box->lo;
  const Placement placement = sphere != nullptr ? sphere->placement : box->placement;

  const std::span<const uint32_t> live = subdivider_.order();
  pool.ParallelFor(live.size(), kParallelQuestions, [&](size_t begin, size_t end, int /*worker*/) {
    WithDimensions(dimensions_, [&](auto dimensions) {
      Coordinates center{};
      for (size_t i = begin; i < end; ++i) {
        if (placement != Placement::kFixed) {
          const double* later =
              tree.leaves().values(anchors_[live[std::min(i + kPrefetchQuestions, end - 1)]]);
          const double* values = tree.leaves().values(anchors_[live[i]]);
          for (int axis = 0; axis < dimensions; ++axis) {
            __builtin_prefetch(later + axis * kLanes);
            center[axis] = values[axis * kLanes];
          }
        }
        PlacePoint(points, placement, live[i], center.data(), dimensions,
                   &foci_[size_t{live[i]} * dimensions]);
      }
    });
  });
}

}  // namespace ambit::core
