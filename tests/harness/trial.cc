#include "tests/harness/trial.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "tests/oracle/describe.h"

namespace ambit::test {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

// What is wrong with a tick, leaving aside what is in its answers.
std::string TickFault(const ObservedTick& tick, uint64_t version, const oracle::UnknownIds& unknown,
                      const std::vector<oracle::Query>& queries) {
  if (!tick.error.empty()) return tick.error;
  if (tick.version != version) return "saw version " + std::to_string(tick.version);
  if (tick.unknown) {
    if (tick.unknown->removes != unknown.removes) return "wrong unknown removes";
    if (tick.unknown->patches != unknown.patches) return "wrong unknown patches";
    if (tick.unknown->moves != unknown.moves) return "wrong unknown moves";
  }
  if (tick.answers.size() != queries.size()) return "wrong number of queries";
  for (size_t q = 0; q < queries.size(); ++q) {
    if (tick.answers[q].size() != queries[q].questions.size()) return "wrong number of answers";
  }
  return "";
}

}  // namespace

Trial::Trial(Subjects subjects, const oracle::Settings& settings)
    : subjects_(std::move(subjects)), timeline_(settings) {}

Trial::Trial(std::unique_ptr<Subject> subject) : Trial(Subjects()) {
  subjects_.push_back(std::move(subject));
}

AssertionResult Trial::Run(const oracle::Writes& writes,
                           const std::vector<oracle::Query>& queries) {
  const oracle::UnknownIds unknown = timeline_.Apply(writes);
  observed_.clear();
  for (size_t s = 0; s < subjects_.size(); ++s) {
    observed_.push_back(subjects_[s]->Run(writes, queries));
    const std::string fault = TickFault(observed_[s], timeline_.version(), unknown, queries);
    if (!fault.empty()) return Failure(s) << fault;
  }
  for (size_t q = 0; q < queries.size(); ++q) {
    AssertionResult result = Judge(queries[q], q);
    if (!result) return result;
  }
  return AssertionSuccess();
}

AssertionResult Trial::Audit() {
  const bool turns = std::ranges::any_of(
      world(), [](const auto& member) { return !member.second.orientation.empty(); });
  return Run({}, {Asking({}, {.positions = true,
                              .radii = true,
                              .tags = true,
                              .velocities = true,
                              .orientations = turns,
                              .bodies = true,
                              .groups = true,
                              .phases = true,
                              .sights = true,
                              .visible_ranges = true,
                              .priorities = true,
                              .concealments = true,
                              .detections = true})});
}

AssertionResult Trial::Failure(size_t subject) const {
  return AssertionFailure() << subjects_[subject]->Name() << ", version " << timeline_.version()
                            << ", " << world().size() << " entities: ";
}

AssertionResult Trial::Judge(const oracle::Query& query, size_t index) {
  const std::optional<oracle::Stage> stage = timeline_.At(query.options.moment);
  for (size_t i = 0; i < query.questions.size(); ++i) {
    const oracle::Question& question = query.questions[i];
    std::optional<Verdict> verdict;
    if (stage) {
      verdict.emplace(*stage, question, query.options);
      Tally& tally = tallies_[KindOf(question, query.options)];
      ++tally.questions;
      if (verdict->RowsThatAre(oracle::Truth::kYes) > 0) ++tally.with_rows;
      if (verdict->RowsThatAre(oracle::Truth::kMaybe) > 0) ++tally.with_doubt;
    }
    const auto fault_of = [&](size_t s) -> std::string {
      const Observed& observed = observed_[s].answers[index][i];
      if (!verdict) return observed.out_of_range ? "" : "is from a moment that is not held";
      const auto* pairs = std::get_if<oracle::Pairs>(&question.collision);
      if (pairs != nullptr && pairs->standing != 0) {
        return verdict->ReportFault(observed, ledgers_[{s, pairs->standing}]);
      }
      const bool judged =
          s > 0 && !query.options.conservative && observed == observed_[0].answers[index][i];
      return judged ? "" : verdict->Fault(observed, subjects_[s]->Stretch());
    };
    for (size_t s = 0; s < subjects_.size(); ++s) {
      const std::string fault = fault_of(s);
      if (fault.empty()) continue;
      return Failure(s) << "query " << index << ", answer " << i << " of " << query.questions.size()
                        << " " << fault << "\n  asked: "
                        << Describe(stage ? stage->world() : world(), question, query.options);
    }
  }
  return AssertionSuccess();
}

oracle::Query Asking(oracle::Region region, const oracle::Options& options) {
  return {{{std::move(region)}}, options};
}

}  // namespace ambit::test
