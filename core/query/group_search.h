#pragma once

#include <cstddef>
#include <span>

#include "core/base/buffer.h"
#include "core/distance/shortlist.h"
#include "core/query/plan.h"
#include "core/region/program.h"
#include "core/tree/search.h"

namespace ambit::core {

// What some questions selected.
struct Found {
  std::span<Slot> of(size_t i) {
    return {slots.data() + (i == 0 ? 0 : ends[i - 1]), slots.data() + ends[i]};
  }

  std::span<const Question> questions;
  Buffer<Slot> slots;
  Buffer<size_t> ends;  // In `slots`, for each question.
};

// Finds what each question of a plan selects, a group at a time. Each thread has its own.
//
// Where a group's spheres overlap enough, one descent lists everything that any of them can touch,
// and each then runs down that shortlist without a branch. Otherwise each makes its own descent.
class GroupSearch {
 public:
  struct Job {
    const Tree* tree;
    const Region* region;
    Variation variation;
    size_t questions;
    SearchOptions options;
    bool include_anchor;
  };

  // What `job` points to must outlive the searching.
  void Start(const Job& job);

  void EnterGroup(std::span<const Question> group);

  // Answers the group's next questions: as many as keep the result small, and at least one. Returns
  // null when none is left. The result lasts until the next call.
  Found* Next();

 private:
  template <typename Dimensions>
  bool MakeShortlist(Dimensions dimensions);
  void Bind(Question question);
  Slot Skipped(Question question) const { return job_.include_anchor ? kNone : question.anchor; }

  Job job_{};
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
