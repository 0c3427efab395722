#include "core/query/region_runner.h"

namespace ambit::core {

void RegionRunner::Run(const Job& job) {
  Variation variation = FindVariation(job.query.region, job.scene.dimensions());
  GroupSearch::SizeGroups(job, variation);
  searches_.resize(job.pool.threads());
  loop_.Run(
      job, variation.site, [&](int worker) { searches_[worker].Start(job, variation); },
      [&](std::span<const Question> group, AnswerWriter& writer, int worker) {
        searches_[worker].Answer(group, writer);
      });
}

}  // namespace ambit::core
