#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "core/base/buffer.h"
#include "core/float_filter/shortlist.h"
#include "core/query/answers/answer_writer.h"
#include "core/query/batch/figure_filter.h"
#include "core/query/batch/leaf_lister.h"
#include "core/query/filters/membership.h"
#include "core/query/filters/region_filter.h"
#include "core/query/plan/batch_planner.h"

namespace ambit::core {

// Answers the questions of a region query, a group at a time. Each thread has its own.
//
// Where a group's regions overlap enough, one descent lists everything that any of them can touch.
// That shortlist is narrowed for each few of the questions, which then run down it without a
// branch. Questions that are far apart get a shortlist each, from descents that are made side by
// side. The rest, whose regions no float filter can bound, are searched for one by one.
class alignas(64) GroupSearch {
 public:
  // `job` must outlive the searching.
  void Start(const Job& job);

  void Answer(std::span<const Question> group, AnswerWriter& writer);

  // How many leaves the searches so far have read, so that sharing can be checked without a clock.
  size_t leaves_read() const { return membership_.visits().leaves + lister_.listed(); }

 private:
  // Whether the job's questions can share descents. The first call plans the sharing, and later
  // ones reuse the plan.
  bool MayShare(Question any, const AnswerWriter& writer);
  // Lists leaves for the first of `hulls_`. Returns false if there are over `most`.
  bool List(size_t hulls, size_t most);
  // Lists leaves for the whole group's hull, if that pays. Otherwise sets `leaves_alone_`, and
  // returns false.
  bool ListTogether();
  // Moves from the listed leaves to `beacons_` those that may be visible from beyond a sight.
  // Returns false if they are too many.
  bool SetBeaconsAside();

  // Answers `group_` by counting each distinct region once.
  void Count(AnswerWriter& writer);
  // Each answers some of `group_`, unless the writer says to stop first.
  void AnswerApart(QuestionRun questions, AnswerWriter& writer);
  void AnswerListed(QuestionRun questions, size_t hull, AnswerWriter& writer);
  void AnswerAlone(QuestionRun questions, AnswerWriter& writer);
  // Writes what the shortlist last picked, after the tests that the float filter left out.
  void WriteFiltered(QuestionRun questions, AnswerWriter& writer);

  Slot Skipped(Question question) const {
    return job_->query.include_anchor ? kNone : question.anchor;
  }
  // Whether a question's own descent would prune by something that the lister cannot.
  bool PrunesAlone() const {
    return !planner_.filters().empty() || planner_.float_filter().reads_tags();
  }

  const Job* job_ = nullptr;
  Membership membership_;
  // Whether the questions are counts whose regions differ only in what many of them share, such as
  // a phase.
  bool counts_alike_ = false;
  SetKey key_;
  absl::flat_hash_map<std::string, size_t> counts_;
  std::optional<bool> may_share_;
  BatchPlanner planner_;
  RegionFilter filter_;  // The parts that are the same for every question.
  bool seeks_beacons_ = false;
  bool tests_phases_ = false;
  bool tests_concealment_ = false;
  bool filters_ = false;                 // Whether what the shortlist picks has more tests to pass.
  std::optional<uint32_t> figure_step_;  // The one of those that `figure_filter_` tests.
  FigureFilter figure_filter_;
  Naming naming_;
  Shortlist::Narrowing narrowing_{};

  std::span<const Question> group_;
  AxisList axes_;
  std::array<Hull, kLanes> hulls_;
  size_t leaves_alone_ = 0;  // For one question of the group.
  LeafLister lister_;
  Shortlist shortlist_;
  Buffer<uint32_t> picks_;
  Buffer<Slot> beacons_;
  Buffer<Slot> found_;
};

}  // namespace ambit::core
