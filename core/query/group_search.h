#pragma once

#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/distance/shortlist.h"
#include "core/query/plan.h"
#include "core/region/column.h"
#include "core/region/program.h"
#include "core/tree/search.h"

namespace ambit::core {

// Finds what each question of a plan selects, a group at a time. Each thread has its own.
//
// Where a group's spheres overlap enough, one descent lists everything that any of them can touch,
// and each then runs down that shortlist without a branch. Otherwise each makes its own descent.
class GroupSearch {
 public:
  struct Job {
    const Tree* tree;
    const Region* region;
    const Plan* plan;
    size_t questions;
    SearchOptions options;
    bool include_anchor;
  };

  // What `job` points to must outlive the searching.
  void Start(const Job& job);

  void EnterGroup(std::span<const uint32_t> group);

  // Requires a question of the group last entered. The result lasts until the next call.
  std::span<Slot> Find(uint32_t question) {
    const Slot skip = job_.include_anchor ? kNone : job_.plan->anchor(question);
    if (!shortlisted_ ||
        !shortlist_.Touching(job_.plan->focus(question), Radius(question), skip, found_)) {
      Bind(question);
      search_.Run(*job_.tree, program_, job_.options, skip, found_);
    }
    return found_;
  }

 private:
  double Radius(uint32_t question) const {
    return *RowOf(job_.plan->shared_sphere()->radius, question);
  }
  void Bind(uint32_t question);

  Job job_{};
  Program program_;
  Search search_;
  bool shortlisted_ = false;
  Shortlist shortlist_;
  Buffer<Slot> found_;
};

}  // namespace ambit::core
