#include "core/query/region_runner.h"

namespace ambit::core {

void RegionRunner::Run(const Job& job) {
  const Variation variation = FindVariation(job.query.region, job.scene.dimensions());
  searches_.resize(job.pool.threads());
  loop_.Run(
      job, variation.site, [&](int worker) { searches_[worker].Start(job, variation); },
      [&](std::span<const Question> group, AnswerWriter& writer, int worker) {
        GroupSearch& search = searches_[worker];
        search.EnterGroup(group);
        while (search.HasNext() && !writer.ShouldStop()) writer.WriteSelected(search.Next());
      });
}

}  // namespace ambit::core
