#include "core/query/batch/region_runner.h"

namespace ambit::core {

void RegionRunner::Run(const Job& job) {
  Site site = FindSite(job.query.region, job.scene.dimensions());
  // In many dimensions a region reaches so many leaves that even distant questions share most.
  constexpr int kManyDimensions = 6;
  site.by_node = job.scene.dimensions() < kManyDimensions;
  // A few nodes' worth. Each question passes over the ranges of all its group's leaves, unless it
  // does so with its neighbours.
  const bool together = !site.by_node || NarrowingFor(job) == Shortlist::Narrowing::kTogether;
  site.group_size = together ? kLanes * kLanes : 4 * kLanes;
  searches_.resize(job.pool.threads());
  loop_.Run(
      job, site, [&](int worker) { searches_[worker].Start(job); },
      [&](std::span<const Question> group, AnswerWriter& writer, int worker) {
        searches_[worker].Answer(group, writer);
      });
}

}  // namespace ambit::core
