#pragma once

#include <cstddef>
#include <span>

#include "core/base/buffer.h"
#include "core/distance/shortlist.h"
#include "core/query/answer_writer.h"
#include "core/query/search.h"
#include "core/query/variation.h"
#include "core/region/program.h"

namespace ambit::core {

// Answers the questions of a region query, a group at a time. Each thread has its own.
//
// Where a group's spheres overlap enough, one descent lists everything that any of them can touch,
// and each then runs down that shortlist without a branch. A large group first narrows the list for
// each few of its questions. Otherwise each makes its own descent.
class alignas(64) GroupSearch {
 public:
  // Sets the size of group that suits the job.
  static void SizeGroups(const Job& job, Variation& variation);

  // `job` must outlive the searching.
  void Start(const Job& job, const Variation& variation);

  void Answer(std::span<const Question> group, AnswerWriter& writer);

 private:
  template <typename Dimensions>
  bool MakeShortlist(Dimensions dimensions, std::span<const Question> group,
                     const AnswerWriter& writer);
  void AnswerAlone(Question question, AnswerWriter& writer);
  Slot Skipped(Question question) const {
    return job_->query.include_anchor ? kNone : question.anchor;
  }

  const Job* job_ = nullptr;
  Variation variation_;
  SearchOptions options_;
  bool may_share_ = false;
  Program program_;
  Search search_;
  Shortlist::Probes probes_;
  Shortlist shortlist_;
  Buffer<Slot> found_;
};

}  // namespace ambit::core
