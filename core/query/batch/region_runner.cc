#include "core/query/batch/region_runner.h"

namespace ambit::core {

void RegionRunner::Run(const Job& job) {
  if (reverse_.Start(job)) {
    bool answered = true;
    loop_.Run(
        job, {.group_size = static_cast<uint32_t>(job.query.questions)}, [](int /*worker*/) {},
        [&](std::span<const Question> all, AnswerWriter& writer, int /*worker*/) {
          answered = reverse_.Answer(all, writer);
        });
    if (answered) return;
  }
  Site site = FindSite(job.query.region, job.scene.dimensions());
  // In many dimensions a region reaches so many leaves that even distant questions share most.
  constexpr int kManyDimensions = 6;
  site.by_node = job.scene.dimensions() < kManyDimensions;
  // A few nodes' worth. Each question passes over the ranges of all its group's leaves, unless it
  // does so with its neighbours.
  const bool together = NarrowingFor(job) == Shortlist::Narrowing::kTogether;
  site.group_size = kLanes * (!site.by_node ? 4 * kLanes : together ? kLanes : 4);
  searches_.resize(job.pool.threads());
  loop_.Run(
      job, site, [&](int worker) { searches_[worker].Start(job); },
      [&](std::span<const Question> group, AnswerWriter& writer, int worker) {
        searches_[worker].Answer(group, writer);
      });
}

}  // namespace ambit::core
