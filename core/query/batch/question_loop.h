#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/stop_token.h"
#include "core/base/thread_pool.h"
#include "core/query/answers/answer_writer.h"
#include "core/query/job.h"
#include "core/query/plan/plan.h"

namespace ambit::core {

// Calls `answer(question)` for each in turn, unless the writer says to stop first.
template <typename AnswerOne>
void ForEachQuestion(std::span<const Question> questions, AnswerWriter& writer, AnswerOne answer) {
  for (const Question question : questions) {
    if (writer.ShouldStop()) return;
    answer(question);
  }
}

// What every kind of query does around its own search: it groups the questions by place, fails
// those whose anchors are missing, shares the groups among threads, and fails the whole query if it
// is cancelled or has too many rows. Reusing the object reuses its memory.
class QuestionLoop {
 public:
  // Is called once for each worker that will be used, before any group.
  using Start = absl::FunctionRef<void(int worker)>;
  // Writes or fails each question of the group, unless the writer says to stop first.
  using Answer =
      absl::FunctionRef<void(std::span<const Question> group, AnswerWriter& writer, int worker)>;

  void Run(const Job& job, const Site& site, Start start, Answer answer);

  // Run() for a search that takes one question at a time: `answer(question, writer, worker)`.
  template <typename AnswerOne>
  void RunEach(const Job& job, const Site& site, Start start, AnswerOne answer) {
    Run(job, site, start,
        [&answer](std::span<const Question> group, AnswerWriter& writer, int worker) {
          ForEachQuestion(group, writer,
                          [&](Question question) { answer(question, writer, worker); });
        });
  }

 private:
  Plan plan_;
  std::vector<AnswerWriter> writers_;
};

}  // namespace ambit::core
