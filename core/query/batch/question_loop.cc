#include "core/query/batch/question_loop.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/strings/str_cat.h"

namespace ambit::core {
namespace {

// Fewer questions are not worth sharing between threads.
constexpr size_t kParallelQuestions = 400;

// Places on tracks are known only as a tick left them. Fails if the query needs them at another
// moment.
absl::Status CheckTrackMoment(const Job& job) {
  const Query& query = job.query;
  if (query.moment.ahead == 0 && !job.scene.advanced()) return absl::OkStatus();
  const char* need = nullptr;
  if (AsksOfTrack(query.fields)) need = "track fields";
  if (CountOf<TrackRange>(query.region) > 0) need = "a track range";
  if (query.races()) need = "a race question";
  if (need == nullptr) return absl::OkStatus();
  return absl::FailedPreconditionError(
      query.moment.ahead > 0
          ? absl::StrCat("moment.ahead: a query with ", need, " cannot look ahead")
          : absl::StrCat("moment.time: a query with ", need,
                         " cannot rewind to between two ticks"));
}

}  // namespace

void QuestionLoop::Run(const Job& job, const Site& site, Start start, Answer answer) {
  if (absl::Status status = CheckTrackMoment(job); !status.ok()) {
    return job.answers.Fail(std::move(status));
  }
  plan_.Make(job.scene.snapshot(), site, job.query.questions, job.query.anchors, job.pool);
  const size_t grain = std::max<size_t>(
      1, kParallelQuestions * plan_.groups() / std::max<size_t>(job.query.questions, 1));
  const int threads = plan_.groups() > grain ? job.pool.threads() : 1;
  job.answers.Reset(job.query.questions, job.scene.dimensions(), threads);
  writers_.resize(job.pool.threads());
  std::atomic<size_t> rows = 0;
  for (int worker = 0; worker < threads; ++worker) {
    writers_[worker].Start(job, worker, rows);
    start(worker);
  }
  for (const uint32_t question : plan_.missing_anchors()) {
    writers_[0].Fail(question, Outcome::kAnchorMissing);
  }

  job.pool.ParallelFor(plan_.groups(), grain, [&](size_t begin, size_t end, int worker) {
    AnswerWriter& writer = writers_[worker];
    for (size_t group = begin; group < end && !writer.ShouldStop(); ++group) {
      answer(plan_.group(group), writer, worker);
    }
  });
  if (job.stop.stopped()) {
    job.answers.Fail(CancelledError());
  } else if (job.answers.rows() > job.most_rows) {
    job.answers.Fail(absl::ResourceExhaustedError(
        absl::StrCat("region: the tick's answers would pass the limit of ", job.limits.tick_rows,
                     " rows or ", job.limits.tick_bytes, " bytes")));
  }
}

}  // namespace ambit::core
