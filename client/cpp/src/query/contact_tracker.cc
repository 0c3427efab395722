#include "ambit/contact_tracker.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/random_key.h"
#include "client/cpp/src/tick/reply_data.h"

namespace ambit {

ContactTracker::ContactTracker(Pairs pairs)
    : pairs_(std::move(pairs)), key_(internal::RandomKey()) {}

Pairs ContactTracker::NextQuery() const { return Pairs(pairs_).Standing(key_, restart_); }

Status ContactTracker::Apply(const Answers& answers) {
  begun_.clear();
  ended_.clear();
  begun_rows_.clear();
  const Answer answer = answers.size() == 1 ? answers[0] : Answer();
  AMBIT_TRY(answer.status);
  const uint64_t report = answers.report();
  if (report == 0 || answer.other_ids.size() != answer.count ||
      answer.begun.size() != answer.count) {
    return internal::Invalid("answers", "are not those to a query from NextQuery()");
  }

  // If enough replies were lost, they may have started the reports again and counted up to this.
  const uint64_t lost_replies = internal::Access::Data(answers).answers->lost_replies;
  const bool follows = report == report_ + 1 && lost_replies - lost_replies_ < report_;
  lost_replies_ = lost_replies;
  restart_ = report != 1 && !follows;
  report_ = restart_ ? 0 : report;
  if (restart_) return {Code::kAborted, "answers: a report was lost; the next query catches up"};
  follows ? Update(answer) : Replace(answer);
  return {};
}

void ContactTracker::Replace(const Answer& everything) {
  scratch_.clear();
  auto old = touching_.begin();
  for (uint32_t row = 0; row < everything.count; ++row) {
    const Pair pair = scratch_.emplace_back(Pair{everything.ids[row], everything.other_ids[row]});
    while (old != touching_.end() && *old < pair) ended_.push_back(*old++);
    if (old != touching_.end() && *old == pair) {
      ++old;
    } else {
      begun_.push_back(pair);
      begun_rows_.push_back(row);
    }
  }
  ended_.insert(ended_.end(), old, touching_.end());
  touching_.swap(scratch_);
}

void ContactTracker::Update(const Answer& changes) {
  if (changes.count == 0) return;
  for (uint32_t row = 0; row < changes.count; ++row) {
    const bool begun = changes.begun[row] != 0;
    (begun ? begun_ : ended_).push_back({changes.ids[row], changes.other_ids[row]});
    if (begun) begun_rows_.push_back(row);
  }
  scratch_.clear();
  std::ranges::set_difference(touching_, ended_, std::back_inserter(scratch_));
  touching_.clear();
  std::ranges::merge(scratch_, begun_, std::back_inserter(touching_));
}

}  // namespace ambit
