#pragma once

#include <cstddef>
#include <span>

#include "core/base/buffer.h"
#include "core/distance/shortlist.h"
#include "core/query/answer_writer.h"
#include "core/query/search.h"
#include "core/region/program.h"

namespace ambit::core {

// Finds what each question of a plan selects, a group at a time. Each thread has its own.
//
// Where a group's spheres overlap enough, one descent lists everything that any of them can touch,
// and each then runs down that shortlist without a branch. Otherwise each makes its own descent.
class alignas(64) GroupSearch {
 public:
  // `job` must outlive the searching.
  void Start(const Job& job, const Variation& variation);

  void EnterGroup(std::span<const Question> group);

  bool HasNext() const { return next_ < group_.size(); }

  // Answers the group's next questions: as many as keep the result small, and at least one. The
  // result lasts until the next call.
  Found& Next();

 private:
  template <typename Dimensions>
  bool MakeShortlist(Dimensions dimensions);
  Slot Skipped(Question question) const {
    return job_->query.include_anchor ? kNone : question.anchor;
  }

  const Job* job_ = nullptr;
  Variation variation_;
  SearchOptions options_;
  bool may_share_ = false;
  std::span<const Question> group_;
  size_t next_ = 0;
  Program program_;
  Search search_;
  bool shortlisted_ = false;
  Buffer<Shortlist::Probe> probes_;
  Shortlist shortlist_;
  Found found_;
};

}  // namespace ambit::core
