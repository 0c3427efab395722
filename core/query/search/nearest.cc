#include "core/query/search/nearest.h"

#include <span>

namespace ambit::core {

bool NearestRunner::Suits(const Query& query) {
  if (query.conservative) return false;
  return (query.order == Order::kDistance && query.limit) || !query.max_distance.empty();
}

void NearestRunner::Run(const Job& job) {
  const std::vector<double>& origins = job.query.distance_from;
  searches_.resize(job.pool.threads());
  loop_.Run(
      job, origins.empty() ? Site{.anchored = true} : Site{.points = &origins},
      [&](int worker) { searches_[worker].Start(job); },
      [&](std::span<const Question> group, AnswerWriter& writer, int worker) {
        searches_[worker].Answer(group, writer);
      });
}

}  // namespace ambit::core
