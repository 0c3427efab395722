#include "tests/support/trial.h"

#include <cstddef>
#include <string>
#include <utility>

#include "tests/support/verdict.h"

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

std::string Describe(const oracle::World& world, const oracle::Question& question,
                     const oracle::Options& options) {
  oracle::Region region = question.region;
  std::string text;
  if (question.anchor) {
    text += "; anchor " + std::to_string(*question.anchor);
    if (world.contains(*question.anchor)) Place(region, world.at(*question.anchor));
  }
  if (options.conservative) text += "; conservative";
  if (options.order == oracle::Order::kDistance) text += "; by distance";
  if (options.limit) text += "; limit " + std::to_string(*options.limit);
  return ToExpression(region) + text;
}

}  // namespace

Trial::Trial(Subjects subjects) : subjects_(std::move(subjects)) {}

Trial::Trial(std::unique_ptr<Subject> subject) { subjects_.push_back(std::move(subject)); }

AssertionResult Trial::Run(const oracle::Writes& writes,
                           const std::vector<oracle::Query>& queries) {
  const oracle::UnknownIds unknown = Apply(writes, world_);
  if (!writes.empty()) ++version_;
  const auto failure = [this](size_t subject) {
    return AssertionFailure() << subjects_[subject]->Name() << ", version " << version_ << ", "
                              << world_.size() << " entities: ";
  };

  std::vector<ObservedTick> ticks;
  for (size_t s = 0; s < subjects_.size(); ++s) {
    ticks.push_back(subjects_[s]->Run(writes, queries));
    const std::string fault = TickFault(ticks[s], version_, unknown, queries);
    if (!fault.empty()) return failure(s) << fault;
  }
  for (size_t q = 0; q < queries.size(); ++q) {
    const auto& [questions, options] = queries[q];
    for (size_t i = 0; i < questions.size(); ++i) {
      Verdict verdict(world_, questions[i], options);
      for (size_t s = 0; s < subjects_.size(); ++s) {
        const std::string fault = verdict.Fault(ticks[s].answers[q][i], subjects_[s]->Stretch());
        if (fault.empty()) continue;
        return failure(s) << "query " << q << ", answer " << i << " of " << questions.size() << " "
                          << fault << "\n  asked: " << Describe(world_, questions[i], options);
      }
    }
  }
  return AssertionSuccess();
}

AssertionResult Trial::Audit() {
  return Run({}, {Asking({}, {.positions = true, .radii = true, .tags = true})});
}

oracle::Query Asking(oracle::Region region, const oracle::Options& options) {
  return {{{std::move(region)}}, options};
}

}  // namespace ambit::test
