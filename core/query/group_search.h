#pragma once

#include <cstddef>
#include <span>

#include "core/base/buffer.h"
#include "core/distance/shortlist.h"
#include "core/query/answer_writer.h"
#include "core/query/membership.h"
#include "core/query/variation.h"

namespace ambit::core {

// Answers the questions of a region query, a group at a time. Each thread has its own.
//
// Where a group's spheres overlap enough, one descent lists everything that any of them can touch,
// and each then runs down that shortlist without a branch. A large group first narrows the list for
// each few of its questions. Otherwise each makes its own descent. Tests that differ between
// the questions, such as the anchor's phase, are made on what each has touched.
class alignas(64) GroupSearch {
 public:
  // Sets the size of group that suits the job.
  static void SizeGroups(const Job& job, Variation& variation);

  // `job` must outlive the searching.
  void Start(const Job& job, const Variation& variation);

  void Answer(std::span<const Question> group, AnswerWriter& writer);

  const Search::Visits& visits() const { return membership_.visits(); }

 private:
  template <typename Dimensions>
  bool MakeShortlist(Dimensions dimensions, std::span<const Question> group,
                     const AnswerWriter& writer);
  // Moves from `found_` to `beacons_` those that may be visible from beyond a sight.
  void SetBeaconsAside(double least_sight);
  // Writes the questions that the shortlist last marked, after the tests that it left out.
  void WriteFiltered(std::span<const Question> questions, AnswerWriter& writer);
  void AnswerAlone(Question question, AnswerWriter& writer);
  Slot Skipped(Question question) const {
    return job_->query.include_anchor ? kNone : question.anchor;
  }

  const Job* job_ = nullptr;
  Variation variation_;
  SearchOptions options_;
  bool may_share_ = false;
  bool filters_ = false;  // Whether what the shortlist marks is not yet the answer.
  Membership membership_;
  Shortlist::Probes probes_;
  Shortlist shortlist_;
  Buffer<Slot> found_;
  Buffer<Slot> beacons_;
  Buffer<Slot> touched_;
  Buffer<size_t> ends_;
};

}  // namespace ambit::core
