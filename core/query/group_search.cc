#include "core/query/group_search.h"

#include <algorithm>
#include <limits>

namespace ambit::core {
namespace {

constexpr size_t kFewestToShare = 4;

// A shortlist pays if the box around a group's spheres is at most this many times one sphere's box,
constexpr double kMostSpread = 8;
// or else if it is no longer than this, which takes about as long to run down as a descent.
constexpr size_t kShortEnough = 768;
// That is likely only if there is a question for every so many entities.
constexpr size_t kEntitiesPerQuestion = 16;

}  // namespace

void GroupSearch::Start(const Job& job) {
  job_ = job;
  program_.Compile(*job.region, job.tree->dimensions());
}

void GroupSearch::EnterGroup(std::span<const uint32_t> group) {
  shortlisted_ = false;
  const Plan& plan = *job_.plan;
  if (plan.shared_sphere() == nullptr || job_.options.kernel != Kernel::kSquared ||
      group.size() < kFewestToShare) {
    return;
  }

  const Tree& tree = *job_.tree;
  Coordinates lo{};
  std::copy_n(plan.focus(group[0]), tree.dimensions(), lo.begin());
  Coordinates hi = lo;
  double smallest = std::numeric_limits<double>::max();
  double largest = 0;
  WithDimensions(tree.dimensions(), [&](auto dimensions) {
    for (const uint32_t question : group) {
      const double* center = plan.focus(question);
      for (int axis = 0; axis < dimensions; ++axis) {
        lo[axis] = center[axis] < lo[axis] ? center[axis] : lo[axis];
        hi[axis] = center[axis] > hi[axis] ? center[axis] : hi[axis];
      }
      smallest = std::min(smallest, Radius(question));
      largest = std::max(largest, Radius(question));
    }
  });

  Coordinates middle{};
  double spread = 1;
  for (int axis = 0; axis < tree.dimensions(); ++axis) {
    middle[axis] = (lo[axis] + hi[axis]) / 2;
    spread *= (hi[axis] - lo[axis] + 2 * largest) / std::max(2 * smallest, 1e-18);
  }
  const bool compact = spread <= kMostSpread;
  if (!compact && job_.questions * kEntitiesPerQuestion < tree.size()) return;

  Bind(group[0]);
  program_.Widen(plan.shared_step(), lo, hi, largest);
  search_.Run(tree, program_, job_.options, kNone, found_);
  if (!compact && found_.size() > kShortEnough) return;

  const bool centers = plan.shared_sphere()->match == Match::kCenter;
  shortlist_.Fill({tree.dimensions(), tree.leaves().blocks(), centers}, found_, middle);
  shortlisted_ = true;
}

void GroupSearch::Bind(uint32_t question) {
  Coordinates center;
  const Slot anchor = job_.plan->anchor(question);
  if (anchor != kNone) job_.tree->ReadCenter(anchor, center.data());
  program_.Bind(question, center.data());
}

}  // namespace ambit::core
