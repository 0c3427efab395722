#include "core/query/batch/reverse_search.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <variant>

#include "core/query/plan/plan.h"

namespace ambit::core {
namespace {

// Finding the targets passes over the tree, which must cost little beside the questions.
constexpr size_t kMostEntitiesPerQuestion = 8;
constexpr size_t kLeastQuestionsPerTarget = 4;
// With longer answers, or more threads, neighbouring questions gain more by sharing a search.
constexpr size_t kMostFoundPerQuestion = 8;
constexpr int kMostThreads = 2;

constexpr size_t kQuestionsPerWrite = 256;

// Whether the part is one sphere about every anchor. Two entities are then in each other's spheres
// by the same sum of squares.
bool IsSymmetric(const Region& part) {
  const auto* sphere = std::get_if<Sphere>(&part.part);
  return sphere != nullptr && sphere->placement == Placement::kAnchored &&
         sphere->match != Match::kInside && sphere->radius.size() == 1 &&
         std::ranges::all_of(sphere->center, [](double value) { return value == 0; });
}

}  // namespace

bool ReverseSearch::Start(const Job& job) {
  const Query& query = job.query;
  const Scene& scene = job.scene;
  if (query.anchors.size() * kMostEntitiesPerQuestion <= scene.tree().size() ||
      job.pool.threads() > kMostThreads || query.conservative || scene.advanced() ||
      scene.has_bodies() || !Is<AllOf>(query.region)) {
    return false;
  }
  const std::span<const Region> parts = OperandsOf(query.region);
  const auto sphere = std::ranges::find_if(parts, IsSymmetric);
  const auto varies = [&](const Region& part) { return Varies(part, scene.dimensions()); };
  if (sphere == parts.end() || parts.size() == 1 || std::ranges::count_if(parts, varies) > 1) {
    return false;
  }
  job_ = &job;
  sphere_ = &std::get<Sphere>(sphere->part);

  const Slot anchor = scene.snapshot().Find(query.anchors[0]);
  if (anchor == kNone) return false;
  membership_.Start(scene, query.region, job.sets);
  membership_.Bind({.index = 0, .anchor = anchor});
  const std::span<const Step> steps = membership_.program().steps();
  membership_.Waive(std::ranges::find(steps, &*sphere, &Step::source) - steps.begin());
  targets_.clear();
  membership_.Find({.kernel = job.kernel, .stop = &job.stop}, kNone, targets_);
  return targets_.size() * kLeastQuestionsPerTarget <= query.anchors.size();
}

bool ReverseSearch::Answer(std::span<const Question> questions, AnswerWriter& writer) {
  askers_.assign(job_->scene.tree().leaves().size() * kLanes, kNone);
  bool repeats = false;
  for (uint32_t i = 0; i < questions.size(); ++i) {
    repeats |= std::exchange(askers_[questions[i].anchor], i) != kNone;
  }
  if (repeats || !FindHits(questions.size() * kMostFoundPerQuestion)) return false;

  ends_.assign(questions.size(), 0);
  for (const Hit hit : hits_) ++ends_[hit.asker];
  std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0U);
  slots_.resize(hits_.size());
  for (const Hit hit : hits_) slots_[ends_[hit.asker]++] = hit.target;

  for (size_t first = 0; first < questions.size() && !writer.ShouldStop();
       first += kQuestionsPerWrite) {
    const size_t count = std::min(kQuestionsPerWrite, questions.size() - first);
    const size_t begin = first == 0 ? 0 : ends_[first - 1];
    std::array<size_t, kQuestionsPerWrite> ends;
    for (size_t i = 0; i < count; ++i) ends[i] = ends_[first + i] - begin;
    writer.WriteSlots(questions.subspan(first, count),
                      std::span(slots_).subspan(begin, ends[count - 1]), {ends.data(), count});
  }
  return true;
}

// Gives up once it has found `most`, anchors or not.
bool ReverseSearch::FindHits(size_t most) {
  const Tree& tree = job_->scene.tree();
  probes_.clear();
  for (const Slot target : targets_) {
    const double own = sphere_->match == Match::kTouches ? tree.radius(target) : 0;
    probes_.push_back({.radius = sphere_->radius[0] + own,
                       .anchor = target,
                       .parent = tree.leaves().link(target / kLanes) / kLanes});
  }
  hits_.clear();
  size_t work = 0;
  const auto visit = [&](size_t index, const SphereScan::Found& found) {
    const auto [radius, target] = std::pair(probes_[index].radius, probes_[index].anchor);
    near_.resize(found.leaves.size());
    std::ranges::transform(found.leaves, near_.begin(),
                           [](uint32_t leaf) { return BlockLanes{leaf, 0}; });
    const Slot skip = job_->query.include_anchor ? kNone : target;
    TestLeaves(tree.leaves(), {found.center, radius, radius, /*by_center=*/true, skip}, near_,
               touched_, unused_);
    ListSlots(touched_, slots_);
    Hit* next = hits_.Room(slots_.size());
    for (const Slot slot : slots_) {
      PutPair(next, askers_[slot], target);
      next += askers_[slot] != kNone ? 1 : 0;
    }
    hits_.EndAt(next);
    work += slots_.size() + near_.size();
    return work <= most;
  };
  scan_.Run(job_->scene.snapshot(), {}, probes_, visit);
  return work <= most;
}

}  // namespace ambit::core
