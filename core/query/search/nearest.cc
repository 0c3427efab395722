#include "core/query/search/nearest.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <span>

#include "core/query/plan/batch_planner.h"
#include "core/query/plan/plan.h"
#include "core/region/column.h"

namespace ambit::core {
namespace {

// A shortlist pays while it takes at most so many leaves for each question that shares it.
constexpr size_t kLeavesPerQuestion = 8;

// How many answers the estimate remembers, and how many deviations beyond their mean it guesses.
constexpr int kEstimateMemory = 48;
constexpr double kEstimateDeviations = 2.3;

// The most by which rounding can make a distance less than the rule for touching implies.
double Rounding(double reach) { return reach * 0x1p-40 + 1e-150; }

}  // namespace

void NearestSearch::RadiusEstimate::Observe(double distance) {
  observed_ = std::min(observed_ + 1, kEstimateMemory);
  const double weight = 1.0 / observed_;
  const double surprise = distance - mean_;
  mean_ += weight * surprise;
  variance_ = (1 - weight) * (variance_ + weight * surprise * surprise);
}

std::optional<double> NearestSearch::RadiusEstimate::Guess() const {
  if (observed_ == 0) return std::nullopt;
  // On a lattice nothing deviates, and the guess must still clear the k-th.
  return 1.01 * mean_ + kEstimateDeviations * std::sqrt(variance_);
}

void NearestSearch::Start(const Job& job) {
  job_ = &job;
  limit_ = job.query.limit.value_or(kNone);
  same_region_ = !Varies(job.query.region, job.scene.dimensions());
  largest_radius_ = job.scene.tree().Extent()[2 * job.scene.dimensions() + 1];
  filter_.Start(job);
  descent_.Start(job.scene, job.sets, job.kernel);
  float_filter_.Start(job.scene.tree(), job.kernel);
  float_filter_.Add({.test = FloatFilter::Test::kSphere, .bounds = true});
  narrowing_ = NarrowingFor(job);
  radius_estimate_ = {};
  ranked_for_.reset();
}

void NearestSearch::Answer(std::span<const Question> group, AnswerWriter& writer) {
  const bool shared = MakeShortlist(group, writer);
  for (size_t i = 0; i < group.size() && !writer.ShouldStop(); ++i) {
    const size_t in_run = i % kLanes;
    // A candidate that float cannot decide is ranked like the rest.
    if (shared && in_run == 0) {
      touched_.clear();
      shortlist_.Pick(
          {i, std::min<size_t>(group.size() - i, kLanes)}, narrowing_,
          [](size_t /*question*/, Slot /*slot*/) { return true; }, touched_);
    }
    writer.Prefetch(group[i].index);
    const auto rank_touched = [&] {
      const size_t begin = in_run == 0 ? 0 : shortlist_.ends()[in_run - 1];
      return RankTouched(i, group[i],
                         std::span(touched_).subspan(begin, shortlist_.ends()[in_run] - begin));
    };
    if (!shared || !rank_touched()) Descend(group[i], writer.DistanceOrigin(group[i]));
    writer.Write(group[i], answer_);
  }
}

bool NearestSearch::MakeShortlist(std::span<const Question> group, const AnswerWriter& writer) {
  const Scene& scene = job_->scene;
  const std::optional<double> guess = radius_estimate_.Guess();
  if (!guess || !same_region_ || group.size() < kFewestToShare || scene.advanced() ||
      job_->query.order != Order::kDistance) {
    return false;
  }

  const int dimensions = scene.dimensions();
  const FloatFilter::Part& sphere = float_filter_.parts()[1];
  float_filter_.Resize(group.size());
  for (size_t i = 0; i < group.size(); ++i) {
    Coordinates origin;
    writer.ReadOrigin(group[i], origin.data());
    for (int axis = 0; axis < dimensions; ++axis)
      float_filter_.values(sphere, axis)[i] = origin[axis];
    const double range = RangeOf(group[i]);
    float_filter_.values(sphere, dimensions)[i] =
        std::min(*guess, range + 2 * Rounding(range + largest_radius_));
    float_filter_.skips()[i] = Skipped(group[i]);
  }
  const QuestionRun all{0, group.size()};
  Hull hull;
  float_filter_.Enclose(all, hull);
  if (hull.radius == 0 || hull.radius > kMaxMagnitude) return false;

  filter_.Bind(group[0]);
  const AxisList axes = float_filter_.WideAxes();
  if (!lister_.List(scene.tree(), {&hull, 1},
                    {axes, float_filter_.common_radius(), {}, job_->kernel}, filter_,
                    kLeavesPerQuestion * group.size())) {
    return false;
  }
  shortlist_.Fill(float_filter_, all, hull, axes, scene.tree(), lister_.leaves(0), {});
  return true;
}

bool NearestSearch::RankTouched(size_t index, Question question, std::span<const Slot> touched) {
  const FloatFilter::Part& sphere = float_filter_.parts()[1];
  const int dimensions = float_filter_.dimensions();
  Coordinates origin;
  for (int axis = 0; axis < dimensions; ++axis) {
    origin[axis] = float_filter_.values(sphere, axis)[index];
  }
  const double radius = float_filter_.values(sphere, dimensions)[index];
  // Whatever the sphere does not touch is further off than this.
  const double covered = radius - Rounding(radius + largest_radius_);
  const double range = RangeOf(question);
  if (touched.size() < limit_ && covered < range) return false;

  answer_.resize(touched.size());
  distances_.resize(touched.size());
  SortByDistance(job_->scene, origin.data(), touched, limit_, sorting_, answer_.data(),
                 distances_.data());
  size_t count = std::min(touched.size(), limit_);
  while (count > 0 && distances_[count - 1] > range) --count;
  const double furthest = count == limit_ ? distances_[count - 1] : range;
  if (furthest > covered) return false;
  answer_.resize(count);
  radius_estimate_.Observe(furthest);
  return true;
}

// The anchor is ranked with the rest and left out afterwards, so that a crowd on one point can
// share a descent.
void NearestSearch::Descend(Question question, const Coordinates& origin) {
  const Slot skipped = Skipped(question);
  Target target{.range = RangeOf(question)};
  std::copy_n(origin.begin(), job_->scene.dimensions(), target.origin.begin());
  const bool by_distance = job_->query.order == Order::kDistance;
  if (!same_region_ || ranked_for_ != target) {
    filter_.Bind(question);
    ranked_ = descent_.Find({origin.data(), target.range, by_distance},
                            limit_ + (skipped != kNone ? 1 : 0), filter_);
    ranked_for_ = target;
  }

  answer_.clear();
  double furthest = target.range;
  for (size_t i = 0; i < ranked_.size() && answer_.size() < limit_; ++i) {
    if (ranked_[i].slot == skipped) continue;
    answer_.push_back(ranked_[i].slot);
    if (answer_.size() == limit_) furthest = ranked_[i].key;
  }
  // With a limit of 0 there is no k-th to guess at.
  if (limit_ > 0 && std::isfinite(furthest)) radius_estimate_.Observe(furthest);
}

double NearestSearch::RangeOf(Question question) const {
  const std::vector<double>& ranges = job_->query.max_distance;
  return ranges.empty() ? std::numeric_limits<double>::infinity() : *RowOf(ranges, question.index);
}

Slot NearestSearch::Skipped(Question question) const {
  return job_->query.include_anchor ? kNone : question.anchor;
}

bool NearestRunner::Suits(const Query& query) {
  if (query.conservative) return false;
  return (query.order == Order::kDistance && query.limit) || !query.max_distance.empty();
}

void NearestRunner::Run(const Job& job) {
  assert(Suits(job.query));
  const std::vector<double>& origins = job.query.distance_from;
  searches_.resize(job.pool.threads());
  const Site about_anchors{.anchored = true, .group_size = 8 * kLanes, .by_node = true};
  loop_.Run(
      job, origins.empty() ? about_anchors : Site{.points = &origins},
      [&](int worker) { searches_[worker].Start(job); },
      [&](std::span<const Question> group, AnswerWriter& writer, int worker) {
        searches_[worker].Answer(group, writer);
      });
}

}  // namespace ambit::core
