#include "core/query/group_search.h"

#include <algorithm>
#include <limits>

#include "core/region/column.h"

namespace ambit::core {
namespace {

constexpr size_t kFewestToShare = 3;

// A shortlist pays if the box around a group's spheres is at most this many times one sphere's box,
constexpr double kMostSpread = 8;
// or else if it is not much longer than this, which takes about as long to run down as a descent.
constexpr size_t kShortEnough = 768;
// That is likely only if there is a question for every so many entities.
constexpr size_t kEntitiesPerQuestion = 16;

// Bounds the room that one batch of questions needs for its hits.
constexpr size_t kBatchTests = 16'384;

// When most entities ask, groups of this size share a descent, and runs within them a narrowed
// list.
constexpr uint32_t kLargeGroup = kLanes * kLanes;
constexpr size_t kFewestToNarrow = 44;
constexpr size_t kShortRun = 7;
constexpr size_t kLongRun = 20;

// A shortlist reads plain spheres straight from the leaves.
bool MayShare(const Job& job, const Variation& variation) {
  const Sphere* sphere = variation.sole_sphere;
  return sphere != nullptr && job.kernel == Kernel::kSquared && !job.scene.advanced() &&
         (!job.scene.has_bodies() || sphere->match == Match::kCenter);
}

// Neighbours are next to each other in a group, and closest if their anchors share a leaf.
size_t RunLength(std::span<const Question> questions) {
  const size_t most = std::min(questions.size(), kLongRun);
  size_t length = std::min(most, kShortRun);
  while (length < most &&
         questions[length].anchor / kLanes == questions[length - 1].anchor / kLanes) {
    ++length;
  }
  return length;
}

// Groups follow the leaves' order in memory, so this fetches for the group after next.
void PrefetchLaterLeaf(const Leaves& leaves, Slot anchor) {
  const size_t leaf = size_t{anchor} / kLanes + 2 * kLanes;
  if (leaf >= leaves.size()) return;
  leaves.Prefetch(leaf);
  leaves.PrefetchIds(leaf);
}

}  // namespace

void GroupSearch::SizeGroups(const Job& job, Variation& variation) {
  if (MayShare(job, variation) && 2 * job.query.questions >= job.scene.tree().size()) {
    variation.site.group_size = kLargeGroup;
  }
}

void GroupSearch::Start(const Job& job, const Variation& variation) {
  job_ = &job;
  variation_ = variation;
  options_ = {job.kernel, job.query.conservative};
  may_share_ = MayShare(job, variation);
  program_.Compile(job.query.region, job.scene.snapshot().space());
}

void GroupSearch::Answer(std::span<const Question> group, AnswerWriter& writer) {
  const bool shortlisted = may_share_ && group.size() >= kFewestToShare &&
                           WithDimensions(job_->scene.dimensions(), [&](auto dimensions) {
                             return MakeShortlist(dimensions, group);
                           });
  if (!shortlisted) {
    for (size_t i = 0; i < group.size() && !writer.ShouldStop(); ++i) AnswerAlone(group[i], writer);
  } else if (group.size() < kFewestToNarrow) {
    AnswerListed(group, probes_.data(), shortlist_, writer);
  } else {
    for (size_t first = 0, length = 0; first < group.size(); first += length) {
      length = RunLength(group.subspan(first));
      PrefetchLaterLeaf(job_->scene.tree().leaves(), group[first].anchor);
      narrowed_.Narrow(shortlist_, {&probes_[first], length});
      AnswerListed(group.subspan(first, length), &probes_[first], narrowed_, writer);
    }
  }
}

void GroupSearch::AnswerListed(std::span<const Question> questions, const Shortlist::Probe* probes,
                               Shortlist& list, AnswerWriter& writer) {
  for (const Question question : questions) writer.Prefetch(question.index);
  for (size_t next = 0; next < questions.size() && !writer.ShouldStop();) {
    const size_t batch = std::min(questions.size() - next, kBatchTests / (list.size() + 1) + 2);
    const size_t marked = list.Mark({probes + next, batch});
    writer.WriteMarked(questions.subspan(next, marked), list);
    next += marked;
    if (marked < batch) AnswerAlone(questions[next++], writer);
  }
}

void GroupSearch::AnswerAlone(Question question, AnswerWriter& writer) {
  writer.Prefetch(question.index);
  BindQuestion(job_->scene, question, program_);
  found_.clear();
  search_.Run(job_->scene, program_, options_, Skipped(question), found_);
  writer.WriteSelected(question, found_);
}

// Returns false if a shortlist would not pay.
template <typename Dimensions>
bool GroupSearch::MakeShortlist(Dimensions dimensions, std::span<const Question> group) {
  const Tree& tree = job_->scene.tree();
  const Sphere& sphere = *variation_.sole_sphere;
  constexpr double kHuge = std::numeric_limits<double>::max();
  Coordinates lo;
  Coordinates hi;
  lo.fill(kHuge);
  hi.fill(-kHuge);
  double smallest = kHuge;
  double largest = 0;
  probes_.resize(group.size());
  Shortlist::Probe* probe = probes_.data();
  for (const Question question : group) {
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

  BindQuestion(job_->scene, group[0], program_);
  program_.Widen(variation_.step, lo, hi, largest);
  found_.clear();
  search_.Run(job_->scene, program_, options_, kNone, found_);
  if (!compact && found_.size() > kShortEnough + 4 * group.size()) return false;

  shortlist_.Fill({dimensions, tree.leaves().blocks(), sphere.match == Match::kCenter}, found_,
                  frame);
  return true;
}

}  // namespace ambit::core
