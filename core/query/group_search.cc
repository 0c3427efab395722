#include "core/query/group_search.h"

#include <algorithm>
#include <limits>

#include "core/region/column.h"

namespace ambit::core {
namespace {

constexpr size_t kFewestToShare = 3;

// A shortlist pays if the box around a group's spheres is at most this many times one sphere's box,
constexpr double kMostSpread = 8;
// or else if it is no longer than this, which takes about as long to run down as a descent.
constexpr size_t kShortEnough = 768;
// That is likely only if there is a question for every so many entities.
constexpr size_t kEntitiesPerQuestion = 16;

// Results are handed over while they still fit in cache.
constexpr size_t kEnoughSlots = 8192;

}  // namespace

void GroupSearch::Start(const Job& job, const Variation& variation) {
  job_ = &job;
  variation_ = variation;
  options_ = {job.kernel, job.query.conservative};
  // A shortlist reads plain spheres straight from the leaves.
  const Sphere* sphere = variation.sole_sphere;
  may_share_ = sphere != nullptr && job.kernel == Kernel::kSquared && !job.scene.advanced() &&
               (!job.scene.has_bodies() || sphere->match == Match::kCenter);
  program_.Compile(job.query.region, job.scene.snapshot().space());
}

void GroupSearch::EnterGroup(std::span<const Question> group) {
  group_ = group;
  next_ = 0;
  shortlisted_ = may_share_ && group.size() >= kFewestToShare &&
                 WithDimensions(job_->scene.dimensions(),
                                [this](auto dimensions) { return MakeShortlist(dimensions); });
}

Found& GroupSearch::Next() {
  found_.slots.clear();
  found_.ends.clear();
  const std::span<const Question> left = group_.subspan(next_);
  while (found_.ends.size() < left.size() && found_.slots.size() < kEnoughSlots) {
    const size_t done = found_.ends.size();
    if (shortlisted_) {
      const size_t batch = std::min(left.size() - done, kEnoughSlots / (shortlist_.size() + 1) + 1);
      shortlist_.Touching({&probes_[next_ + done], batch}, found_.slots, found_.ends);
      if (found_.ends.size() == done + batch) continue;
    }
    const Question question = left[found_.ends.size()];
    BindQuestion(job_->scene, question, program_);
    search_.Run(job_->scene, program_, options_, Skipped(question), found_.slots);
    found_.ends.push_back(found_.slots.size());
  }
  found_.questions = left.first(found_.ends.size());
  next_ += found_.ends.size();
  return found_;
}

// Returns false if a shortlist would not pay.
template <typename Dimensions>
bool GroupSearch::MakeShortlist(Dimensions dimensions) {
  const Tree& tree = job_->scene.tree();
  const Sphere& sphere = *variation_.sole_sphere;
  constexpr double kHuge = std::numeric_limits<double>::max();
  Coordinates lo;
  Coordinates hi;
  lo.fill(kHuge);
  hi.fill(-kHuge);
  double smallest = kHuge;
  double largest = 0;
  probes_.resize(group_.size());
  Shortlist::Probe* probe = probes_.data();
  for (const Question question : group_) {
    double* center = probe->center.data();
    if (sphere.placement != Placement::kFixed) {
      const double* values = tree.leaves().values(question.anchor);
      for (int axis = 0; axis < dimensions; ++axis) center[axis] = values[axis * kLanes];
    }
    PlacePoint(sphere.center, sphere.placement, question.index, center, dimensions, center);
    for (int axis = 0; axis < dimensions; ++axis) {
      lo[axis] = center[axis] < lo[axis] ? center[axis] : lo[axis];
      hi[axis] = center[axis] > hi[axis] ? center[axis] : hi[axis];
    }
    probe->radius = *RowOf(sphere.radius, question.index);
    probe->skip = Skipped(question);
    smallest = std::min(smallest, probe->radius);
    largest = std::max(largest, probe->radius);
    ++probe;
  }

  Shortlist::Frame frame{.size_squared = largest * largest};
  double spread = 1;
  for (int axis = 0; axis < dimensions; ++axis) {
    frame.origin[axis] = (lo[axis] + hi[axis]) / 2;
    const double half = std::max(hi[axis] - frame.origin[axis], frame.origin[axis] - lo[axis]);
    frame.size_squared += half * half;
    spread *= (half + largest) / std::max(smallest, 1e-18);
  }
  const bool compact = spread <= kMostSpread;
  if (!compact && job_->query.questions * kEntitiesPerQuestion < tree.size()) return false;

  BindQuestion(job_->scene, group_[0], program_);
  program_.Widen(variation_.step, lo, hi, largest);
  Buffer<Slot>& candidates = found_.slots;
  candidates.clear();
  search_.Run(job_->scene, program_, options_, kNone, candidates);
  if (!compact && candidates.size() > kShortEnough) return false;

  shortlist_.Fill({dimensions, tree.leaves().blocks(), sphere.match == Match::kCenter}, candidates,
                  frame);
  return true;
}

}  // namespace ambit::core
